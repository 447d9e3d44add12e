// What a server with no players does.
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster, startServe } from "../lib/croupier.js";
import { threadMicros } from "../lib/probe.js";
import { settings } from "../lib/settings.js";
import { prefixed, sum } from "../lib/statistics.js";

/** SQLite tells only that another connection has written, so it is asked far more often than that happens. */
async function sqliteCommits({ run }, seconds) {
  let [commits, version] = [0, await run("PRAGMA data_version")];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(5)) {
    const now = await run("PRAGMA data_version");
    if (now !== version) commits++;
    version = now;
  }
  return commits;
}

/** PostgreSQL numbers the transactions that write. */
const lastWrite = async ({ run }) => Number(await run("SELECT pg_snapshot_xmax(pg_current_snapshot())"));

async function watch(stack) {
  const { database } = stack;
  const cpu = () => sum(Object.values(stack.pids()).map(threadMicros));
  const first = database.pid && (await lastWrite(database));
  await sleep(100); // The process that answered is still ending.
  const before = cpu();
  const inSqlite = await (database.pid
    ? sleep(settings.window * 1000)
    : sqliteCommits(database, settings.window));
  const cpu_ms_per_s = (cpu() - before) / 1000 / settings.window;
  const commits = inSqlite ?? (await lastWrite(database)) - first;
  return { commits_per_s: commits / settings.window, cpu_ms_per_s };
}

export async function idle() {
  const stacks = {
    cluster: await startCluster(),
    "serve-postgres": await startServe("postgres"),
    sqlite: await startServe("sqlite"),
  };
  await sleep(settings.warmUp * 1000);
  const watching = Object.entries(stacks).map(async ([name, stack]) =>
    prefixed(`${name} `, await watch(stack)),
  );
  return Object.assign(...(await Promise.all(watching)));
}
