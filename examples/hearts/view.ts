// What a player knows, and so what they may play. Arrays of numbers are by slot.
import type { Reason, Slot } from "@croupier/rules";
import { type Card, DECK, pointsOf, QUEEN, SUIT_NAMES, type Trick } from "./cards.ts";

export interface State {
  target: number;
  maxHands: number | null;
  queenBreaks: boolean;
  /** The hand's number, from 1. */
  number: number;
  scores: number[];
  hands: Card[][];
  passed: Card[][];
  points: number[];
  /** The cards played in this hand, run together. */
  played: string;
  /** The suits that each slot has failed to follow. */
  voids: string[];
  trick: Trick;
  last: Trick | null;
}

export type View = ReturnType<typeof viewOf>;

const DIRECTIONS = ["none", "left", "right", "across"];

/** How many slots further on each player's cards go in this hand. */
export const passOffset = (number: number): number => [0, 1, 3, 2][number % 4];
export const giverTo = (slot: Slot, number: number): Slot => (slot + 4 - passOffset(number)) % 4;

export function viewOf(state: State, viewer: Slot | null) {
  const { hands, passed, played, number } = state;
  return {
    hand: viewer === null ? [] : hands[viewer],
    passed: viewer === null ? [] : passed[viewer],
    received: viewer === null ? [] : passed[giverTo(viewer, number)],
    pass_direction: DIRECTIONS[number % 4],
    hand_number: number,
    hand_sizes: [hands[0].length, hands[1].length, hands[2].length, hands[3].length],
    trick: state.trick,
    last_trick: state.last,
    hearts_broken: played.includes("H") || (state.queenBreaks && played.includes(QUEEN)),
    points: state.points,
    scores: state.scores,
    target_score: state.target,
    // Names that begin with `_` are for the bots, and are not sent. Clients can work these out from the events.
    _played: played,
    _voids: state.voids,
    _maxHands: state.maxHands,
    _queenBreaks: state.queenBreaks,
  };
}

/** The cards that obey the rule which applies now, and that rule. A rule that no card can obey is waived. */
function restriction({ hand, trick, last_trick, hearts_broken }: View): [Card[], string] | undefined {
  const led = trick.cards[0]?.[1];
  if (!led) {
    if (!last_trick) return [["2C"], "must_lead_two_of_clubs"];
    const others = hearts_broken ? [] : hand.filter((card) => card[1] !== "H");
    return others.length > 0 ? [others, "hearts_not_broken"] : undefined;
  }
  const following = hand.filter((card) => card[1] === led);
  if (following.length > 0) return [following, "must_follow_suit"];
  const harmless = last_trick ? [] : hand.filter((card) => pointsOf(card) === 0);
  return harmless.length > 0 ? [harmless, "no_points_on_first_trick"] : undefined;
}

/** A prompt builds the move once for each card, so the answer for the latest view is kept. */
let latest: { view: View; cards: Card[] } | undefined;

export function playable(view: View): Card[] {
  if (latest?.view !== view) latest = { view, cards: restriction(view)?.[0] ?? view.hand };
  return latest.cards;
}

export function whyNot(view: View, key: string): Reason | undefined {
  const card = key.toUpperCase();
  if (!DECK.includes(card)) return undefined;
  if (!view.hand.includes(card)) return { rule: "card_not_held", message: `you do not hold ${card}` };
  const rule = restriction(view)?.[1];
  const messages: Record<string, string> = {
    must_lead_two_of_clubs: "you must lead the two of clubs",
    hearts_not_broken: "you may not lead a heart until hearts are broken",
    must_follow_suit: `you must follow ${SUIT_NAMES[view.trick.cards[0]?.[1]]}`,
    no_points_on_first_trick: "you may not play a heart or the queen of spades on the first trick",
  };
  return rule ? { rule, message: messages[rule] } : undefined;
}
