// How play holds up with a slow disk, too many moves, or busy bots.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { SHORT_REPORTS } from "../lib/load.js";
import { startPostgres } from "../lib/postgres.js";
import { peakRssKiB } from "../lib/probe.js";
import { cleanUp, inParallel } from "../lib/processes.js";
import { startDelayingProxy } from "../lib/proxy.js";
import { scaled } from "../lib/settings.js";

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
    refusals: await lobby.metric("croupier_refusals_total"),
    pending_calls: await lobby.metric("croupier_pending_calls"),
    shards_held: await engine.metric("croupier_shards"),
    shards_retaken: epochs() - before.epochs,
    rss_mib_early: before.rss / 1024,
    rss_mib_late: stack.rssKiB() / 1024,
    rss_mib_peak: stack.total(peakRssKiB) / 1024,
  };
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
