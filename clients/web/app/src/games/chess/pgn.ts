import { timestampDate } from "@bufbuild/protobuf/wkt";
import { type TableInfo, TableStatus } from "@croupier/client";
import type { Event, View } from "@croupier/client/games/chess";
import type { Scene } from "../../table/scene.ts";
import { nameAt } from "../../words.ts";

/** Adds to the view's PGN what only the table knows: who played, when, and a result off the board. */
export function pgnOf({ info, view, events }: Scene<View, Event>): string {
  // A replay that has not reached the end shows an unfinished game.
  const hasEnded = events.some(({ type }: { type: string }) => type === "table_finished");
  const result = hasEnded ? resultOf(info) : "*";
  const { bank, increment } = info.clock ?? {};
  const tags = {
    Event: info.tableName || (info.rated ? "Rated game" : "Casual game"),
    Site: location.host,
    Date: info.createTime
      ? timestampDate(info.createTime).toISOString().slice(0, 10).replaceAll("-", ".")
      : "????.??.??",
    Round: "-",
    White: nameAt(info, 0),
    Black: nameAt(info, 1),
    Result: result,
    ...(bank && { TimeControl: `${bank.seconds}+${increment?.seconds ?? 0}` }),
  };
  const lines = Object.entries(tags).map(([name, text]) => `[${name} "${text.replace(/["\\]/g, "\\$&")}"]`);
  const [moves = "", ...ownTags] = view.pgn.split("\n\n").reverse();
  // The standard wants lines of under 80 characters.
  const wrapped = moves.replace(/\S+$/, result).replace(/(.{1,79})(?: |$)/g, "$1\n");
  return `${[...lines, ...ownTags].join("\n")}\n\n${wrapped}`;
}

function resultOf({ status, slots }: TableInfo): string {
  const winners = slots.filter(({ place }) => place === 1);
  if (status !== TableStatus.FINISHED) return "*";
  if (winners.length > 1) return "1/2-1/2";
  return winners[0]?.slotIndex === 0 ? "1-0" : "0-1";
}
