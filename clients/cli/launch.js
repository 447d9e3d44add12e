#!/usr/bin/env node
// Runs the server binary that this package carries.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folder = dirname(fileURLToPath(import.meta.url));
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

/** How a new game is to depend on this package: as npm got it, or else as this folder. */
function ownSpecifier() {
  const { name, version } = readJson(join(folder, "package.json"));
  const root = resolve(folder, "../../..");
  const entry = readJson(join(root, "node_modules/.package-lock.json")).packages?.[`node_modules/${name}`];
  if (!entry) return `file:${folder}`;
  return entry.resolved?.startsWith("file:") ? `file:${resolve(root, entry.resolved.slice(5))}` : version;
}

const args = process.argv.slice(2);
const env = args[0] === "new" ? { ...process.env, CROUPIER_NPM_PACKAGE: ownSpecifier() } : process.env;
const binary = join(folder, process.platform === "win32" ? "croupier.exe" : "croupier");
const child = spawn(binary, args, { env, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("error", ({ message }) => {
  console.error(`error: cannot run the server that this package carries: ${message}`);
  process.exit(1);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
