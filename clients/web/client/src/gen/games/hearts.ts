// @generated from the schemas that ListGames gives for "hearts".

export type Card = string;
/**
 * Cards, sorted by suit and then by rank.
 */
export type Cards = Card[];
export type Direction = "left" | "right" | "across" | "none";
export type Event =
  | {
      type: "hand_dealt";
      data: {
        cards: Cards;
      };
    }
  | {
      type: "cards_passed";
      data: {
        cards: Cards;
      };
    }
  | {
      type: "cards_received";
      data: {
        cards: Cards;
      };
    }
  | {
      type: "card_played";
      data: {
        card: Card;
      };
    }
  | {
      type: "trick_taken";
      data: {
        points: number;
        trick: Trick;
      };
    }
  | {
      type: "hand_scored";
      data: {
        moon: number | null;
        /**
         * @minItems 4
         * @maxItems 4
         */
        points: number[];
        /**
         * @minItems 4
         * @maxItems 4
         */
        scores: number[];
      };
    };

export interface Types {
  options: Options;
  view: View;
  event: Event;
}
export interface Options {
  /**
   * The game ends after this many hands, whatever the scores.
   */
  max_hands?: number | null;
  /**
   * The queen of spades breaks hearts, as a heart does.
   */
  queen_breaks_hearts?: boolean;
  /**
   * The game ends after the hand in which somebody reaches this score.
   */
  target_score?: number;
  /**
   * A tutor leads a newcomer through the first hand.
   */
  tutorial?: boolean;
}
/**
 * Arrays of numbers are by slot.
 */
export interface View {
  /**
   * The viewer's own cards; empty for a spectator.
   */
  hand: Cards;
  /**
   * From 1.
   */
  hand_number: number;
  /**
   * @minItems 4
   * @maxItems 4
   */
  hand_sizes: number[];
  hearts_broken: boolean;
  /**
   * The trick before, which `trick.leader` took.
   */
  last_trick: Trick | null;
  pass_direction: Direction;
  /**
   * The cards that the viewer has passed in this hand.
   */
  passed: Cards;
  /**
   * Taken in this hand.
   *
   * @minItems 4
   * @maxItems 4
   */
  points: number[];
  /**
   * The cards that the viewer was passed in this hand.
   */
  received: Cards;
  /**
   * From the hands that have been scored.
   *
   * @minItems 4
   * @maxItems 4
   */
  scores: number[];
  target_score: number;
  trick: Trick;
}
/**
 * The cards on the table.
 */
export interface Trick {
  /**
   * In the order played, clockwise from the leader.
   */
  cards: Card[];
  /**
   * The slot that led, or is to lead.
   */
  leader: number;
}

/** The fields that every view has. */
export const VIEW_FIELDS = ["hand","passed","received","pass_direction","hand_number","hand_sizes","trick","last_trick","hearts_broken","points","scores","target_score"];
