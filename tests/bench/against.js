// `--against`: the same benchmark on another binary, in the same repeat.
import { cleanUp } from "./lib/processes.js";
import { settings } from "./lib/settings.js";

const perMove = ["cpu_us_per_move", "bytes_per_move"];

/** The benchmarks that release 0.1 can run too, and the figures to compare. */
const COMPARED = {
  unary: perMove,
  stream: perMove,
  web: perMove,
  light: ["cpu_us_per_move"],
  memory: ["rss_kib_per_table"],
  "many-tables": [
    "cpu_us_per_move many",
    "cpu_us_per_move few",
    "engine_kib_per_table",
    "kill_until_playable_s",
  ],
  overload: ["moves_per_s over / full", "moves_per_s over"],
  "overload-phases": ["moves_per_s over / full", "cpu_us_per_move full / over"],
  spectators: ["engine_us_per_move watched", "lobby_us_per_spectator_and_move"],
  storage: ["hearts log_bytes_per_move", "hearts disk_bytes_per_game", "hearts disk_bytes_per_further_game"],
  idle: ["cluster commits_per_s", "cluster cpu_ms_per_s"],
};

/** Our figures, after the other binary's and our ratios to them. */
export async function withRatios(name, benchmark, ours) {
  if (!settings.against || !COMPARED[name]) return ours;
  const { binary } = settings;
  settings.binary = settings.against;
  try {
    const theirs = await benchmark().finally(cleanUp);
    const ratios = COMPARED[name].flatMap((key) => [
      [`${key} / --against`, ours[key] / theirs[key]],
      [`${key} of --against`, theirs[key]],
    ]);
    return { ...Object.fromEntries(ratios), ...ours };
  } finally {
    settings.binary = binary;
  }
}
