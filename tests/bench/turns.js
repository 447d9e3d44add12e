// `--in-turns`: several benchmarks run at once, and each has the machine for a tenth of a second at a time.
// A shared host's speed drifts over seconds, and so falls on all of them alike.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rows as compared } from "./compare.js";
import { toFlags } from "./lib/flags.js";
import { atEnd } from "./lib/processes.js";
import { settings } from "./lib/settings.js";
import { mapValues, prefixed } from "./lib/statistics.js";
import { PEERS } from "./peers/measure.js";

const TURN_MS = 100;
/** With more, a server would stand still for so long that it took itself to be overloaded. */
const MOST_SIDES = 4;
/** Standing still would bunch these rows' moves, so their sides all run at once. The core has room for that. */
const STEADY = ["light", "serve-light", "spectators"];
/** These have several parts, so they share the machine only with the same row on another binary. */
const APART = ["many-tables", "million", "overload", "spectators"];
const CPU = "cpu_us_per_move";

function descendants(pid) {
  try {
    const children = (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ");
    const pids = readdirSync(`/proc/${pid}/task`).flatMap(children).filter(Boolean).map(Number);
    return [...pids, ...pids.flatMap(descendants)];
  } catch {
    return []; // It has gone.
  }
}

function signalAll(side, signal) {
  for (const pid of descendants(side.child.pid)) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has gone.
    }
  }
}

/** One benchmark in a process of its own, which says when it is about to start a load. */
function startSide(name, binary, count, isSteady) {
  const flags = toFlags({
    binary,
    window: count * settings.window,
    "warm-up": count * settings.warmUp,
    scale: settings.scale,
    "server-core": settings.serverCore,
    "load-core": settings.loadCore,
    "no-pinning": !settings.pinning || undefined,
  });
  const args = [name, "--repeats", 1, "--no-peers", "--json", ...flags].map(String);
  const env = { ...process.env, BENCH_PHASE: isSteady ? "light" : "saturated" };
  const child = fork(join(import.meta.dirname, "main.js"), args, {
    env,
    stdio: ["ignore", "pipe", 2, "ipc"],
  });
  const side = { name, child, isWaiting: false, output: child.stdout.toArray() };
  child.on("message", () => (side.isWaiting = true));
  side.exited = once(child, "exit");
  atEnd(() => {
    signalAll(side, "SIGCONT");
    child.kill();
    return side.exited;
  });
  return side;
}

async function takeTurns(sides, isSteady) {
  let hasBegun = false;
  for (let turn = 0; ; turn++) {
    const running = sides.filter(({ child }) => child.connected);
    if (!running.length || sides.some(({ child }) => child.killed)) return;
    if (running.every((side) => side.isWaiting)) {
      hasBegun = true;
      for (const side of running) side.isWaiting = !side.child.send("go");
    }
    const next = running[turn % running.length];
    for (const side of hasBegun && !isSteady ? running : []) if (side !== next) signalAll(side, "SIGSTOP");
    signalAll(next, "SIGCONT");
    await sleep(TURN_MS);
  }
}

/** The other figures mean little on a shared core. */
const SHOWN =
  /^(\w+_us_per_|of_which_|bytes_per_move|moves_per_s over|engine_kib_per_table$|spectators_told|shards_retaken)/;

/** Gives each row's CPU, and its ratios to the peers and to `--against`. */
async function measureGroup(rows, peers) {
  const isSteady = STEADY.includes(rows[0]);
  const ours = [...rows, ...peers].map((name) => [name, settings.binary]);
  const all = [...ours, ...(settings.against ? rows.map((name) => [name, settings.against]) : [])];
  const sides = all.map(([name, binary]) => startSide(name, binary, isSteady ? 1 : all.length, isSteady));
  await takeTurns(sides, isSteady);
  for (const side of sides) signalAll(side, "SIGCONT");
  for (const side of sides) {
    if ((await side.exited)[0] !== 0) throw new Error(`${side.name} has failed`);
    const { figures } = JSON.parse(Buffer.concat(await side.output));
    const shown = Object.entries(figures).filter(([key]) => SHOWN.test(key));
    side.figures = mapValues(Object.fromEntries(shown), (it) => it.median);
  }
  const result = {};
  for (const { name, figures } of sides.slice(0, ours.length)) {
    const divide = (key, label, other) => {
      if (key in figures && other) result[`${name} ${key} / ${label}`] = figures[key] / other;
    };
    for (const peer of name in PEERS ? [] : sides.slice(rows.length, ours.length)) {
      for (const key of [CPU, "of_which_lobby"]) divide(key, peer.name, peer.figures[CPU]);
    }
    const old = sides.slice(ours.length).find((side) => side.name === name)?.figures ?? {};
    for (const key in old) divide(key, "--against", old[key]);
    Object.assign(result, prefixed(`${name} `, figures));
    for (const key in old) result[`${name} ${key} of --against`] = old[key];
  }
  return result;
}

const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

export const canTakeTurns = (name) =>
  name in PEERS || APART.includes(name) || (name in compared && !name.endsWith("memory"));

/** Benchmarks by name, each a group that is small enough. Every row of `compare` meets every peer. */
export function groupsInTurns(names) {
  const peers = names.filter((name) => name in PEERS);
  const rows = names.filter((name) => name in compared);
  const sidesOfRow = settings.against ? 2 : 1;
  const groups = names.filter((name) => APART.includes(name)).map((name) => [[name], []]);
  if (!rows.length) groups.push(...chunks(peers, MOST_SIDES).map((some) => [[], some]));
  for (const somePeers of peers.length ? chunks(peers, MOST_SIDES - sidesOfRow) : [[]]) {
    const busy = rows.filter((name) => !STEADY.includes(name));
    const room = Math.floor((MOST_SIDES - somePeers.length) / sidesOfRow);
    const steady = rows.filter((name) => STEADY.includes(name));
    groups.push(...[...chunks(busy, room), ...chunks(steady, 1)].map((some) => [some, somePeers]));
  }
  return Object.fromEntries(
    groups.map((group) => [`${group.flat().join(" ")} in turns`, () => measureGroup(...group)]),
  );
}
