import "./hearts.css";
import type { Event, Options, View } from "@croupier/client/games/hearts";
import type { GamePage } from "../../table/scene.ts";
import { plural } from "../../words.ts";
import { cardSign, Fan } from "../cards/card.tsx";
import { Board, lengthOf } from "./board.tsx";

const DIRECTIONS = { left: "to the left", right: "to the right", across: "across", none: "" };

export const hearts: GamePage<View, Event, Options> = {
  title: "Hearts",
  blurb: "Duck the hearts and dodge the queen of spades, or take them all and shoot the moon.",
  help: "Follow the suit that was led if you can; its highest card takes the trick. Each heart that you take costs a point, and the queen of spades 13. Take all 26 and everyone else gets them instead. The lowest score wins.",
  Art: () => <Fan cards={["2C", "TH", "QS", "KH", "AH"]} />,
  Board,
  lesson: { max_hands: 1 },
  length: lengthOf,
  ask({ question }, view) {
    if (question?.name === "cards") return `Choose three cards to pass ${DIRECTIONS[view.pass_direction]}`;
    return view.trick.cards.length === 0 ? "Your lead" : "Your turn: play a card";
  },
  tell({ type, data, slot }, name) {
    const signs = (cards: string[]): string => cards.map(cardSign).join(" ");
    // Other players' cards come as `{}`.
    if (type === "cards_passed") return data.cards && `You passed ${signs(data.cards)}`;
    if (type === "cards_received") return data.cards && `You received ${signs(data.cards)}`;
    if (type === "card_played") return `${name(slot)} played ${cardSign(data.card)}`;
    if (type === "trick_taken")
      return `${name(slot)} took the trick${data.points ? `: ${plural(data.points, "point")}` : ""}`;
    if (type !== "hand_scored") return undefined;
    const points = data.points.map((taken, taker) => `${name(taker)} +${taken}`).join(", ");
    return data.moon === null ? `${points}` : `${name(data.moon)} shot the moon!`;
  },
  points: ({ type, data }) => (type === "hand_scored" ? data.points : undefined),
  score: (view, slot) => plural(view.scores[slot] ?? 0, "point"),
};
