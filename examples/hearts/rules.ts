// Hearts. It has the same moves and events as the server's own Hearts, which is written in Rust.
import { defineGame, move, type Slot, type Stage } from "@croupier/rules";
import { award, event, refused, say } from "@croupier/rules/scripts";
import { rateCard, rateKept, sample } from "./bot.ts";
import { bestOf, type Card, DECK, pointsOf, QUEEN, sorted, sum, type Trick, without } from "./cards.ts";
import { giverTo, passOffset, playable, type State, type View, viewOf, whyNot } from "./view.ts";

const SLOTS = [0, 1, 2, 3];
const ALL_POINTS = 26;

type Events = {
  hand_dealt: { cards: Card[] };
  cards_passed: { cards: Card[] };
  cards_received: { cards: Card[] };
  card_played: { card: Card };
  trick_taken: { trick: Trick; points: number };
  hand_scored: { points: number[]; scores: number[]; moon: Slot | null };
};

const undealt = (): Omit<State, "target" | "maxHands" | "queenBreaks" | "number" | "scores"> => ({
  hands: [[], [], [], []],
  passed: [[], [], [], []],
  points: [0, 0, 0, 0],
  played: "",
  voids: ["", "", "", ""],
  trick: { leader: 0, cards: [] },
  last: null,
});

/** The cards are dealt, and everybody passes three. */
const passing: Stage<State, View, Events> = {
  next: ["playing"],
  enter(state, cx) {
    const deck = cx.random.shuffle(DECK);
    Object.assign(state, undealt(), { number: state.number + 1 });
    for (const slot of SLOTS) {
      state.hands[slot] = sorted(deck.slice(slot * 13, slot * 13 + 13));
      cx.emitSecret(slot, "hand_dealt", { cards: state.hands[slot] });
    }
    if (passOffset(state.number) === 0) return "playing";
  },
  awaits: () => ({ together: SLOTS }),
  moves: {
    pass: move({
      build: (view, ask) => ask.several("cards", 3, view.hand, { because: (key) => whyNot(view, key) }),
      seal(view, cards) {
        [view.hand, view.passed] = [without(view.hand, cards), cards];
        return ["cards_passed", { cards }];
      },
      apply(state, slot, cards) {
        state.passed[slot] = cards;
      },
      rate: (view, _, cards) => rateKept(without(view.hand, cards)),
    }),
  },
  proceed(state, cx) {
    for (const slot of SLOTS) {
      const cards = state.passed[giverTo(slot, state.number)];
      state.hands[slot] = sorted([...without(state.hands[slot], state.passed[slot]), ...cards]);
      cx.emitSecret(slot, "cards_received", { cards });
    }
    return "playing";
  },
};

/** Thirteen tricks. */
const playing: Stage<State, View, Events> = {
  next: ["scoring"],
  enter(state) {
    state.trick.leader = state.hands.findIndex((hand) => hand.includes("2C"));
  },
  awaits: ({ trick }) => (trick.leader + trick.cards.length) % 4,
  moves: {
    play: move({
      build: (view, ask) => ask.pick("card", playable(view), { because: (key) => whyNot(view, key) }),
      apply(state, slot, card, cx) {
        const { trick, hands, voids } = state;
        cx.emit(slot, "card_played", { card });
        hands[slot].splice(hands[slot].indexOf(card), 1);
        trick.cards.push(card);
        state.played += card;
        const led = trick.cards[0][1];
        if (card[1] !== led && !voids[slot].includes(led)) voids[slot] += led;
        if (trick.cards.length < 4) return;

        const taker = (trick.leader + trick.cards.indexOf(bestOf(trick))) % 4;
        const points = sum(trick.cards.map(pointsOf));
        cx.emit(taker, "trick_taken", { trick, points });
        cx.endTurn();
        state.points[taker] += points;
        [state.last, state.trick] = [trick, { leader: taker, cards: [] }];
        if (hands[taker].length === 0) return "scoring";
      },
      rate: (view, _, card) => rateCard(view, card),
    }),
  },
};

/** The hand's points go on the scores, and the players get a moment to see them. */
const scoring: Stage<State, View, Events> = {
  next: ["passing", "finished"],
  enter(state, cx) {
    const moon = state.points.indexOf(ALL_POINTS);
    if (moon >= 0) state.points = state.points.map((taken) => ALL_POINTS - taken);
    state.scores = state.scores.map((score, slot) => score + state.points[slot]);
    cx.emit(null, "hand_scored", {
      points: state.points,
      scores: state.scores,
      moon: moon < 0 ? null : moon,
    });
  },
  awaits: () => "pause",
  proceed: ({ scores, target, number, maxHands }) =>
    Math.max(...scores) >= target || number === maxHands ? "finished" : "passing",
};

export default defineGame({
  name: "hearts_ts",
  slots: 4,
  equalSlots: true,
  options: {
    target_score: { min: 1, max: 1000, default: 100, description: "The game ends when somebody reaches it." },
    max_hands: {
      min: 1,
      max: 1000,
      description: "The game ends after this many hands, whatever the scores.",
    },
    queen_breaks_hearts: {
      default: false,
      description: "The queen of spades breaks hearts, as a heart does.",
    },
  },
  start: ({ options }): State => ({
    target: options.target_score,
    maxHands: options.max_hands,
    queenBreaks: options.queen_breaks_hearts,
    number: 0,
    scores: [0, 0, 0, 0],
    ...undealt(),
  }),
  view: viewOf,
  score: (state, slot) => -state.scores[slot],
  stages: () => ({ passing, playing, scoring }),
  // Every hand adds at least 26 points, and takes 52 cards, a pass and a pause.
  moveBound: (state) => (Math.floor((4 * state.target) / ALL_POINTS) + 2) * 54,
  sample,
  // The lead over the average rival.
  worth: (state, slot) => sum(state.scores) / 4 - state.scores[slot],
  scripts: {
    notice: { trick_taken: (view) => (view.last_trick?.cards.includes(QUEEN) ? "queen" : undefined) },
    watch: { win: [event("table_finished * 1"), award("first_win")] },
    remark: { queen: [event("trick_taken mine queen"), say("Ouch. Thirteen points.")] },
    whenRefusedAgain: [
      [refused("must_follow_suit"), "While you hold the suit that was led, you must play it."],
    ],
  },
  kit: { options: { max_hands: 1 }, playouts: 2 },
});
