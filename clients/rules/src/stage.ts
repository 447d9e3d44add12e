import type { Ask, Key, Random, Slot } from "./ask.ts";

/** A game's events are a type with the data of each: `{ card_played: { card: string } }`. This one allows any. */
export type AnyEvents = Record<string, object>;

/** Whom a stage waits for. */
export type Awaits =
  /** This slot must move. */
  | Slot
  /** Each must move. The moves stay sealed until all are in; then each is applied, and `proceed` runs. */
  | { together: readonly Slot[] }
  /** The first of these to move takes the chance. If none does, `proceed` runs. */
  | { reaction: readonly Slot[] }
  /** Nobody moves. Players get a moment to look, and then `proceed` runs. */
  | "pause";

/** The id of the stage to go to, or `"finished"`. With nothing, the game stays in its stage. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that stays needs no `return`.
export type Next = string | undefined | void;

/** What a stage has besides the state: chance, and a way to tell the players. */
export interface Context<Events = AnyEvents> {
  readonly random: Random;
  /** Tells everybody the keys of the move that is being applied, as a `moved` event. */
  announceMove(): void;
  /** Tells everybody of an event that concerns a slot, or with `null` the table. */
  emit<Type extends keyof Events & string>(slot: Slot | null, type: Type, data: Events[Type]): void;
  /** Gives the event's data to `slot` alone. Others see its type and slot. */
  emitSecret<Type extends keyof Events & string>(slot: Slot, type: Type, data: Events[Type]): void;
  /** Gives `viewer` this data in place of that of the event just emitted. */
  revealTo(viewer: Slot, data: Events[keyof Events]): void;
  /** Says that a new turn begins, although the same slot moves next. Clocks and undo go by turns. */
  endTurn(): void;
  /** Says that this move looks at nothing hidden, so that it can be taken back in a game with secrets. */
  allowUndo(): void;
  /** Keeps this move from being taken back. A move that uses chance needs no call. */
  forbidUndo(): void;
}

/** One verb of a stage. Only `apply` may change the state, and only `seal` the view. */
export interface Move<State, View, Events, Chosen> {
  /** Whether the slot may use this verb now. It must be false whenever `build` would have no answer. */
  when?(view: View, slot: Slot): boolean;
  /** The legal moves, as the questions that follow the verb. Each option must lead to a whole move. */
  build?(view: View, ask: Ask): Chosen;
  /** Makes a move by changing the state. A built move is legal, so this cannot refuse it. */
  apply(state: State, slot: Slot, chosen: Chosen, cx: Context<Events>): Next;
  /** Shows a slot its own sealed move: amends its view, and may give the event that records the move. */
  seal?(
    view: View,
    chosen: Chosen,
  ): { [Type in keyof Events]: [Type, Events[Type]] }[keyof Events] | undefined;
  /** The simple bot makes the move that is rated highest. Letting a chance go, or no side move, is rated 0. */
  rate?(view: View, slot: Slot, chosen: Chosen): number;
  /** A better judgement than `rate`. With it, the strong bot does not search this stage. */
  evaluate?(view: View, slot: Slot, chosen: Chosen, closely: boolean): number;
}

export type AnyMove<State, View, Events> = Move<State, View, Events, unknown>;

/** One state of a game's automaton. */
export interface Stage<State, View, Events = AnyEvents> {
  /** The ids of the stages that it may go to, among them perhaps `"finished"`. */
  next: readonly string[];
  /** Runs on entering the stage, and may leave it at once. */
  enter?(state: State, cx: Context<Events>): Next;
  /** Whom it waits for now. Everybody is told. */
  awaits(state: State): Awaits;
  /** The moves of whoever is awaited, by verb. */
  moves?: Record<string, AnyMove<State, View, Events>>;
  /** Optional moves that any slot may make at any time in this stage, by verb. They touch no clock. */
  sideMoves?: Record<string, AnyMove<State, View, Events>>;
  /** The people for whom bots hold back a few seconds, so that they can make a side move. */
  invites?(state: State): readonly Slot[];
  /** Runs when a pause is over, a chance to react has lapsed, or sealed moves have all been applied. */
  proceed?(state: State, cx: Context<Events>): Next;
  /** The keys of the move to make for a player who runs out of time, where `onTimeout` is `"default_move"`. */
  defaultMove?(view: View, slot: Slot): readonly Key[] | undefined;
  /** The time for each decision in this stage, in place of the table's clock. */
  seconds?: number;
}

/** A game's stages by id. Play begins in the first. */
export type Stages<State, View, Events = AnyEvents> = (
  move: <Chosen = undefined>(definition: Move<State, View, Events, Chosen>) => AnyMove<State, View, Events>,
) => Record<string, Stage<State, View, Events>>;
