import { OnTimeout, type TableInfo } from "@croupier/client";

/** `end_turn` as "End turn". */
export function humanize(key: string): string {
  return capitalize(key.replaceAll("_", " "));
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function plural(count: number | bigint, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${Number(count) === 1 ? one : many}`;
}

export function ordinal(place: number): string {
  const suffixes: Record<string, string> = { one: "st", two: "nd", few: "rd" };
  return `${place}${suffixes[new Intl.PluralRules("en", { type: "ordinal" }).select(place)] ?? "th"}`;
}

export function span(seconds: number): string {
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 86_400) return `${Math.round(seconds / 3600)} h`;
  return plural(Math.round(seconds / 86_400), "day");
}

export function nameAt(info: TableInfo, slot: number | undefined): string {
  return info.slots.find(({ slotIndex }) => slotIndex === slot)?.playerName ?? "A player";
}

/** What goes on while the player is away from a table. */
export function absenceAt({ onTimeout }: TableInfo): string {
  return onTimeout === OnTimeout.FORFEIT
    ? "You have left, and your clock runs on"
    : "The AI is playing for you";
}

/** Isolation marks keep a right-to-left name from reordering its sentence. */
export function isolated(name: string): string {
  return `\u2068${name}\u2069`;
}

/** "Ada, Bo, and Cy". */
export function listed(names: string[]): string {
  return new Intl.ListFormat("en").format(names);
}

/** A gain or a loss, as "+12" or "-3". */
export function signed(change: number | bigint): string {
  return change.toLocaleString(undefined, { signDisplay: "exceptZero" });
}
