// One side of `--in-turns`. See ../turns.js.
import { once } from "node:events";

export const isInTurns = Boolean(process.send);
/** "saturated", or "light" if the sides run all at once. */
export const phaseInTurns = process.env.BENCH_PHASE;
export const isAtOnce = phaseInTurns === "light";

/** Waits until every side has come this far. */
export async function waitForOtherSides() {
  if (!isInTurns) return;
  process.send("waiting");
  await once(process, "message");
}
