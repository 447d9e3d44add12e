// Whether memory stays flat, and whether all that a table takes is given back.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { openFiles, rssKiB } from "../lib/probe.js";
import { inParallel, waitFor } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { mapValues, median, prefixed } from "../lib/statistics.js";

const ONE_HAND = JSON.stringify({ max_hands: 1 });
const ROUND_SECONDS = 5;

/** Follows every table in play and never reads past the first message. */
async function stallReader(url) {
  const api = await new Api(url).guest();
  const { tables } = await api.GetTables({ status: "TABLE_STATUS_PLAYING" });
  const cursors = tables.map(({ table_id }) => ({ table_id, spectate: true }));
  if (cursors.length) await api.NotifyUpdate({ tables: cursors }).next();
  return api;
}

/** In each round new players come, play, and vanish in mid-game, and the AI plays their tables out. */
export async function soak() {
  const stack = await startCluster({ crowd: true });
  const rounds = Math.max(3, Math.round(settings.soak / ROUND_SECONDS));
  const reports = 2 * Math.max(1, Math.round(settings.soak / rounds));
  const [samples, readers] = [[], []];
  let [moves, errors] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const transport = ["unary", "stream", "web"][round % 3];
    const load = stack.load({ tables: scaled(100), transport, "turn-time": "3s", "report-every": "500ms" });
    for (let i = 0; i < reports; i++) {
      const report = await load.nextReport();
      moves += report.moves;
      errors += report.errors;
      if (i === 0) readers.push(await inParallel(scaled(20), () => stallReader(stack.url)));
    }
    samples.push(mapValues(stack.servers, ({ pid }) => rssKiB(pid) / 1024));
    console.error(`soak ${round + 1}/${rounds}, MiB:`, mapValues(samples.at(-1), Math.round));
    await load.stop();
    if (readers.length > 2) for (const reader of readers.shift()) reader.close();
  }
  const third = (part) =>
    samples.slice(Math.floor((part * rounds) / 3), Math.floor(((part + 1) * rounds) / 3));
  const figures = { moves, errors };
  for (const name in stack.servers) {
    for (const part of [0, 1, 2]) {
      figures[`${name} rss_mib in third ${part + 1}`] = median(third(part).map((sample) => sample[name]));
    }
  }
  return figures;
}

/** A third each of finished, abandoned and never joined tables, in ten batches. */
export async function cycle() {
  const stack = await startCluster({ crowd: true, engineOptions: { "table-expiry": "1s" } });
  const { lobby, engine } = stack.servers;
  const unended = () => Number(stack.database.sql("SELECT count(*) FROM tables WHERE ended_at IS NULL"));
  const holdings = async () => ({
    tables_in_memory: await engine.metric("croupier_tables"),
    streams: await lobby.metric("croupier_streams"),
    pending_calls: await lobby.metric("croupier_pending_calls"),
    ai_queue: await engine.metric("croupier_ai_queue"),
    open_files: stack.total(openFiles),
    lobby_rss_mib: rssKiB(lobby.pid) / 1024,
    engine_rss_mib: rssKiB(engine.pid) / 1024,
  });
  const batches = scaled(10, 2);
  const each = Math.ceil(scaled(100_000) / 3 / batches);
  const short = { options_json: ONE_HAND, turn_time: { seconds: 1 } };

  const finish = async () => {
    const options = { tables: Math.ceil(each / 20), connections: 4, options: ONE_HAND, "turn-time": "2s" };
    const load = stack.load({ ...options, "report-every": "100ms" });
    for (let games = 0; games < each; ) games += (await load.nextReport()).games;
    await load.stop();
  };
  const abandon = async () => {
    const api = await new Api(stack.url).guest();
    await inParallel(each, async () => {
      await api.newTable("hearts", short);
      const table_id = await api.newTable("hearts", { ...short, turn_time: { seconds: 60 } });
      await api.JoinTable({ table_id });
      await api.addBots(table_id, 3);
      await api.LeaveTable({ table_id });
    });
    api.close();
  };
  const runBatches = async (count) => {
    for (let batch = 0; batch < count; batch++) await Promise.all([finish(), abandon()]);
    await waitFor("every table to end", () => unended() === 0, 120);
    await waitFor("tables to leave memory", async () => (await engine.metric("croupier_tables")) === 0, 120);
    return holdings();
  };
  const atStart = await holdings();
  const afterFirst = await runBatches(1);
  const atEnd = await runBatches(batches - 1);
  return {
    tables: Number(stack.database.sql("SELECT count(*) FROM tables")),
    ...prefixed("at start ", atStart),
    ...prefixed("after first batch ", afterFirst),
    ...prefixed("at end ", atEnd),
  };
}
