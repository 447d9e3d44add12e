// Running the `croupier` command in the folder of a TypeScript game.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { setting } from "./setting.ts";
import type { Site } from "./site.ts";

export const run = promisify(execFile);
export const example = (name: string): string => resolve("../../examples", name);

/** A script for a page that is meant to throw, which would otherwise fail its test. */
export const EXPECT_ERRORS = 'addEventListener("error", (event) => event.preventDefault());';

/** Gives what it printed. It rejects with `stderr` if the command fails. */
export async function croupier(cwd: string, ...args: string[]): Promise<string> {
  return (await run(setting("TEST_SERVER"), args, { cwd })).stdout;
}

export function temporaryFolder(test: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "croupier-game-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** What `croupier new` writes, with the examples' packages in place of an install. */
export async function newGame(test: TestContext, name: string): Promise<string> {
  const parent = temporaryFolder(test);
  await croupier(parent, "new", name);
  symlinkSync(example("node_modules"), join(parent, "node_modules"));
  return join(parent, name);
}

export function edit(folder: string, file: string, change: (text: string) => string): void {
  writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
}

/** The flags with which `publish`, `versions` and `rollback` reach this site. */
export async function publishingFlags({ server }: Site): Promise<string[]> {
  const issue = ["key", "issue", "Studio", "--service", "--scope", "read,publish"];
  const key = await croupier(".", "admin", "--database", server.database, ...issue);
  const trust = process.env.TEST_TLS ? ["--tls-ca", `${process.env.TEST_TLS}/cert.pem`] : [];
  return ["--url", server.url, "--key", key.trim(), ...trust];
}
