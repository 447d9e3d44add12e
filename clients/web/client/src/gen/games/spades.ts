// @generated from the schemas that ListGames gives for "spades".

export type Card = string;
/**
 * Cards, sorted by suit and then by rank.
 */
export type Cards = Card[];
export type Event =
  | {
      type: "hand_dealt";
      data: {
        cards: Cards;
      };
    }
  | {
      type: "bid_made";
      data: {
        bid: number;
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
        trick: Trick;
      };
    }
  | {
      type: "hand_scored";
      data: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        bags: number[];
        /**
         * @minItems 2
         * @maxItems 2
         */
        scores: number[];
        /**
         * @minItems 2
         * @maxItems 2
         */
        tallies: Tally[];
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
   * The game ends once a team reaches this score, or falls as far below zero.
   */
  target_score?: number;
}
/**
 * Arrays of four are by slot. Arrays of two are by team: slots 0 and 2, then slots 1 and 3.
 */
export interface View {
  /**
   * Since the team's last penalty.
   *
   * @minItems 2
   * @maxItems 2
   */
  bags: number[];
  /**
   * Null until the slot has bid, and 0 for nil.
   *
   * @minItems 4
   * @maxItems 4
   */
  bids: (number | null)[];
  /**
   * The slot after the dealer bids and leads first.
   */
  dealer: number;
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
  /**
   * The trick before, which `trick.leader` took.
   */
  last_trick: Trick | null;
  /**
   * From the hands that have been scored.
   *
   * @minItems 2
   * @maxItems 2
   */
  scores: number[];
  spades_broken: boolean;
  target_score: number;
  trick: Trick;
  /**
   * Taken in this hand.
   *
   * @minItems 4
   * @maxItems 4
   */
  tricks: number[];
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
/**
 * A team's result in one hand.
 */
export interface Tally {
  /**
   * New bags: tricks beyond the contract, and every trick of a nil bidder.
   */
  bags: number;
  /**
   * The sum of the partners' bids.
   */
  contract: number;
  /**
   * Won or lost by nil bids.
   */
  nil_points: number;
  /**
   * Lost for a tenth bag.
   */
  penalty: number;
  /**
   * The change of the team's score, with all of the above.
   */
  points: number;
  /**
   * The tricks that count towards it. Those of a nil bidder do not.
   */
  tricks: number;
}

/** The fields that every view has. */
export const VIEW_FIELDS = ["hand","hand_number","hand_sizes","dealer","bids","tricks","trick","last_trick","spades_broken","scores","bags","target_score"];
