import { type Reason, Refusal } from "@croupier/client";
import { useMemo } from "preact/hooks";
import { reconnections } from "../connection.ts";
import { capitalize, span } from "../words.ts";

/** The server words these refusals for programmers. Each is found by its rule, or else by its reason. */
const PLAIN_WORDS: Partial<Record<Reason, string>> & Record<string, string> = {
  banned: "This player is banned.",
  not_found: "There is nothing at this link. It may be mistyped, or too old.",
  open_tables: "You have opened too many tables. Finish or close one first.",
  slot_free: "Bots do not play for a stake, so a player must first fill the gap between the seats.",
  too_few_players: "The game needs more players.",
  tables: "You sit at too many tables. Finish or leave one first.",
  table_unreadable: "The server cannot open this table.",
  ERROR_AUTHORIZATION: "You are signed out. Sign in to go on.",
  ERROR_CURRENT_PLAYER: "It is not your turn.",
  ERROR_JOINED_ALREADY: "You have begun another search, in another tab or on another device.",
  ERROR_NO_SLOT: "That seat has been taken.",
  ERROR_NOT_JOINED: "You have no seat at this table.",
  ERROR_NOT_SLEEPING: "You are playing for yourself already.",
  ERROR_RATE_LIMITED: "That is more than the server allows for now.",
  ERROR_SLEEPING: "The AI is playing for you.",
  ERROR_STALE_DECISION: "Too late: the game has moved on.",
  ERROR_UNAVAILABLE: "The server did not answer. Please try again.",
};

/** An error as a sentence for a player. */
export function explain(error: unknown): string {
  if (!(error instanceof Refusal)) return capitalize(error instanceof Error ? error.message : String(error));
  const { reason, rule = "", field, message, retryAfterMs } = error;
  const plain = reason === "ERROR_ILLEGAL_MOVE" ? undefined : (PLAIN_WORDS[rule] ?? PLAIN_WORDS[reason]);
  if (!plain) return capitalize(field ? message.replace(field, field.replaceAll("_", " ")) : message);
  const mustWait = reason === "ERROR_RATE_LIMITED" && retryAfterMs > 0;
  return mustWait ? `${plain} Try again in ${span(Math.ceil(retryAfterMs / 1000))}.` : plain;
}

/** The words for an error, for as long as they hold: those for a lost connection go when it is back. */
export function useExplanation(error: unknown): string | undefined {
  const reconnectionsThen = useMemo(() => reconnections.peek(), [error]);
  const isPast = Refusal.is(error, "ERROR_UNAVAILABLE") && reconnections.value > reconnectionsThen;
  return error && !isPast ? explain(error) : undefined;
}
