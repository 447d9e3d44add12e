// @generated from the schemas that ListGames gives for "chess".

export type Cause = "checkmate" | "stalemate" | "insufficient_material" | "fifty_moves" | "repetition" | "agreement";
export type Event =
  | {
      type: "piece_moved";
      data: {
        fen: string;
        from: string;
        promotion: string | null;
        san: string;
        to: string;
      };
    }
  | {
      type: "draw_offered";
      data: {};
    }
  | {
      type: "draw_accepted";
      data: {};
    }
  | {
      type: "draw_declined";
      data: {};
    }
  | {
      type: "game_ended";
      data: {
        ending: Ending;
      };
    };

export interface Types {
  options: Options;
  view: View;
  event: Event;
}
export interface Options {
  /**
   * Play from this position, written as FEN, in place of the usual start.
   */
  position?: string | null;
}
export interface View {
  /**
   * That slot's king is in check.
   */
  check: boolean;
  /**
   * The slot whose offer of a draw stands.
   */
  draw_offer: number | null;
  /**
   * Null until the game ends by its own rules.
   */
  ending: Ending | null;
  /**
   * The position. It names a square for en passant only where that capture is legal.
   */
  fen: string;
  /**
   * The squares from which and to which the latest move went.
   *
   * @minItems 2
   * @maxItems 2
   */
  last_move: string[] | null;
  /**
   * The game so far. Its result is `*` while there is no `ending`.
   */
  pgn: string;
  /**
   * The slot whose move it is.
   */
  turn: number;
}
export interface Ending {
  cause: Cause;
  /**
   * Null in a draw.
   */
  winner: number | null;
}

/** The fields that every view has. */
export const VIEW_FIELDS = ["fen","turn","check","last_move","draw_offer","ending","pgn"];
