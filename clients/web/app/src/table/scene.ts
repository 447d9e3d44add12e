import type { Command, CommandBuilder, Event, Manner, TableInfo, Takeback } from "@croupier/client";
import type { ComponentType } from "preact";

/** An event with its JSON read. `E` is a game's own events, each as `{ type, data }`. */
export type Happening<E = AnyEvent> = E & {
  index: bigint;
  slot: number | undefined;
  /** It happened while the player watched, so it is worth animating. */
  fresh: boolean;
};

export interface AnyEvent {
  type: string;
  data: Record<string, unknown>;
}

export function happening({ eventIndex, eventType, slotIndex, dataJson }: Event, fresh: boolean): Happening {
  return { index: eventIndex, type: eventType, slot: slotIndex, data: JSON.parse(dataJson || "{}"), fresh };
}

/** The latest event of one of these types. */
export function latest<E extends { type: string }, T extends E["type"]>(
  events: E[],
  ...types: T[]
): Extract<E, { type: T }> | undefined {
  return events.findLast((event): event is Extract<E, { type: T }> => types.includes(event.type as T));
}

/** What a player has left of their time for the whole game. */
export interface TimeBank {
  leftMs: number;
  /** Set while it runs: when it will be empty, by `performance.now()`. */
  deadline?: number;
}

/** Gives a slot's name, ready to be put in a sentence. */
export type Namer = (slot: number | undefined) => string;

/** All that a board draws, in a live game and in a replay alike. */
export interface Scene<V = unknown, E = AnyEvent> {
  info: TableInfo;
  stage: string;
  view: V;
  /** Every event so far, oldest first. */
  events: Happening<E>[];
  /** Unset for a spectator. */
  seat: number | undefined;
  currentSlots: number[];
  /** When the turn clock ends, by `performance.now()`. */
  deadline?: number;
  /** By slot, at a table whose clock has banks. */
  banks?: TimeBank[];
  /** Set while a player asks to take a move back. */
  takeback?: Takeback;
  /** The slot whose line is on show. */
  speaker?: number;
  /** Set while the viewer has a decision. */
  command?: Command;
  /** Set while the viewer has a side move, such as an offer. Its answers go to `builder.side`. */
  sideCommand?: Command;
  builder?: CommandBuilder;
}

/** How one game looks. It holds no rules: what is legal comes in `Scene.command`. */
export interface GamePage<V = unknown, E = AnyEvent, O = unknown> extends Manner {
  title: string;
  blurb: string;
  /** How to play, in a few sentences. */
  help?: string;
  Art: ComponentType;
  Board: ComponentType<{ scene: Scene<V, E> }>;
  /** Options for the tutorial, besides `tutorial` itself. */
  lesson?: object;
  /** The size of a quick game, where the game has several. */
  slots?: number;
  /** Each slot's colour, which a player may choose against bots. */
  colours?: [name: string, css: string][];
  /** The clock that the forms suggest, for a game that is usually played with banks. */
  clock?: { bankSeconds: number; incrementSeconds: number };
  /** How long a game with these options lasts, such as "Match to 5". */
  length?(options: O): string | undefined;
  /** The verb that is chosen for the player whenever it is on offer. */
  usualVerb?: string;
  /** The wording of a question that is answered on the board; unset for one that needs buttons. */
  ask?(command: Command, view: V): string | undefined;
  /** Titles for verbs whose keys do not speak for themselves. */
  verbs?: Record<string, string>;
  /** The wording of questions that are answered with buttons, by their names. */
  questions?: Record<string, string>;
  /** What stands open beside the turn, such as an offer. It is shown with the side moves. */
  pending?(scene: Scene<V, E>, name: Namer): string | undefined;
  /** A line for the log; unset to leave the event out. */
  tell(event: Happening<E>, name: Namer): string | undefined;
  /** The points by slot, if this event ends a hand or a game. It becomes a row of the score sheet. */
  points?(event: Happening<E>): number[] | undefined;
  /** `points` are by team. */
  scoredByTeam?: boolean;
  /** A file that the viewer can save, such as a record of the game. */
  download?: { title: string; extension: string; text(scene: Scene<V, E>): string };
  /** A slot's score, for the result. */
  score?(view: V, slot: number): string;
  /** How the game was won, for the result. */
  ending?(view: V): string | undefined;
  /** Whether the slot has been eliminated from a game that goes on. */
  isOut?(view: V, slot: number): boolean;
  /** What playing on and losing would cost, where that is less than the stake that resigning costs. */
  plainLoss?(view: V, stake: bigint): bigint | undefined;
}
