// Croupier against its peers, on one workload.
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster, startServe } from "./lib/croupier.js";
import { startPostgres } from "./lib/postgres.js";
import { cleanUp } from "./lib/processes.js";
import { scaled, settings } from "./lib/settings.js";
import { mapValues, prefixed } from "./lib/statistics.js";
import { publishHearts } from "./lib/typescript.js";
import { measurePeer, PEERS } from "./peers/measure.js";

const saturated = { tables: scaled(100, 4) };
const light = { tables: scaled(100, 4), rate: 200 };
const many = { tables: scaled(1000, 4), rate: 200 };
const workloads = { saturated, light, memory: many };

/** Rows that share a peer share its measurement within a repeat. */
const measured = new Map();
export const forgetMeasurements = () => measured.clear();

async function peerFigures(peer, phase) {
  const key = `${peer} ${phase}`;
  if (!measured.has(key))
    measured.set(key, await measurePeer(peer, phase, workloads[phase]).finally(cleanUp));
  return measured.get(key);
}

/** Croupier's figures, and for each of `keys` the peers' figure and the ratio of ours to theirs. */
function row(measure, peers, phase = "saturated", keys = ["cpu_us_per_move"]) {
  return async () => {
    const ours = await measure().finally(cleanUp);
    const compared = {};
    for (const peer of settings.peers ? peers : []) {
      const theirs = await peerFigures(peer, phase);
      for (const key of keys) {
        compared[`${key} / ${peer}`] = ours[key] / theirs[key];
        compared[`${key} of ${peer}`] = theirs[key];
      }
    }
    return { ...compared, ...ours };
  };
}

const onCluster = (load) => async () => (await startCluster()).measureLoad(load);
const onSqlite = async () => (await startServe()).measureLoad(saturated);
const servedOnPostgres = async () => (await startServe(await startPostgres())).measureLoad(saturated);

async function inTypeScript() {
  const stack = await startCluster();
  return stack.measureLoad({ ...saturated, transport: "websocket", game: publishHearts(stack) });
}

const memory = (transport) => async () => {
  const stack = await startCluster();
  await sleep(1000);
  const idle = stack.rssKiB();
  // Two windows, as for the peers.
  await stack.measure(stack.load({ ...many, transport }));
  return { rss_kib_per_table: (stack.rssKiB() - idle) / many.tables, idle_rss_mib: idle / 1024 };
};

export const rows = {
  unary: row(onCluster(saturated), ["colyseus-postgres"]),
  sqlite: row(onSqlite, ["colyseus-postgres"]),
  "serve-postgres": row(servedOnPostgres, ["colyseus-postgres"]),
  stream: row(onCluster({ ...saturated, transport: "stream" }), ["colyseus-postgres", "colyseus-messages"]),
  websocket: row(onCluster({ ...saturated, transport: "websocket" }), [
    "colyseus-batched",
    "colyseus-messages",
    "durable-objects",
  ]),
  typescript: row(inTypeScript, ["durable-objects", "boardgameio-postgres"]),
  bots: row(onCluster({ tables: many.tables, connections: 4 }), ["colyseus-messages"]),
  web: row(onCluster({ ...saturated, transport: "web" }), ["colyseus-postgres", "boardgameio-postgres"]),
  light: row(onCluster(light), ["colyseus-postgres"], "light", ["p50_ms", "p99_ms", "cpu_us_per_move"]),
  memory: row(memory("unary"), ["colyseus-messages"], "memory", ["rss_kib_per_table"]),
  "websocket-memory": row(memory("websocket"), ["colyseus-messages"], "memory", ["rss_kib_per_table"]),
};

/** Every figure of each peer by itself. */
export const peerRows = mapValues(PEERS, (_, peer) => async () => {
  const figures = {};
  for (const phase in workloads)
    Object.assign(figures, prefixed(`${phase} `, await peerFigures(peer, phase)));
  return figures;
});
