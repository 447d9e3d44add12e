// What a game's page is given, and what it gives. The web client's own pages have the same interface.
/// <reference path="./assets.d.ts" />
import type { Slot } from "./ask.ts";
import type { AnyEvents } from "./stage.ts";

/** An event as the viewer got it. The data of another player's secret is `{}`. The server's own events come too. */
export type Happening<Events = AnyEvents> = {
  [Type in keyof Events]: { type: Type; data: Partial<Events[Type]> };
}[keyof Events] & {
  slot: Slot | undefined;
  /** It happened while the player watched, so it is worth animating. */
  fresh: boolean;
};

/** One of a move's questions, as the server puts it. */
export interface Question {
  name: string;
  /** The keys on offer. Empty for a number or a text. */
  options: string[];
  /** What to show for each of `options`. Empty if the rules give no labels. */
  labels: string[];
  /** How many of `options` to choose. */
  count: number;
  /** Set for `ask.number`. */
  numbers?: { min: bigint; max: bigint };
  /** Set for `ask.text`. */
  text?: { minLength: number; maxLength: number };
}

/** The move that the viewer is making. */
export interface Command {
  /** The keys so far, the verb first. */
  move: string[];
  /** What is asked next. Unset when the move is whole, and waits for `confirm`. */
  question: Question | undefined;
  /** The options picked so far, of a question that takes several. */
  chosen: string[];
}

/** Makes the viewer's move, by the server's prompts. A refusal is shown under the board. */
export interface Builder {
  /** Answers the open question; or, where it takes several options, picks or unpicks this one. */
  choose(key: string): Promise<void>;
  /** Sends the options picked. */
  confirm(): Promise<void>;
  /** Starts afresh with these keys, the verb first. Keys that make a whole move play it. */
  start(keys: string[]): Promise<void>;
  /** Lets a chance to react go. */
  decline(): Promise<void>;
  /** Takes back the latest answer. */
  back(): void;
  /** Makes side moves, in the same way. */
  side: Builder | undefined;
}

/** All that a page draws: at a live table, in a replay and on the workbench alike. */
export interface Scene<View, Events = AnyEvents> {
  view: View;
  stage: string;
  /** Unset for a spectator. */
  seat: Slot | undefined;
  /** The slots that are awaited. */
  currentSlots: Slot[];
  /** Every event so far, oldest first. */
  events: Happening<Events>[];
  info: { optionsJson: string; slots: { slotIndex: Slot; playerName: string }[] };
  /** Set while the viewer has a decision. */
  command?: Command;
  /** Set while the viewer has a side move. Its answers go to `builder.side`. */
  sideCommand?: Command;
  builder?: Builder;
}

/** How one game looks. It holds no rules: what is legal comes in `Scene.command`. Every member is optional. */
export interface Page<View, Events = AnyEvents> {
  title?: string;
  /** One sentence, for the game's card in the lobby. */
  blurb?: string;
  /** How to play, in a few sentences. */
  help?: string;
  /** The URL of a picture for that card, such as an imported `.svg` or `.png`. */
  art?: string;
  /** Draws the board into the element. It is called again, with the same element, at each change. */
  draw?(element: HTMLElement, scene: Scene<View, Events>): void;
  /** The element is about to be removed. */
  leave?(element: HTMLElement): void;
  /** Set it if the page draws the players and their clocks itself. The web client then leaves out its own. */
  drawsSeats?: boolean;
  /** The wording of a question that is answered on the board. Any other gets buttons under it. */
  ask?(command: Command, view: View): string | undefined;
  /** The verb that is chosen for the player whenever it is on offer. */
  usualVerb?: string;
  /** Titles for verbs whose keys do not speak for themselves. */
  verbs?: Record<string, string>;
  /** The wording of questions that are answered with buttons, by their names. */
  questions?: Record<string, string>;
  /** A line for the log; unset to leave the event out. */
  tell?(event: Happening<Events>, name: (slot: Slot | undefined) => string): string | undefined;
  /** A slot's score, for the result. */
  score?(view: View, slot: Slot): string;
}

/** Defines a page. Make it the default export of `page.ts`. */
export function definePage<View, Events = AnyEvents>(page: Page<View, Events>): Page<View, Events> {
  return page;
}
