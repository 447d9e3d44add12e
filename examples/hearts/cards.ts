import type { Slot } from "@croupier/rules";

/** A rank and a suit, such as `QS` or `TD`. */
export type Card = string;

export const SUITS = "CDHS";
export const SUIT_NAMES: Record<string, string> = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANKS = "23456789TJQKA";
export const QUEEN = "QS";

/** By suit, and then by rank. */
export const DECK: Card[] = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

/** From 0 for a two to 12 for an ace. */
export const rankOf = (card: Card): number => RANKS.indexOf(card[0]);
export const pointsOf = (card: Card): number => (card === QUEEN ? 13 : Number(card[1] === "H"));
export const sorted = (cards: Card[]): Card[] => DECK.filter((card) => cards.includes(card));
export const without = (cards: Card[], gone: Card[]): Card[] => cards.filter((card) => !gone.includes(card));
export const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

export interface Trick {
  leader: Slot;
  /** In the order played. */
  cards: Card[];
}

/** The highest card of the suit that was led. */
export function bestOf({ cards }: Trick): Card {
  return cards.reduce((best, card) => (card[1] === best[1] && rankOf(card) > rankOf(best) ? card : best));
}
