// One side of `--in-turns`. See ../turns.js.
import { once } from "node:events";

export const isInTurns = Boolean(process.send);

/** Waits until every side is about to start its load. */
export async function waitForOtherSides() {
  if (!isInTurns) return;
  process.send("waiting");
  await once(process, "message");
}
