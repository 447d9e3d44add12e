import type { Random, Slot } from "./ask.ts";
import type { Scripts } from "./scripts.ts";
import type { Stages } from "./stage.ts";

/** What a table may be created with. The page makes a form of it. An option with no default may be `null`. */
export type OptionSpec = { description?: string } & (
  | { min: number; max: number; default?: number }
  | { choices: readonly string[]; default?: string }
  | { maxLength: number; default?: string }
  | { default: boolean }
);

export type OptionSpecs = Record<string, OptionSpec>;

type ValueOf<Spec> = Spec extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Spec extends { min: number }
    ? number
    : Spec extends { maxLength: number }
      ? string
      : boolean;

/** The options of one table. */
export type Options<Specs> = {
  [Name in keyof Specs]: ValueOf<Specs[Name]> | (Specs[Name] extends { default: unknown } ? never : null);
};

/** What a game starts from. */
export interface Table<Specs, Setup> {
  /** How many play. */
  slots: number;
  options: Options<Specs>;
  /** By slot, in a game with `setup`. */
  setups: Setup[];
  random: Random;
}

/**
 * A game. Its state is stored as JSON after every move, and no client ever receives it.
 * Write `options`, `setup`, `start` and `view` before the members that use their types.
 */
export interface Game<State, View, Events, Specs, Setup> {
  /** What clients call it: lower-case letters, digits and `_`. */
  name: string;
  /** How many may play: a number, or the least and the most. */
  slots: number | readonly [min: number, max: number];
  options?: Specs;
  /** Checks what the options' ranges cannot. It gives the option at fault and the problem, if there is one. */
  check?(options: Options<Specs>, slots: number): [option: string, problem: string] | undefined;
  /** A private input that each player brings, such as a deck. */
  setup?: {
    /** For bots, and for players who bring none. */
    standard(options: Options<Specs>, random: Random): Setup;
    /** Gives the problem, if any. A player may send any JSON, so check its whole form. Throwing also refuses it. */
    check(setup: unknown, options: Options<Specs>): string | undefined;
    /** Its JSON Schema, for clients. */
    schema?: object;
  };
  /** The state in which the first stage is entered. */
  start(table: Table<Specs, NoInfer<Setup>>): State;
  /**
   * All that a slot may know, or with `null` a spectator. Questions and bots get nothing else.
   * A top-level property whose name begins with `_` is for them alone, and is not sent.
   */
  view(state: State, viewer: Slot | null): View;
  /** Ranks the slots by a whole number: higher is better. Also asked in mid-game. */
  score(state: State, slot: Slot): number;
  stages: Stages<State, View, Events>;

  /** Says that no slot is better than another, because the game draws who begins. */
  equalSlots?: boolean;
  /** How many moves a player must make before a result against them raises a rating. */
  ratedAfter?: number;
  /** Whether the slot is eliminated while others play on. It must score below those still in. */
  isOut?(state: State, slot: Slot): boolean;
  /** After this many moves and pauses the game is cut off: 10,000 by default. */
  moveBound?: number | ((state: State) => number);
  /** The chips that each slot gets back, which must add up to a stake for each slot. */
  payouts?(state: State, places: number[], stake: number): number[] | undefined;
  /** The slot's team, from 0, at a table of this size. Everybody knows it. */
  team?(slot: Slot, slots: number): number | null;
  /** A team that is shown only at the end. */
  secretTeam?(state: State, slot: Slot): number | null;
  /** Lets players take moves back. A game with secrets also needs `sample` and `cx.allowUndo()`. */
  undo?: boolean;
  /** What becomes of a player who runs out of time, unless the table says otherwise. */
  onTimeout?: "stand_in" | "forfeit" | "default_move";
  /** Whether the game is drawn if this slot runs out of time. */
  drawsOnTimeout?(state: State, slot: Slot): boolean;

  /** A random state in which `slot` would have this view. With it, the strong bot searches. */
  sample?(view: View, slot: Slot, random: Random): NoInfer<State>;
  /** How good this state is for `slot`, where the strong bot stops looking ahead: `score` by default. */
  worth?(state: State, slot: Slot): number;
  /** How many moves the strong bot builds (5,000), how many it weighs (16), and how many turns it looks ahead (100). */
  search?: { budget?: number; candidates?: number; horizon?: number };

  /** Raise it, from 1, when the state changes shape, and write `upgrade`. */
  version?: number;
  /** Rewrites a stored state of `saved.version` in place, as the next version. It gives false if it cannot. */
  // biome-ignore lint/suspicious/noExplicitAny: an older version's type is gone.
  upgrade?(saved: { readonly version: number; stage: string; state: any }): boolean;

  /** A tutorial, hints, achievements and the bots' remarks. */
  scripts?: Scripts<View, Options<Specs>>;
  /** Settings for the test kit. */
  kit?: {
    options?: Partial<Options<Specs>>;
    /** How many games it plays: 16 by default. */
    playouts?: number;
    /** Setups to try besides the standard one. */
    setups?: NoInfer<Setup>[];
    /** For a game that shows part of a setup from the start, such as a hero. */
    showsSetups?: boolean;
    /** For a game in which a player may go back and forth. Otherwise the kit takes that for stalling. */
    allowCycles?: boolean;
    /** Changes at random what `slot` must not know. A game with secrets needs this or `sample`. */
    vary?(state: State, slot: Slot, random: Random): void;
  };
}
