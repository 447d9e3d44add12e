import "./spades.css";
import type { Event, Options, View } from "@croupier/client/games/spades";
import type { GamePage } from "../../table/scene.ts";
import { plural, signed } from "../../words.ts";
import { cardSign, Fan } from "../cards/card.tsx";
import { Board } from "./board.tsx";

export const spades: GamePage<View, Event, Options> = {
  title: "Spades",
  blurb: "Bid your tricks, trust your partner, and dare to go nil. Spades are always trumps.",
  help: "You play with the player opposite. Each bids a number of tricks, and partners must take their sum: 10 points a trick if they do, and minus 10 if not. Each trick too many is a bag, worth 1 point, but ten bags cost 100. A bid of nil wins 100 if you take no trick, and loses 100 if you do. Follow suit if you can; a spade beats any other suit.",
  Art: () => <Fan cards={["7S", "JS", "QS", "KS", "AS"]} />,
  Board,
  questions: { tricks: "How many tricks will you take?" },
  length: ({ target_score: target = 500, max_hands: hands }) =>
    `Game to ${target}${hands ? `, or ${plural(hands, "hand")}` : ""}`,
  ask({ question }, { trick }) {
    if (question?.name !== "card") return undefined;
    return trick.cards.length === 0 ? "Your lead" : "Your turn: play a card";
  },
  tell({ type, data, slot }, name) {
    if (type === "bid_made") return `${name(slot)} bid ${data.bid || "nil"}`;
    if (type === "card_played") return `${name(slot)} played ${cardSign(data.card)}`;
    if (type === "trick_taken") return `${name(slot)} took the trick`;
    if (type !== "hand_scored") return undefined;
    return data.tallies
      .map(({ points }, team) => `${name(team)} and ${name(team + 2)} ${signed(points)}`)
      .join(", ");
  },
  scoredByTeam: true,
  points: ({ type, data }) => (type === "hand_scored" ? data.tallies.map(({ points }) => points) : undefined),
  score: (view, slot) => plural(view.scores[slot % 2] ?? 0, "point"),
};
