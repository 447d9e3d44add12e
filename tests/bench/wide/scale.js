// What a move and a table cost when there are very many tables, and how soon they play after a crash.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { SHORT_REPORTS } from "../lib/load.js";
import { rssKiB } from "../lib/probe.js";
import { inParallel, waitFor } from "../lib/processes.js";
import { oncePerRepeat } from "../lib/repeat.js";
import { scaled, settings } from "../lib/settings.js";
import { mapValues } from "../lib/statistics.js";
import { isInTurns, waitForOtherSides } from "../lib/turn.js";
import { storeWaitingTables } from "./waiting-tables.js";

const connections = scaled(400, 4);
const PATIENCE_SECONDS = 300;
const UNAVAILABLE = "14";

const measureFew = () =>
  oncePerRepeat(`few tables ${settings.binary}`, async () =>
    (await startCluster({ crowd: true })).measureLoad({ tables: scaled(1000, 4), connections }),
  );

/** Notes the memory that the servers take while they have no tables. */
async function startEmpty(engineOptions) {
  const stack = await startCluster({ crowd: true, engineOptions });
  return Object.assign(stack, { emptyKiB: mapValues(stack.servers, ({ pid }) => rssKiB(pid)) });
}

const partsOfCpu = (figures, label) =>
  Object.fromEntries(
    ["lobby", "engine", "database"].map((part) => [`of_which_${part} ${label}`, figures[`of_which_${part}`]]),
  );

/** Plays `moving` tables at the rate of `few`, and shares the memory that this takes among `all`. */
async function measureMany(stack, few, moving, all) {
  const { lobby, engine } = stack.servers;
  const kib = (name) => rssKiB(stack.servers[name].pid) - stack.emptyKiB[name];
  await waitForOtherSides();
  // Below saturation, commits get smaller until they fill the core, which would hide a dearer move.
  const load = stack.load({ tables: moving, rate: few.moves_per_s, connections, ...SHORT_REPORTS });
  await load.passFirstCards(moving);
  const many = await load.measure({ allowErrors: true });
  const inMemory = await engine.metric("croupier_tables");
  return {
    "cpu_us_per_move many / few": many.cpu_us_per_move / few.cpu_us_per_move,
    "cpu_us_per_move many": many.cpu_us_per_move,
    "cpu_us_per_move few": few.cpu_us_per_move,
    ...partsOfCpu(many, "many"),
    ...partsOfCpu(few, "few"),
    "moves_per_s many": many.moves_per_s,
    "moves_per_s few": few.moves_per_s,
    tables_in_memory: inMemory,
    engine_kib_per_table: kib("engine") / all,
    engine_kib_per_table_in_memory: kib("engine") / inMemory,
    lobby_kib_per_followed_table: kib("lobby") / moving,
    refusals: await lobby.metric("croupier_refusals_total"),
  };
}

/** Kills the engine under load, and times its successor until it has the moving tables and they move. */
async function secondsToRecover(stack, moving, alsoUntil = async () => {}) {
  await stack.servers.engine.stop();
  const killedAt = performance.now();
  const { metric } = await stack.startEngine();
  const reaches = (name, count) => waitFor(name, async () => (await metric(name)) >= count, PATIENCE_SECONDS);
  // A few tables are between two games at any time.
  await reaches("croupier_tables", 0.99 * moving);
  await reaches("croupier_moves_total", scaled(1000));
  await alsoUntil();
  return (performance.now() - killedAt) / 1000;
}

export async function manyTables() {
  const [few, tables] = [await measureFew(), scaled(100_000)];
  const stack = await startEmpty();
  const figures = await measureMany(stack, few, tables, tables);
  if (isInTurns) return figures;
  return { ...figures, kill_until_playable_s: await secondsToRecover(stack, tables) };
}

export async function million() {
  const [few, all, moving] = [await measureFew(), scaled(1_000_000, 100), scaled(10_000, 4)];
  const stack = await startEmpty({ "park-after": "1s" });
  const { ids, ticket, turn } = await storeWaitingTables(stack, all - moving, scaled(1000, 4));
  // The engine that is measured has the default settings, and takes its shards with all the tables there.
  await stack.servers.engine.stop();
  const startEngine = stack.startEngine;
  stack.startEngine = () => startEngine({ "park-after": undefined });
  stack.servers.engine = await stack.startEngine();
  await waitFor("the shards", async () => (await stack.servers.engine.metric("croupier_shards")) === 64);

  const figures = await measureMany(stack, few, moving, all);
  if (isInTurns) return figures;
  const player = new Api(stack.url, { ticket });
  const move = (table_id) =>
    player.PlayerTurn({ ...turn, table_id }).catch((error) => {
      if (error.status !== UNAVAILABLE) throw error;
    });
  const moveAtEach = () =>
    inParallel(ids.length, (i) => waitFor("a move", () => move(ids[i]), PATIENCE_SECONDS), ids.length);
  return { ...figures, kill_until_playable_s: await secondsToRecover(stack, moving, moveAtEach) };
}
