// @generated from the schemas that ListGames gives for "backgammon".

export type WinKind = ("single" | "gammon" | "backgammon") | "passed";
export type Event =
  | {
      type: "game_opened";
      data: {
        crawford: boolean;
        /**
         * @minItems 2
         * @maxItems 2
         */
        dice: number[];
      };
    }
  | {
      type: "dice_rolled";
      data: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        dice: number[];
      };
    }
  | {
      type: "checkers_moved";
      data: {
        steps: Step[];
      };
    }
  | {
      type: "turn_skipped";
      data: {};
    }
  | {
      type: "double_offered";
      data: {
        value: number;
      };
    }
  | {
      type: "double_taken";
      data: {
        value: number;
      };
    }
  | {
      type: "double_passed";
      data: {};
    }
  | {
      type: "game_won";
      data: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        scores: number[];
        win: Win;
      };
    };

export interface Types {
  options: Options;
  view: View;
  event: Event;
}
export interface Options {
  /**
   * The points that win the match. 1 is a single game, in which the cube decides the winnings.
   */
  target_score?: number;
}
/**
 * Backgammon for two, with the doubling cube. Nothing in it is secret.
 */
export interface View {
  /**
   * By slot, each by its own count: borne off at 0, points 1 to 24, and the bar at 25.
   *
   * @minItems 2
   * @maxItems 2
   */
  checkers: number[][];
  /**
   * Nobody may double in this game.
   */
  crawford: boolean;
  cube: Cube;
  /**
   * The roll that is to be played.
   *
   * @minItems 2
   * @maxItems 2
   */
  dice: number[] | null;
  last_turn: LastTurn | null;
  /**
   * By slot: the pips left to bear everything off.
   *
   * @minItems 2
   * @maxItems 2
   */
  pips: number[];
  /**
   * By slot.
   *
   * @minItems 2
   * @maxItems 2
   */
  scores: number[];
  target_score: number;
  /**
   * The slot whose turn it is. It stays so while the other answers its double.
   */
  turn: number;
  /**
   * How the game on the board ended, once it has.
   */
  win: Win | null;
}
export interface Cube {
  /**
   * The only slot that may double; with none, either may.
   */
  owner: number | null;
  value: number;
}
export interface LastTurn {
  /**
   * @minItems 2
   * @maxItems 2
   */
  dice: number[];
  slot: number;
  /**
   * Empty if the roll had no legal move.
   */
  steps: Step[];
}
/**
 * One die's move, as the mover counts: 25 is the bar, and 0 is off.
 */
export interface Step {
  from: number;
  hit: boolean;
  to: number;
}
/**
 * How a game ended.
 */
export interface Win {
  kind: WinKind;
  points: number;
  winner: number;
}

/** The fields that every view has. */
export const VIEW_FIELDS = ["checkers","turn","dice","last_turn","cube","crawford","win","scores","target_score","pips"];
