// Hearts in TypeScript, published as a studio would publish it.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { settings } from "./settings.js";

const cwd = fileURLToPath(new URL("../../../examples/hearts", import.meta.url));

/** Gives the game's name. */
export function publishHearts({ url, database }) {
  const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
  run("npm", "ci", "--prefix", "..", "--no-audit", "--no-fund", "--ignore-scripts");
  const key = run(settings.binary, "admin", "--database", database.url, "key", "issue", "Bench", "--service");
  return run(settings.binary, "publish", "--url", url, "--key", key).split(" ")[0];
}
