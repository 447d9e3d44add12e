// Runs the named benchmarks in turn, again and again, and prints each figure's median and spread.
import { execFileSync, spawnSync } from "node:child_process";
import { cpus, release } from "node:os";
import { withRatios } from "./against.js";
import { peerRows, rows } from "./compare.js";
import { cleanUp } from "./lib/processes.js";
import { startRepeat } from "./lib/repeat.js";
import { fail, names, settings, usage } from "./lib/settings.js";
import { summarise } from "./lib/statistics.js";
import { canTakeTurns, groupsInTurns } from "./turns.js";
import { calls, typeScriptCalls } from "./wide/calls.js";
import { consoleLists } from "./wide/console.js";
import { idle } from "./wide/idle.js";
import { languages } from "./wide/languages.js";
import { largeRust, largeTypeScript } from "./wide/large.js";
import { mix } from "./wide/mix.js";
import { overload, overloadPhases, slowCommit, strongBots } from "./wide/pressure.js";
import { manyTables, million } from "./wide/scale.js";
import { slowDatabase } from "./wide/slow-database.js";
import { cycle, soak } from "./wide/soak.js";
import { resume, spectators } from "./wide/spectators.js";
import { lists, storage } from "./wide/stored.js";

const wide = {
  "many-tables": manyTables,
  million,
  mix,
  "large-rust": largeRust,
  "large-typescript": largeTypeScript,
  languages,
  idle,
  lists,
  "console-lists": consoleLists,
  spectators,
  resume,
  "slow-commit": slowCommit,
  "slow-database": slowDatabase,
  overload,
  "overload-phases": overloadPhases,
  storage,
  calls,
  "typescript-calls": typeScriptCalls,
  "strong-bots": strongBots,
  soak,
  cycle,
};
const groups = { compare: rows, wide, peers: peerRows };
const benchmarks = { ...rows, ...wide, ...peerRows };

if (settings.help) {
  console.log(usage);
  for (const [group, members] of Object.entries(groups)) {
    console.log(`${group}: ${Object.keys(members).join(" ")}`);
  }
  process.exit(0);
}

const asked = names.length ? names : ["compare", "wide"];
const chosen = new Set(
  asked.flatMap((name) => (Object.hasOwn(groups, name) ? Object.keys(groups[name]) : name)),
);
for (const name of chosen) {
  if (!Object.hasOwn(benchmarks, name)) fail(`there is no benchmark "${name}": --help lists them`);
}
for (const [binary, advice] of [
  [settings.binary, "build it with `cargo build --release`, or pass --binary"],
  [settings.against, "--against takes a croupier binary"],
  [
    chosen.has("large-rust") && settings.largeServer,
    "build it with `--example large-server`, or pass --large-server",
  ],
]) {
  if (binary && spawnSync(binary, ["--help"]).status !== 0) fail(`cannot run ${binary}: ${advice}`);
}
// Proxies and timed calls run in this process, and are part of the load.
if (settings.pinning) execFileSync("taskset", ["-a", "-p", "-c", settings.loadCore, String(process.pid)]);

if (settings.inTurns) {
  const together = [...chosen].filter(canTakeTurns);
  for (const name of together) chosen.delete(name);
  for (const [name, group] of Object.entries(groupsInTurns(together))) {
    benchmarks[name] = group;
    chosen.add(name);
  }
}

const repeatsOf = (name) => settings.repeats ?? (name.split(" ")[0] in wide ? 1 : 3);
const samples = new Map([...chosen].map((name) => [name, []]));
for (let repeat = 1; repeat <= Math.max(...[...chosen].map(repeatsOf)); repeat++) {
  startRepeat();
  for (const name of [...chosen].filter((name) => repeat <= repeatsOf(name))) {
    const start = performance.now();
    try {
      const figures = await benchmarks[name]().finally(cleanUp);
      samples.get(name).push(await withRatios(name, benchmarks[name], figures));
      const seconds = Math.round((performance.now() - start) / 1000);
      const [figure, value] = Object.entries(samples.get(name).at(-1))[0];
      console.error(
        `${name} ${repeat}/${repeatsOf(name)} in ${seconds} s: ${figure} ${value.toPrecision(3)}`,
      );
    } catch (error) {
      console.error(`${name} failed:`, error);
      process.exitCode = 1;
    }
  }
}

const machine = `${cpus()[0].model}, ${cpus().length} cores, Linux ${release()}, Node.js ${process.version}`;
if (!settings.json) console.log(`${machine}; window ${settings.window} s, scale ${settings.scale}`);
for (const [name, runs] of samples) {
  if (!runs.length) continue;
  const figures = summarise(runs);
  if (settings.json) {
    console.log(JSON.stringify({ name, runs: runs.length, machine, figures }));
    continue;
  }
  console.log(`\n${name} (${runs.length === 1 ? "one run" : `median and range of ${runs.length} runs`})`);
  const width = Math.max(...Object.keys(figures).map((figure) => figure.length));
  for (const [figure, { median, min, max }] of Object.entries(figures)) {
    const range = runs.length > 1 ? `  ${min} to ${max}` : "";
    console.log(`  ${figure.padEnd(width)} ${String(median).padStart(10)}${range}`);
  }
}
process.disconnect?.();
