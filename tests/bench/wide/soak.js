// Whether memory stays flat, and whether all that a table takes is given back.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { SHORT_REPORTS } from "../lib/load.js";
import { openFiles, ownRssKiB, rssKiB } from "../lib/probe.js";
import { atEnd, inParallel, waitFor } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { mapValues, median, prefixed } from "../lib/statistics.js";
import { bundle, publish } from "../lib/typescript.js";

const ONE_HAND = JSON.stringify({ max_hands: 1 });
const ROUND_SECONDS = 5;
const TRANSPORTS = ["websocket", "unary", "websocket", "stream", "websocket", "web"];
/** With `--soak-rate`. Some tables then finish a hand in their round, and the others are left in mid-game. */
const MOVES_A_TABLE_AND_SECOND = 11;

/** Follows every table in play and never reads past the first message. */
async function stallReader(url) {
  const api = await new Api(url).guest();
  const { tables } = await api.GetTables({ status: "TABLE_STATUS_PLAYING" });
  const cursors = tables.map(({ table_id }) => ({ table_id, spectate: true }));
  if (cursors.length) await api.NotifyUpdate({ tables: cursors }).next();
  return api;
}

/** A port that refuses connections. One that it accepted earlier keeps other programs from being given it. */
async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const holder = connect(port, "127.0.0.1");
  atEnd(() => holder.destroy());
  await once(server, "connection");
  server.close();
  return port;
}

/** Half of the tables are in TypeScript. Its games are short, or its slower bots would fall ever further behind. */
function startLoads(stack, game, transport) {
  const rate = settings.soakRate && settings.soakRate / 2;
  const tables = rate ? Math.ceil(rate / MOVES_A_TABLE_AND_SECOND) : scaled(50);
  const shared = { tables, rate, transport, "turn-time": "3s", ...SHORT_REPORTS };
  return [
    stack.load({ ...shared, options: rate && ONE_HAND }),
    stack.load({ ...shared, game, options: ONE_HAND }),
  ];
}

function memoryMiB({ lobby, engine }) {
  const workers = rssKiB(engine.pid) - ownRssKiB(engine.pid);
  return mapValues({ lobby: rssKiB(lobby.pid), engine: ownRssKiB(engine.pid), workers }, (kib) => kib / 1024);
}

/** In each round new players come, play, and vanish in mid-game, and the AI plays their tables out. */
export async function soak() {
  const lobbyOptions = {
    "webhook-url": `http://127.0.0.1:${await closedPort()}/`,
    "webhook-secret": `whsec_${randomBytes(24).toString("base64")}`,
  };
  const stack = await startCluster({ crowd: true, lobbyOptions });
  const { lobby, engine } = stack.servers;
  const [game, rules, admin] = [await publish(stack, "hearts"), bundle("hearts"), stack.admin()];
  const rounds = Math.max(3, Math.round(settings.soak / ROUND_SECONDS));
  const reports = 2 * Math.max(1, Math.round(settings.soak / rounds));
  const [samples, readers] = [[], []];
  let [moves, errors] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const loads = startLoads(stack, game, TRANSPORTS[round % TRANSPORTS.length]);
    for (let i = 0; i < reports; i++) {
      for (const load of loads) {
        const report = await load.nextReport();
        moves += report.moves;
        errors += report.errors;
      }
      if (i === 0) readers.push(await inParallel(scaled(20), () => stallReader(stack.url)));
      if (i === 1) await admin.PublishGame({ rules: `${rules}\n// Round ${round}.` });
    }
    samples.push(memoryMiB(stack.servers));
    console.error(`soak ${round + 1}/${rounds}, MiB:`, mapValues(samples.at(-1), Math.round));
    for (const load of loads) await load.stop();
    if (readers.length > 2) for (const reader of readers.shift()) reader.close();
  }
  const third = (part) =>
    samples.slice(Math.floor((part * rounds) / 3), Math.floor(((part + 1) * rounds) / 3));
  const figures = {
    moves,
    errors,
    game_faults: await engine.metric("croupier_game_faults_total"),
    worker_deaths: await engine.metric("croupier_worker_deaths_total"),
    commit_failures: await engine.metric("croupier_commit_failures_total"),
    tables_in_memory_at_end: await engine.metric("croupier_tables"),
    versions_published: rounds + 1,
    webhook_attempts: await lobby.metric("croupier_webhook_attempts_total"),
    webhooks_stored: await stack.database.count("deliveries"),
  };
  for (const name in samples[0]) {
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
