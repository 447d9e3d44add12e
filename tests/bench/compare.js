// Croupier against its peers, on one workload.
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster, startServe } from "./lib/croupier.js";
import { packingMicrosPerMove } from "./lib/packing.js";
import { cleanUp } from "./lib/processes.js";
import { oncePerRepeat } from "./lib/repeat.js";
import { scaled, settings } from "./lib/settings.js";
import { mapValues, prefixed } from "./lib/statistics.js";
import { isInTurns, phaseInTurns } from "./lib/turn.js";
import { publish } from "./lib/typescript.js";
import { measurePeer, PEERS, runLoad } from "./peers/measure.js";

const CPU = "cpu_us_per_move";
const tables = scaled(100, 4);
const workloads = {
  saturated: { tables },
  light: { tables, rate: 200 },
  memory: { tables: scaled(1000, 4), rate: 200 },
};
const { saturated, light } = workloads;
const websocket = { ...saturated, transport: "websocket" };

const peerFigures = (peer, phase) =>
  oncePerRepeat(`${peer} ${phase}`, () => measurePeer(peer, phase, workloads[phase]));

/** Croupier's figures, and for each of `keys` the peers' figure and the ratio of ours to theirs. */
function row(measure, peers, phase = "saturated", keys = [CPU]) {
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

/** Packing costs what the store and the game make it cost, whatever the transport. */
const packing = (store, isTypeScript) =>
  oncePerRepeat(`packing ${settings.binary} ${store} ${isTypeScript}`, async () => {
    const stack = await startServe(store);
    return packingMicrosPerMove(stack, isTypeScript ? await publish(stack, "hearts") : "hearts");
  });

/** Adds packing to the CPU of a move. */
export const withPacking =
  (measure, { store = "postgres", isTypeScript = false } = {}) =>
  async () => {
    const of_which_packing = await packing(store, isTypeScript);
    const { [CPU]: inWindow, ...rest } = await measure();
    return { [CPU]: inWindow + of_which_packing, of_which_packing, ...rest };
  };

const onCluster = (load, how) => withPacking(async () => (await startCluster(how)).measureLoad(load));
const served = (store, load) =>
  withPacking(async () => (await startServe(store)).measureLoad(load), { store });

async function inTypeScript() {
  const stack = await startCluster();
  return stack.measureLoad({ ...websocket, game: await publish(stack, "hearts") });
}

/** `croupier load` speaks no JSON, so the peers' load plays. */
async function inJson() {
  const stack = await startCluster();
  const { port } = new URL(stack.url);
  return runLoad("croupier", { phase: "saturated", port, servers: stack.pids(), ...saturated });
}

/** All the players of a wave connect at the same moment. The peers' load seats ten tables at a time. */
const memory = (transport, waves) => async () => {
  const stack = await startCluster();
  await sleep(1000);
  const idle = stack.rssKiB();
  const wave = { ...mapValues(workloads.memory, (all) => Math.ceil(all / waves)), transport, warmUp: 0.1 };
  for (let seated = 1; seated < waves; seated++) await stack.load(wave).nextReport();
  // As for the peers: one window after the last player is seated.
  await stack.load(wave).measure();
  const rss_kib_per_table = (stack.rssKiB() - idle) / workloads.memory.tables;
  return { rss_kib_per_table, idle_rss_mib: idle / 1024 };
};

async function webSocketRow() {
  const figures = await row(onCluster(websocket), [
    "colyseus-batched",
    "colyseus-messages",
    "durable-objects",
  ])();
  if (!settings.peers) return figures;
  const lobby = figures.of_which_lobby / figures[`${CPU} of colyseus-messages`];
  return { "of_which_lobby / colyseus-messages": lobby, ...figures };
}

const batched = ["colyseus-batched"];
const underLightLoad = ["light", [CPU, "p50_ms", "p99_ms", "max_ms"]];
const inMemory = [["colyseus-messages"], "memory", ["rss_kib_per_table"]];

export const rows = {
  websocket: webSocketRow,
  "serve-postgres": row(served("postgres", websocket), batched),
  sqlite: row(served("sqlite", websocket), batched),
  "websocket-lz4": row(onCluster({ ...websocket, compress: true }), batched),
  "websocket-json": row(withPacking(inJson), batched),
  tls: row(onCluster(websocket, { tls: true }), batched),
  typescript: row(withPacking(inTypeScript, { isTypeScript: true }), [
    "durable-objects",
    "boardgameio-postgres",
  ]),
  stream: row(onCluster({ ...saturated, transport: "stream" }), batched),
  unary: row(onCluster(saturated), ["colyseus-postgres"]),
  web: row(onCluster({ ...saturated, transport: "web" }), ["colyseus-postgres"]),
  "serve-light": row(served("postgres", { ...websocket, ...light }), batched, ...underLightLoad),
  light: row(onCluster(light), batched, ...underLightLoad),
  "websocket-memory": row(memory("websocket", 20), ...inMemory),
  "rush-memory": row(memory("websocket", 1), ...inMemory),
  memory: row(memory("unary", 1), ...inMemory),
};

/** Every figure of each peer by itself. */
export const peerRows = mapValues(PEERS, (_, peer) => async () => {
  if (isInTurns) return peerFigures(peer, phaseInTurns);
  const figures = {};
  for (const phase in workloads)
    Object.assign(figures, prefixed(`${phase} `, await peerFigures(peer, phase)));
  return figures;
});
