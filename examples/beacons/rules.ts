// Beacons: two crews sail among sixteen words. Each crew's keeper knows which words are its harbours, and signals
// one word that leads to some of them. The first crew to reach all of its own wins, and the one that hits the reef loses.
import { type Ask, type Context, defineGame, type Next, type Reason, type Slot } from "@croupier/rules";
import { WORDS } from "./words.ts";

/** What lies at a word: a harbour of crew 0 or 1, open sea, or the reef. */
type Place = 0 | 1 | "sea" | "reef";

interface State {
  slots: number;
  words: string[];
  places: Place[];
  reached: boolean[];
  crew: number;
  signal: { clue: string; count: number; guesses: number } | null;
  /** The crew that has hit the reef. */
  wrecked: number | null;
}

/** `null` for a place that the viewer does not know. */
type View = Omit<State, "places"> & { places: (Place | null)[] };

type Events = {
  signalled: { clue: string; count: number };
  sailed: { word: string; place: Place };
};

const CHART_SIZE = 16;
const HARBOURS_EACH = 5;
const WRECKED_SCORE = -99;

/** Slots 0 and 1 are the keepers, 2 and 3 the helms, and any others the hands. */
const crewOf = (slot: Slot): number => slot % 2;
const isKeeper = (slot: Slot | null): boolean => slot !== null && slot < 2;
const helmOf = (crew: number): Slot => crew + 2;
const handsOf = ({ crew, slots }: View): Slot[] => [crew + 4, crew + 6].filter((slot) => slot < slots);
const open = ({ words, reached }: View): string[] => words.filter((_, at) => !reached[at]);
const harboursLeft = ({ places, reached }: View, crew: number): number =>
  places.filter((place, at) => place === crew && !reached[at]).length;

function checkClue(view: View, clue: string): Reason | undefined {
  if (/\s/.test(clue)) return { rule: "one_word", message: "a signal is one word" };
  const word = open(view).find((it) => clue.toLowerCase().includes(it));
  return word ? { rule: "on_the_chart", message: `"${word}" is on the chart` } : undefined;
}

function endTurn(state: State): Next {
  [state.crew, state.signal] = [1 - state.crew, null];
  return "signalling";
}

const chooseWord = (view: View, ask: Ask): string => ask.pick("word", open(view));

function sail(state: State, slot: Slot, word: string, cx: Context<Events>): Next {
  const { signal, crew } = state;
  const at = state.words.indexOf(word);
  const place = state.places[at];
  state.reached[at] = true;
  cx.emit(slot, "sailed", { word, place });
  if (place === "reef") state.wrecked = crew;
  if (place === "reef" || harboursLeft(state, 0) === 0 || harboursLeft(state, 1) === 0) return "finished";
  if (place !== crew || !signal) return endTurn(state);
  signal.guesses += 1;
  // A crew may try one word more than was signalled, so that it can catch up on an earlier signal.
  if (signal.guesses > signal.count) return endTurn(state);
}

export default defineGame<State, View, Events>({
  name: "beacons",
  slots: [4, 8],
  team: crewOf,
  start({ slots, random }) {
    const crew = random.int(0, 1) as 0 | 1;
    // The crew that begins has one harbour more.
    const harbours = [crew, ...Array<Place>(HARBOURS_EACH).fill(0), ...Array<Place>(HARBOURS_EACH).fill(1)];
    const sea = Array<Place>(CHART_SIZE - harbours.length - 1).fill("sea");
    return {
      slots,
      words: random.shuffle(WORDS).slice(0, CHART_SIZE),
      places: random.shuffle<Place>([...harbours, ...sea, "reef"]),
      reached: Array<boolean>(CHART_SIZE).fill(false),
      crew,
      signal: null,
      wrecked: null,
    };
  },
  view: (state, viewer) => ({
    ...state,
    places: state.places.map((place, at) => (isKeeper(viewer) || state.reached[at] ? place : null)),
  }),
  score: (state, slot) =>
    state.wrecked === crewOf(slot) ? WRECKED_SCORE : -harboursLeft(state, crewOf(slot)),
  stages: (move) => ({
    signalling: {
      next: ["sailing"],
      awaits: (state) => state.crew,
      moves: {
        signal: move({
          build: (view, ask) => ({
            clue: ask.text("clue", {
              min: 1,
              max: 24,
              samples: ["north", "south", "east", "west"],
              check: (clue) => checkClue(view, clue),
            }),
            count: ask.number("count", 1, harboursLeft(view, view.crew)),
          }),
          apply(state, slot, signal, cx) {
            state.signal = { ...signal, guesses: 0 };
            cx.emit(slot, "signalled", signal);
            return "sailing";
          },
        }),
      },
    },
    sailing: {
      next: ["signalling", "finished"],
      awaits: (state) => helmOf(state.crew),
      moves: {
        sail: move({ build: chooseWord, apply: sail }),
        anchor: move({
          when: (view) => Boolean(view.signal?.guesses),
          apply(state, _slot, _, cx) {
            cx.announceMove();
            return endTurn(state);
          },
        }),
      },
      // The helm is on the clock, but any hand of the crew may call a word first.
      sideMoves: {
        call: move({
          when: (view, slot) => handsOf(view).includes(slot),
          build: chooseWord,
          apply: sail,
        }),
      },
      invites: handsOf,
    },
  }),
  kit: {
    playouts: 10,
    vary(state, slot, random) {
      if (isKeeper(slot)) return;
      const hidden = random.shuffle(state.places.filter((_, at) => !state.reached[at]));
      state.places = state.places.map((place, at) => (state.reached[at] ? place : (hidden.pop() as Place)));
    },
  },
});
