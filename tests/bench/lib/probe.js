// Readings taken from the kernel, the same way for every server. Linux only.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { mapValues, sum } from "./statistics.js";

const MICROS_PER_TICK = 1e6 / Number(execFileSync("getconf", ["CLK_TCK"]));

/** The fields of each process's `stat` that follow its name. */
function processes() {
  return readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        return [[Number(pid), readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").pop().split(" ")]];
      } catch {
        return []; // It has gone.
      }
    });
}

/** utime + stime, in microseconds, of a process and its children, living or reaped. */
function cpuMicros(all, root) {
  const family = all.filter(([pid, fields]) => pid === root || Number(fields[1]) === root);
  return sum(family.flatMap(([, fields]) => fields.slice(11, 15))) * MICROS_PER_TICK;
}

const children = (root) => processes().flatMap(([pid, fields]) => (Number(fields[1]) === root ? [pid] : []));

/** Finer than a clock tick, but blind to threads that have ended. */
export function threadMicros(root) {
  const tasks = [root, ...children(root)].flatMap((pid) => readdirSync(`/proc/${pid}/task`));
  return (
    sum(tasks.map((task) => readFileSync(`/proc/${task}/task/${task}/schedstat`, "utf8").split(" ")[0])) /
    1000
  );
}

/** Microseconds, over all cores, that were neither idle nor waiting for the disk. Includes stolen time. */
function machineBusyMicros() {
  const [, user, nice, system, , , irq, softirq, steal] = readFileSync("/proc/stat", "utf8").split(/\s+/);
  return sum([user, nice, system, irq, softirq, steal]) * MICROS_PER_TICK;
}

function status(pid, key) {
  const value = readFileSync(`/proc/${pid}/status`, "utf8").match(`${key}:\\s+(\\d+)`);
  return Number(value?.[1] ?? 0); // A worker that has just ended has no memory.
}

/** Of a process and its workers. A worker's program is its engine's, which is counted once. */
const withWorkers = (pid, own, ofWorker) =>
  status(pid, own) + sum(children(pid).map((child) => status(child, ofWorker)));
export const rssKiB = (pid) => withWorkers(pid, "VmRSS", "RssAnon");
export const ownRssKiB = (pid) => status(pid, "VmRSS");
export const peakRssKiB = (pid) => withWorkers(pid, "VmHWM", "VmHWM");
export const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;

/** TCP payload bytes so far, both directions, by open client connection of the server on `port`. */
function socketBytes(port) {
  const args = ["-tinHO", "state", "established", `sport = :${port}`];
  const lines = execFileSync("ss", args, { encoding: "utf8", maxBuffer: 1e8 }).trim().split("\n");
  const bytes = (line) => sum([...line.matchAll(/bytes_(?:sent|received):(\d+)/g)].map((match) => match[1]));
  return new Map(lines.map((line) => [line.split(/\s+/)[3], bytes(line)]));
}

/** Starts a window over `servers`, pids by name. The result ends it, given the moves made in it. */
export function openWindow(servers, loadPid, port) {
  const read = () => {
    const [all, micros, machine] = [processes(), performance.now() * 1000, machineBusyMicros()];
    const cpu = mapValues({ ...servers, load: loadPid }, (pid) => cpuMicros(all, pid));
    return { ...cpu, micros, machine, sockets: socketBytes(port) };
  };
  const before = read();
  return (moves) => {
    if (!moves) throw new Error("no move was made in the window");
    const after = read();
    const spent = (key) => after[key] - before[key];
    const serverSide = sum(Object.keys(servers).map(spent));
    const bytes = sum([...after.sockets].map(([peer, bytes]) => bytes - (before.sockets.get(peer) ?? 0)));
    return {
      cpu_us_per_move: serverSide / moves,
      ...Object.fromEntries(Object.keys(servers).map((name) => [`of_which_${name}`, spent(name) / moves])),
      moves_per_s: (moves / spent("micros")) * 1e6,
      bytes_per_move: bytes / moves,
      server_core: serverSide / spent("micros"),
      load_core: spent("load") / spent("micros"),
      other_cores: (spent("machine") - serverSide - spent("load")) / spent("micros"),
    };
  };
}
