// Publishes games that are written in TypeScript.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Api } from "./api.js";
import { waitFor } from "./processes.js";

const cwd = join(import.meta.dirname, "../../../examples");
const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });

/** The module of `large`, or of a game of `examples/`. */
export function bundle(folder) {
  if (folder === "large") return readFileSync(join(import.meta.dirname, "../games/large/rules.js"), "utf8");
  run("../tests/support/npm-install", ".");
  return run("node_modules/.bin/esbuild", `${folder}/rules.ts`, "--bundle", "--format=esm");
}

/** Gives the game's name, once it is offered. */
export async function publish(stack, folder) {
  const admin = stack.admin();
  const { game } = (await admin.PublishGame({ rules: bundle(folder) })).version;
  const player = new Api(stack.url);
  await waitFor(game, async () => (await player.ListGames({})).games.some((each) => each.game === game));
  for (const api of [admin, player]) api.close();
  return game;
}
