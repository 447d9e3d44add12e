// A duel of two decks. Each turn brings a card and one more mana. Creatures strike, and spells can be warded off.
import { type Context, defineGame, move, type Next, type Slot, type Stage } from "@croupier/rules";
import { ALL_CARDS, type Card, checkDeck, DECK_SIZE, faceOf } from "./cards.ts";
import { type Events, playable, ready, type Side, type State, type View, viewOf } from "./view.ts";

const MAX_MANA = 6;
const OPENING_HAND = 3;
const EMPTY_DECK_DAMAGE = 3;

const isOver = (state: State): boolean => state.sides.some(({ life }) => life <= 0);

function discard({ hand }: Side, card: Card): void {
  hand.splice(hand.indexOf(card), 1);
}

function draw(state: State, slot: Slot, cx: Context<Events>): void {
  const side = state.sides[slot];
  const card = side.deck.pop();
  if (card) {
    side.hand.push(card);
    cx.emitSecret(slot, "drew", { card });
  } else {
    side.life -= EMPTY_DECK_DAMAGE;
    cx.emit(slot, "tired", { damage: EMPTY_DECK_DAMAGE });
  }
}

function beginTurn(state: State, cx: Context<Events>): Next {
  state.turn = 1 - state.turn;
  state.turns += 1;
  state.mana = Math.min(MAX_MANA, Math.ceil(state.turns / 2));
  for (const creature of state.sides[state.turn].creatures) creature.isReady = true;
  draw(state, state.turn, cx);
  return isOver(state) ? "finished" : "playing";
}

const dealing: Stage<State, View, Events> = {
  next: ["playing", "finished"],
  enter(state, cx) {
    for (let dealt = 0; dealt < 2 * OPENING_HAND; dealt++) draw(state, dealt % 2, cx);
    return beginTurn(state, cx);
  },
  awaits: () => "pause",
};

const playing: Stage<State, View, Events> = {
  next: ["playing", "warding", "finished"],
  awaits: (state) => state.turn,
  moves: {
    play: move({
      when: (view) => playable(view).length > 0,
      build: (view, ask) => ask.pick("card", playable(view), { label: (card) => faceOf(card).title }),
      apply(state, slot, card, cx) {
        cx.emit(slot, "played", { card });
        discard(state.sides[slot], card);
        state.mana -= faceOf(card).cost;
        if (!faceOf(card).power) {
          state.spell = card;
          return "warding";
        }
        state.sides[slot].creatures.push({ card, isReady: false });
      },
      rate: (_view, _slot, card) => faceOf(card).cost,
    }),
    // A strike shows nothing hidden, so it can be taken back. Playing a card cannot.
    strike: move({
      when: (view) => ready(view).length > 0,
      build(view, ask) {
        const { creatures } = view.sides[view.turn];
        return ask.pick("creature", ready(view), { label: (at) => faceOf(creatures[at].card).title });
      },
      apply(state, slot, at, cx) {
        const creature = state.sides[slot].creatures[at];
        const damage = faceOf(creature.card).power ?? 0;
        creature.isReady = false;
        state.sides[1 - slot].life -= damage;
        cx.emit(slot, "struck", { card: creature.card, damage });
        cx.allowUndo();
        if (isOver(state)) return "finished";
      },
      rate: () => 10,
    }),
    end: move({
      apply(state, _slot, _, cx) {
        cx.announceMove();
        return beginTurn(state, cx);
      },
    }),
  },
};

/** The rival is asked even with no ward in hand, so that being asked reveals nothing. */
const warding: Stage<State, View, Events> = {
  next: ["playing", "finished"],
  awaits: (state) => ({ reaction: [1 - state.turn] }),
  moves: {
    ward: move({
      when: (view) => view.hand.includes("ward"),
      apply(state, slot, _, cx) {
        cx.emit(slot, "warded", { spell: state.spell as Card });
        discard(state.sides[slot], "ward");
        state.spell = null;
        return "playing";
      },
      // A bot reacts only for a rating above 0, so it saves its ward for a big spell.
      rate: (view) => (faceOf(view.spell as Card).damage ?? 0) - 2,
    }),
  },
  proceed(state) {
    const { damage = 0, healing = 0 } = faceOf(state.spell as Card);
    state.sides[state.turn].life += healing;
    state.sides[1 - state.turn].life -= damage;
    state.spell = null;
    return isOver(state) ? "finished" : "playing";
  },
};

export default defineGame({
  name: "duel",
  slots: 2,
  equalSlots: true,
  undo: true,
  options: { life: { min: 5, max: 40, default: 15, description: "What each player starts with." } },
  setup: {
    standard: (): Card[] => [...ALL_CARDS, ...ALL_CARDS],
    check: checkDeck,
    schema: { type: "array", items: { enum: ALL_CARDS }, minItems: DECK_SIZE, maxItems: DECK_SIZE },
  },
  start: ({ options: { life }, setups, random }): State => ({
    sides: setups.map((deck) => ({ life, hand: [], deck: random.shuffle(deck), creatures: [] })),
    turn: random.int(0, 1),
    turns: 0,
    mana: 0,
    spell: null,
  }),
  view: viewOf,
  score: (state, slot) => state.sides[slot].life,
  // The strong bot, undo and the kit all use this guess at the hidden cards.
  sample({ hand, deck, sides, ...shown }, slot, random) {
    const guess = (length: number): Card[] => Array.from({ length }, () => random.pick(ALL_CARDS));
    const sampled = sides.map(({ life, creatures, handSize, deckSize }, at) => {
      const [own, rest] = at === slot ? [hand, random.shuffle(deck)] : [guess(handSize), guess(deckSize)];
      return { life, hand: own, deck: rest, creatures };
    });
    return { ...shown, sides: sampled };
  },
  worth: ({ sides }, slot) => sides[slot].life - sides[1 - slot].life,
  search: { budget: 2000, horizon: 8 },
  stages: () => ({ dealing, playing, warding }),
  kit: {
    options: { life: 8 },
    playouts: 4,
    setups: [[...ALL_CARDS.slice(0, 4).flatMap((card) => [card, card, card]), "ward", "ward"]],
  },
});
