// A site's day: many slow tables of thin clients, beside visitors who read lists, find matches and chat.
import { setTimeout as sleep } from "node:timers/promises";
import { withPacking } from "../compare.js";
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { inParallel, waitFor } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { median } from "../lib/statistics.js";

const SECONDS_PER_MOVE = 4;
const LINES_PER_VISIT = 5;
const game = "hearts";

async function findMatch(api) {
  for await (const { table_id } of api.FindMatch({ game, fill_after: { seconds: 2 } }))
    if (table_id) return table_id;
  throw new Error("a search ended without a table");
}

/** Tries again while the server is overloaded, as our clients do. */
async function patiently(action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!/overloaded/.test(error.message)) throw error;
      await sleep(250);
    }
  }
}

async function visit(api, time) {
  await time("list", () => api.GetTables({ status: "TABLE_STATUS_PLAYING" }));
  await time("list", () => api.GetLeaderboard({ game }));
  const table_id = await time("match", () => findMatch(api));
  for (let line = 0; line < LINES_PER_VISIT; line++) {
    await sleep(2000 * Math.random());
    await time("chat", () => api.Say({ table_id, text: `Line ${line}` }));
  }
  await patiently(() => api.Resign({ table_id })).catch(async (error) => {
    // The last to stay has won.
    if ((await patiently(() => api.GetTable({ table_id }))).game_info.status !== "TABLE_STATUS_FINISHED")
      throw error;
  });
  await time("list", () => api.GetTables({ mine: true, status: "TABLE_STATUS_FINISHED" }));
}

export const mix = withPacking(async () => {
  const stack = await startCluster({ crowd: true });
  const tables = scaled(20_000, 4);
  const visitors = await inParallel(scaled(200, 4), () => new Api(stack.url).guest());
  // All follow their tables and pass cards at the start, which takes a while. Visitors come after that.
  const warmUp = settings.warmUp + tables / 1300;
  const load = stack.load({
    tables,
    rate: tables / SECONDS_PER_MOVE,
    transport: "websocket",
    views: true,
    connections: scaled(4000, 4),
    warmUp,
  });

  let lengths = {};
  const time = async (kind, action) => {
    const start = performance.now();
    const result = await patiently(action);
    lengths[kind] ??= [];
    lengths[kind].push(performance.now() - start);
    return result;
  };
  const seated = waitFor("the first follows", () => stack.servers.lobby.metric("croupier_streams"), 600);
  const visiting = visitors.map(async (api) => {
    await seated;
    await sleep(1000 * (warmUp - settings.warmUp * Math.random()));
    for (;;) await visit(api, time);
  });
  // A visitor stops only on a failure, as each does once the servers have gone.
  const figures = await Promise.race([
    load.measure({ allowErrors: true, atStart: () => (lengths = {}) }),
    ...visiting,
  ]);
  for (const [kind, times] of Object.entries(lengths)) {
    figures[`${kind} per_s`] = times.length / settings.window;
    figures[`${kind} p50_ms`] = median(times);
    figures[`${kind} max_ms`] = Math.max(...times);
  }
  return figures;
});
