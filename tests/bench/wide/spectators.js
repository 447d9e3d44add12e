import { Api, followToEnd } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { threadMicros } from "../lib/probe.js";
import { inParallel } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { timeOf } from "../lib/statistics.js";
import { isInTurns } from "../lib/turn.js";

const LONG_GAME = JSON.stringify({ target_score: 500 });

export async function spectators() {
  const stack = await startCluster();
  const { lobby, engine } = stack.servers;
  const count = scaled(1000);
  const audience = await inParallel(count, () => new Api(stack.url).guest());
  // Two sides at the full rate would be too much for the load's core.
  const rate = isInTurns ? 10 : 20;
  const load = stack.load({ tables: 1, rate, options: LONG_GAME, "report-every": "500ms" });
  let told = 0;
  const measure = async () => {
    await load.catchUp();
    const before = { engine: threadMicros(engine.pid), lobby: threadMicros(lobby.pid), told };
    const { moves } = await load.reportsUntil(
      ({ seconds, moves }) => moves && seconds > 0.95 * settings.window,
    );
    return {
      engine: (threadMicros(engine.pid) - before.engine) / moves,
      lobby: (threadMicros(lobby.pid) - before.lobby) / moves,
      told: (told - before.told) / moves,
    };
  };
  const unwatched = await measure();

  const [{ table_id }] = (await audience[0].GetTables({ status: "TABLE_STATUS_PLAYING" })).tables;
  const { next_index } = await audience[0].GetTable({ table_id, spectate: true });
  await inParallel(count, async (i) => {
    const messages = audience[i].NotifyEvents({
      tables: [{ table_id, from_index: next_index, spectate: true }],
    });
    await messages.next();
    const watch = async () => {
      for await (const { game_events } of messages) {
        told += game_events.filter((event) => event.event_type === "card_played").length;
      }
    };
    // The stream breaks when the benchmark ends. Had it broken before, `spectators_told` would show it.
    watch().catch(() => {});
  });
  const watched = await measure();
  return {
    "engine_us_per_move watched / unwatched": watched.engine / unwatched.engine,
    "engine_us_per_move watched": watched.engine,
    "engine_us_per_move unwatched": unwatched.engine,
    lobby_us_per_spectator_and_move: (watched.lobby - unwatched.lobby) / count,
    spectators_told: watched.told,
  };
}

/** The time to catch up with a long game in play, by how many events were missed. */
export async function resume() {
  const stack = await startCluster();
  const api = await new Api(stack.url).guest();
  const load = stack.load({ tables: 1, options: LONG_GAME, rate: 1000, "report-every": "100ms" });
  await load.reportsUntil(({ moves }) => moves >= scaled(2000, 100));
  await load.stop();
  const [{ table_id }] = (await api.GetTables({ status: "TABLE_STATUS_PLAYING" })).tables;
  const { next_index: events } = await api.GetTable({ table_id, spectate: true });

  const catchUp = async (missed) => {
    const cursor = { table_id, from_index: events - missed, spectate: true };
    let received = 0;
    for await (const { game_events } of api.NotifyEvents({ tables: [cursor] })) {
      received += game_events.length;
      if (received >= missed) return;
    }
    throw new Error("the stream ended before it had caught up");
  };
  const figures = { events };
  const times = scaled(200, 5);
  for (const missed of [0, 10, 100])
    figures[`ms missed ${missed}`] = await timeOf(() => catchUp(missed), times);
  figures["ms missed all"] = await timeOf(() => catchUp(events), times);

  const finished = await api.newTable("hearts", {
    options_json: JSON.stringify({ target_score: scaled(500, 10) }),
  });
  await api.addBots(finished, 4);
  const length = await followToEnd(api, { table_id: finished, spectate: true });
  const tail = (missed) => () =>
    followToEnd(api, { table_id: finished, from_index: length - missed, spectate: true });
  figures["finished game's events"] = length;
  figures["finished game's ms missed 10"] = await timeOf(tail(10), times);
  figures["finished game's ms missed all"] = await timeOf(tail(length), times);
  return figures;
}
