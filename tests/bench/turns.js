// `--in-turns`: several benchmarks run at once, and each has the machine for a tenth of a second at a time.
// A shared host's speed drifts over seconds, and so falls on all of them alike.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { toFlags } from "./lib/flags.js";
import { atEnd } from "./lib/processes.js";
import { settings } from "./lib/settings.js";
import { mapValues } from "./lib/statistics.js";
import { PEERS } from "./peers/measure.js";

const TURN_MS = 100;
/** With more, a server would stand still for so long that it took itself to be overloaded. */
export const MOST_IN_TURNS = 4;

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
function startSide(name, binary, count) {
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
  const child = fork(join(import.meta.dirname, "main.js"), args, { stdio: ["ignore", "pipe", 2, "ipc"] });
  const side = { name, binary, child, isWaiting: false, output: child.stdout.toArray() };
  child.on("message", () => (side.isWaiting = true));
  side.exited = once(child, "exit");
  atEnd(() => {
    signalAll(side, "SIGCONT");
    child.kill();
    return side.exited;
  });
  return side;
}

async function takeTurns(sides) {
  let hasBegun = false;
  for (let turn = 0; ; turn++) {
    const running = sides.filter(({ child }) => child.connected);
    if (!running.length || sides.some(({ child }) => child.killed)) return;
    if (running.every((side) => side.isWaiting)) {
      hasBegun = true;
      for (const side of running) side.isWaiting = !side.child.send("go");
    }
    const next = running[turn % running.length];
    for (const side of hasBegun ? running : []) if (side !== next) signalAll(side, "SIGSTOP");
    signalAll(next, "SIGCONT");
    await sleep(TURN_MS);
  }
}

/** Gives each row's CPU, and its ratios to the peers among `names` and to `--against`. */
export async function inTurns(names) {
  const rows = names.filter((name) => !(name in PEERS));
  const others = settings.against ? rows.map((name) => [name, settings.against]) : [];
  const all = [...names.map((name) => [name, settings.binary]), ...others];
  const sides = all.map(([name, binary]) => startSide(name, binary, all.length));
  await takeTurns(sides);
  for (const side of sides) signalAll(side, "SIGCONT");
  for (const side of sides) {
    if ((await side.exited)[0] !== 0) throw new Error(`${side.name} has failed`);
    const { figures } = JSON.parse(Buffer.concat(await side.output));
    const isCpu = ([key]) => /^(cpu_us_per_move( \w+)?|of_which_\w+|bytes_per_move)$/.test(key);
    side.figures = mapValues(Object.fromEntries(Object.entries(figures).filter(isCpu)), (it) => it.median);
  }
  const result = {};
  for (const ours of sides.slice(0, names.length)) {
    for (const theirs of sides.filter((side) => rows.includes(ours.name) && side !== ours)) {
      const label = theirs.name in PEERS ? theirs.name : theirs.name === ours.name && "--against";
      for (const [key, value] of label ? Object.entries(ours.figures) : []) {
        const other =
          theirs.figures[key === "of_which_lobby" && theirs.name in PEERS ? "cpu_us_per_move" : key];
        if (other && /^cpu|lobby/.test(key)) result[`${ours.name} ${key} / ${label}`] = value / other;
      }
    }
    for (const [key, value] of Object.entries(ours.figures)) result[`${ours.name} ${key}`] = value;
  }
  return result;
}
