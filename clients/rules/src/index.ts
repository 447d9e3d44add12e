// A game is one plain object. The server runs it on the same automaton, bots and test kit as a Rust game.
import type { Game, OptionSpecs } from "./game.ts";
import type { AnyEvents, AnyMove, Move } from "./stage.ts";

export type * from "./ask.ts";
export type * from "./game.ts";
export type * from "./stage.ts";

/** Defines a move. The type of what `build` gives reaches `apply`, `rate` and the others. */
export function move<State, View, Events = AnyEvents, Chosen = undefined>(
  definition: Move<State, View, Events, Chosen>,
): AnyMove<State, View, Events> {
  return definition;
}

/** Defines a game. Make it the default export of `rules.ts`. */
export function defineGame<
  State,
  View,
  Events = AnyEvents,
  const Specs extends OptionSpecs = Record<never, never>,
  Setup = never,
>(game: Game<State, View, Events, Specs, Setup>): Defined<State, View> {
  return { ...game, stages: game.stages(move) };
}

/** A game as the server takes it. */
export interface Defined<State, View> {
  name: string;
  view(state: State, viewer: number | null): View;
  stages: object;
}

/** `ViewOf<typeof game>`, for a page. */
export type ViewOf<G> = G extends Defined<infer _, infer View> ? View : never;
export type StateOf<G> = G extends Defined<infer State, infer _> ? State : never;
