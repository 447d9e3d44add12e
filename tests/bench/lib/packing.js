// A busy engine puts off compressing its finished games, so a window misses that work.
import { setTimeout as sleep } from "node:timers/promises";
import { SHORT_REPORTS } from "./load.js";
import { waitFor } from "./processes.js";
import { scaled, settings } from "./settings.js";

/** Plays at full speed, aborts the games that are left, and gives the CPU a move that packing them all takes. */
export async function packingMicrosPerMove(stack, game) {
  const load = stack.load({ game, tables: scaled(100, 4), connections: 4, ...SHORT_REPORTS });
  const { moves } = await load.reportsUntil(
    ({ moves, seconds }) => moves && seconds > Math.min(5, settings.warmUp),
  );
  await load.stop();
  const closeWindow = stack.openWindow(process.pid);
  const { run, count } = stack.database;
  const isPacked = async () => {
    await run(`INSERT INTO aborts SELECT table_id, 'benchmark' FROM tables WHERE ended_at IS NULL
      ON CONFLICT DO NOTHING`);
    // Each look costs the database a process.
    await sleep(1000);
    return (await count("tables WHERE due_at IS NOT NULL")) === 0;
  };
  await waitFor("packing", isPacked, 120);
  return closeWindow(moves).cpu_us_per_move;
}
