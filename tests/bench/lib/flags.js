// The command lines of the binary under test, which may be of an older release.
import { execFileSync } from "node:child_process";
import { settings } from "./settings.js";

/** `{ tables: 4, json: true, ca: undefined }` becomes `--tables 4 --json`. */
export const toFlags = (options) =>
  Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, value]));

export const hasFlag = (command, flag) =>
  `${execFileSync(settings.binary, [command, "--help"])}`.includes(`--${flag} `);

const RATES = [
  ...["guests", "sessions", "sign_ins", "anonymous_calls", "address_new_tables", "calls", "chat"],
  ...["new_tables", "seat_changes", "player_updates", "blocks", "exports", "reports"],
];
const QUOTAS = ["connections", "streams", "followed_tables"];
/** To check these, each new table or seat sums over a player's or an address's, of which by default there are few. */
const TABLE_QUOTAS = [
  "tables",
  ...["open_tables", "bot_moves", "stored_mb"].flatMap((rule) => [rule, `address_${rule}`]),
];

/** Limits that are checked as usual and never met. Release 0.1 can only turn them off. */
export function limitOptions(isCrowd) {
  if (!hasFlag("lobby", "limit")) return { "rate-limits": "off" };
  const rules = [
    ...RATES.map((rule) => `${rule}=1000000/1us`),
    ...QUOTAS.map((rule) => `${rule}=1000000000`),
    ...TABLE_QUOTAS.map((rule) => `${rule}=${isCrowd ? "off" : 1000000000}`),
  ];
  return { limit: rules.join() };
}
