/** A place at the table, from 0, clockwise. */
export type Slot = number;

/** An option of a question. It is also the key that a client sends, in any letter case. */
export type Key = string | number;

/** Why the rules forbid a move. */
export interface Reason {
  /** A stable key that a front-end can translate, such as `must_follow_suit`. */
  rule: string;
  message: string;
}

export interface Explained {
  /** Says why a key is not on offer. It gets the refused key in lower case, and runs only on a refusal. */
  because?(key: string): Reason | undefined;
}

export interface Labelled<T> extends Explained {
  /** What a player reads in place of the key. */
  label?(option: T): string | { player: Slot };
}

export interface TextQuestion {
  /** In characters. */
  min: number;
  /** At most 250. */
  max: number;
  /** Texts for the bots and the kit to give. At least one must pass `check`. */
  samples: readonly string[];
  /** It gets the text trimmed and normalised. */
  check?(text: string): Reason | undefined;
}

/**
 * Puts a move's questions to whoever makes it. Later questions may depend on earlier answers. A question that has
 * no answer yet throws, so do not catch around one.
 */
export interface Ask {
  /** The slot that is asked. */
  readonly slot: Slot;
  /** One of `options`. */
  pick<const T extends Key>(name: string, options: readonly T[], more?: Labelled<T>): T;
  /** `count` distinct options, in the order of `options`. */
  several<const T extends Key>(name: string, count: number, options: readonly T[], more?: Labelled<T>): T[];
  /** A whole number from `min` to `max`. */
  number(name: string, min: number, max: number, more?: Explained): number;
  /** Free text, in any script. */
  text(name: string, question: TextQuestion): string;
  /** So many of each kind, up to what is `available`, with a total from `min` to `max`. It gives those above 0. */
  amounts<T extends string>(
    name: string,
    total: { min: number; max: number },
    available: Partial<Record<T, number>>,
    more?: Labelled<T>,
  ): Partial<Record<T, number>>;
  /** One of these slots, shown by its player's name. */
  player(name: string, slots: readonly Slot[], more?: Explained): Slot;
}

/** The table's source of chance. `Math.random` draws from it too. */
export interface Random {
  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number;
  pick<T>(items: readonly T[]): T;
  /** A shuffled copy. */
  shuffle<T>(items: readonly T[]): T[];
}
