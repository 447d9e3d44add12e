import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Croupier } from "@croupier/client";
import { Server } from "../../../clients/web/tools/server.ts";
import { setting } from "../setting.ts";

const run = promisify(execFile);

test("the package, packed and installed elsewhere, finishes a game with the example in its page", async (t) => {
  const server = await Server.start(setting("TEST_SERVER"));
  const cwd = mkdtempSync(join(tmpdir(), "croupier-package-"));
  t.after(() => server.stop().then(() => rmSync(cwd, { recursive: true })));
  const web = resolve("../../clients/web");
  const example = readFileSync("../../docs/web.md", "utf8").match(/```ts\n(.*?)```/s)?.[1];
  writeFileSync(join(cwd, "play.ts"), example ?? assert.fail("docs/web.md has no example"));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');

  await run("npm", ["pack", "--workspace", "client", "--pack-destination", cwd], { cwd: web });
  await run("npm", ["install", "--prefer-offline", "--no-audit", "./croupier-client-0.2.0.tgz"], { cwd });
  const types = ["--types", "node", "--typeRoots", join(web, "node_modules/@types")];
  await run(join(web, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", ...types, "play.ts"], {
    cwd,
  });
  const { stdout } = await run("node", ["play.js", server.url], { cwd, timeout: 60_000 });

  const tableId = BigInt(stdout.match(/Table (\d+)/)?.[1] ?? assert.fail(stdout));
  const spectator = new Croupier({ url: server.url });
  await spectator.lobby.signInAsGuest({ playerName: "Spectator" });
  const { gameEvents } = await spectator.tables.getEvents({ tableId, spectate: true });
  assert.equal(gameEvents.at(-1)?.eventType, "table_finished");
  assert.ok(gameEvents.every(({ eventType }) => eventType !== "player_slept"));
});
