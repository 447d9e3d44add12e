import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";

export const usage = `usage: tests/bench/run [OPTIONS] [BENCHMARK or GROUP]...   (default: compare wide)

  --binary PATH     the croupier binary (target/release/croupier)
  --against PATH    another croupier binary, such as release 0.1's, to give ratios to
  --large-server P  the example large-server (examples/large-server beside the binary)
  --repeats N       runs of each benchmark (3, but 1 of a wide one)
  --window SECONDS  the length of a measurement (10)
  --warm-up SECONDS the peers' warm-up; Croupier gets half (5, or the window if that is shorter)
  --scale FACTOR    multiplies every count of tables, rows and spectators (1)
  --soak SECONDS    the length of the soak (60)
  --soak-rate N     the moves a second of the soak's players (as many as the server takes)
  --no-peers        measure Croupier alone, without ratios
  --in-turns        compare the CPU of the named rows and peers over the same moments
  --server-core N   the core of the servers and the database (0)
  --load-core N     the core of the load (1)
  --no-pinning      leave the cores to the scheduler
  --json            one line of JSON a benchmark
`;

export function fail(message) {
  console.error(message);
  process.exit(2);
}

function parse() {
  const text = (value) => ({ type: "string", ...(value && { default: value }) });
  const flag = { type: "boolean" };
  const options = {
    binary: text(resolve(import.meta.dirname, "../../../target/release/croupier")),
    against: text(),
    "large-server": text(),
    repeats: text(),
    window: text("10"),
    "warm-up": text(),
    scale: text("1"),
    soak: text("60"),
    "soak-rate": text(),
    "server-core": text("0"),
    "load-core": text("1"),
    "no-peers": flag,
    "in-turns": flag,
    "no-pinning": flag,
    json: flag,
    help: flag,
  };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(`${error.message}\n${usage}`);
  }
}

const { values, positionals } = parse();

function atLeast(least, name) {
  const value = Number(values[name]);
  return value >= least && value < Infinity ? value : fail(`--${name} must be a number, at least ${least}`);
}

export const names = positionals;
export const settings = {
  binary: resolve(values.binary),
  against: values.against && resolve(values.against),
  largeServer: resolve(values["large-server"] ?? join(dirname(values.binary), "examples/large-server")),
  repeats: values.repeats === undefined ? undefined : Math.floor(atLeast(1, "repeats")),
  window: atLeast(0.5, "window"),
  warmUp: values["warm-up"] ? atLeast(0.5, "warm-up") : Math.min(5, atLeast(0.5, "window")),
  scale: atLeast(0.0001, "scale"),
  soak: atLeast(3, "soak"),
  soakRate: values["soak-rate"] === undefined ? undefined : atLeast(2, "soak-rate"),
  serverCore: values["server-core"],
  loadCore: values["load-core"],
  peers: !values["no-peers"],
  inTurns: values["in-turns"],
  pinning: !values["no-pinning"],
  json: values.json,
  help: values.help,
};

export const scaled = (count, least = 1) => Math.max(least, Math.round(count * settings.scale));
