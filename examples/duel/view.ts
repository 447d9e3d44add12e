// What a player knows, and so what they may do. The rules and the page share it.
import type { Slot } from "@croupier/rules";
import { ALL_CARDS, type Card, faceOf } from "./cards.ts";

export interface Side {
  life: number;
  hand: Card[];
  deck: Card[];
  creatures: { card: Card; isReady: boolean }[];
}

export interface State {
  sides: Side[];
  turn: Slot;
  /** How many turns have begun. */
  turns: number;
  mana: number;
  /** The spell that waits to see whether it is warded off. */
  spell: Card | null;
}

export interface View extends Omit<State, "sides"> {
  sides: (Omit<Side, "hand" | "deck"> & { handSize: number; deckSize: number })[];
  hand: Card[];
  /** The viewer's own deck. It is sorted, since its order is a secret to them too. */
  deck: Card[];
}

export type Events = {
  drew: { card: Card };
  /** Drawing from an empty deck costs life. */
  tired: { damage: number };
  played: { card: Card };
  struck: { card: Card; damage: number };
  warded: { spell: Card };
};

export function viewOf(state: State, viewer: Slot | null): View {
  return {
    // Each public property is named, so that a secret which is added to the state later stays hidden.
    turn: state.turn,
    turns: state.turns,
    mana: state.mana,
    spell: state.spell,
    sides: state.sides.map(({ life, hand, deck, creatures }) => {
      return { life, creatures, handSize: hand.length, deckSize: deck.length };
    }),
    hand: viewer === null ? [] : state.sides[viewer].hand,
    deck: viewer === null ? [] : state.sides[viewer].deck.toSorted(),
  };
}

/** The cards that the viewer can play in their own turn, each once. */
export const playable = ({ hand, mana }: View): Card[] =>
  ALL_CARDS.filter((card) => hand.includes(card) && card !== "ward" && faceOf(card).cost <= mana);

/** The positions of the creatures that can strike in this turn. */
export const ready = (view: View): number[] =>
  view.sides[view.turn].creatures.flatMap(({ isReady }, at) => (isReady ? [at] : []));
