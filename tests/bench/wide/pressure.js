// How play holds up with a slow disk, too many moves, or busy bots.
import { setTimeout as sleep } from "node:timers/promises";
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { SHORT_REPORTS } from "../lib/load.js";
import { startPostgres } from "../lib/postgres.js";
import { peakRssKiB } from "../lib/probe.js";
import { cleanUp, inParallel, waitFor } from "../lib/processes.js";
import { startDelayingProxy } from "../lib/proxy.js";
import { scaled, settings } from "../lib/settings.js";
import { sum } from "../lib/statistics.js";

export async function slowCommit() {
  const measure = async (delayMs) => {
    const postgres = await startPostgres();
    const database = (await startDelayingProxy(postgres, delayMs)).url;
    const stack = await startCluster({ postgres, engineOptions: { database } });
    return stack.measureLoad({ tables: scaled(1000, 4), transport: "stream" });
  };
  const fast = await measure(0).finally(cleanUp);
  const slow = await measure(5);
  return {
    "moves_per_s slow / fast": slow.moves_per_s / fast.moves_per_s,
    "moves_per_s slow": slow.moves_per_s,
    "moves_per_s fast": fast.moves_per_s,
  };
}

export async function overload() {
  const connections = scaled(200, 4);
  const full = await (await startCluster({ crowd: true }))
    .measureLoad({ tables: scaled(2000, 4), connections })
    .finally(cleanUp);

  // A table has one move under way at most, so it takes many tables to keep offering more.
  const stack = await startCluster({ crowd: true });
  const { lobby, engine } = stack.servers;
  const tables = scaled(40_000);
  const load = stack.load({ tables, connections, rate: 2 * full.moves_per_s, ...SHORT_REPORTS });
  const epochs = () => Number(stack.database.sql("SELECT sum(epoch) FROM shards"));
  await load.passFirstCards(tables);
  const before = { epochs: epochs(), rss: stack.rssKiB() };
  const over = await load.measure({ allowErrors: true });
  return {
    "moves_per_s over / full": over.moves_per_s / full.moves_per_s,
    "moves_per_s over": over.moves_per_s,
    "moves_per_s full": full.moves_per_s,
    "cpu_us_per_move over": over.cpu_us_per_move,
    "cpu_us_per_move full": full.cpu_us_per_move,
    refusals: await lobby.metric("croupier_refusals_total"),
    pending_calls: await lobby.metric("croupier_pending_calls"),
    shards_held: await engine.metric("croupier_shards"),
    shards_retaken: epochs() - before.epochs,
    rss_mib_early: before.rss / 1024,
    rss_mib_late: stack.rssKiB() / 1024,
    rss_mib_peak: stack.total(peakRssKiB) / 1024,
  };
}

const LOADS = 20;
const PAIRS_OF_PHASES = 6;
const TURN_MS = 50;
/** With one, the cluster would wait for a load that has just been woken. */
const LOADS_WHEN_FULL = 2;

/**
 * Overload by itself, on one cluster and the same tables. Each load keeps a twentieth of them busy. Running two
 * loads at a time fills the cluster, and running all leaves a move waiting at every table, as lasting overload does.
 */
export async function overloadPhases() {
  const stack = await startCluster({ crowd: true });
  const { lobby, engine } = stack.servers;
  const [loads, tables] = [[], scaled(2000, 4)];
  let turn = 0;
  const run = async (isOver) => {
    turn++;
    for (const [i, { pid }] of loads.entries())
      process.kill(pid, isOver || (i + turn) % loads.length < LOADS_WHEN_FULL ? "SIGCONT" : "SIGSTOP");
    await sleep(TURN_MS);
  };
  while (loads.length < LOADS) {
    for (const { pid } of loads) process.kill(pid, "SIGSTOP");
    loads.push(stack.load({ tables, connections: scaled(10, 4), ...SHORT_REPORTS }));
    await loads.at(-1).passFirstCards(tables / 8);
    // A load that stood still for long would lose its connections.
    for (const _ of loads) await run(false);
  }

  const moves = () => engine.metric("croupier_moves_total");
  const refusals = () => lobby.metric("croupier_refusals_total");
  const phase = async (isOver) => {
    // A move at each table fills or drains the queues.
    const settled = (await moves()) + LOADS * tables;
    await waitFor(
      "the queues to settle",
      () => run(isOver).then(async () => (await moves()) >= settled),
      120,
    );
    const before = { refusals: await refusals(), moves: await moves() };
    const closeWindow = stack.openWindow(process.pid);
    for (const end = performance.now() + (settings.window * 1000) / 4; performance.now() < end; )
      await run(isOver);
    const figures = closeWindow((await moves()) - before.moves);
    const pending_calls = await lobby.metric("croupier_pending_calls");
    return { ...figures, pending_calls, refusals: (await refusals()) - before.refusals };
  };
  const phases = { full: [], over: [] };
  for (let pair = 0; pair < PAIRS_OF_PHASES; pair++) {
    for (const name in phases) phases[name].push(await phase(name === "over"));
  }
  const mean = (name, key) => sum(phases[name].map((each) => each[key])) / PAIRS_OF_PHASES;
  const ratios = phases.over.map((over, i) => over.moves_per_s / phases.full[i].moves_per_s);
  const figures = {
    "moves_per_s over / full": mean("over", "moves_per_s") / mean("full", "moves_per_s"),
    "cpu_us_per_move full / over": mean("full", "cpu_us_per_move") / mean("over", "cpu_us_per_move"),
    "moves_per_s over / full, least of a pair": Math.min(...ratios),
    "moves_per_s over / full, most of a pair": Math.max(...ratios),
  };
  for (const key of ["moves_per_s", "cpu_us_per_move", "server_core", "pending_calls", "refusals"]) {
    for (const name in phases) figures[`${key} ${name}`] = mean(name, key);
  }
  return figures;
}

export async function strongBots() {
  const stack = await startCluster();
  const people = { tables: scaled(100, 4), rate: 200 };
  const alone = await stack.measureLoad(people);
  const api = await new Api(stack.url).guest();
  // At a table of bots without pauses, one of them is always thinking.
  await inParallel(scaled(200), async () => api.addBots(await api.newTable("hearts"), 4, "BOT_LEVEL_STRONG"));
  const beside = await stack.measureLoad(people);
  return {
    "p99_ms beside / alone": beside.p99_ms / alone.p99_ms,
    "p99_ms beside": beside.p99_ms,
    "p99_ms alone": alone.p99_ms,
    "p50_ms beside": beside.p50_ms,
    "p50_ms alone": alone.p50_ms,
    "server_core beside": beside.server_core,
    bots_waiting_at_end: await stack.servers.engine.metric("croupier_ai_queue"),
  };
}
