// @generated from the schemas that ListGames gives for "dice".

export type Event =
  | {
      type: "board_dealt";
      data: {
        /**
         * @minItems 30
         * @maxItems 30
         */
        dice: number[];
        first: number;
        /**
         * @minItems 30
         * @maxItems 30
         */
        owners: number[];
      };
    }
  | {
      type: "attacked";
      data: Battle;
    }
  | {
      type: "eliminated";
      data: {};
    }
  | {
      type: "turn_ended";
      data: {
        added: number[];
        stock: number;
      };
    };

export interface Types {
  options: Options;
  view: View;
  event: Event;
}
export interface Options {
  /**
   * After this many turns each, the survivors are ranked by their territories.
   */
  max_rounds?: number;
}
export interface View {
  /**
   * The dice on each territory.
   *
   * @minItems 30
   * @maxItems 30
   */
  dice: number[];
  /**
   * The latest attack of this turn.
   */
  last_battle: Battle | null;
  map: Map;
  max_rounds: number;
  /**
   * The slot that holds each territory.
   *
   * @minItems 30
   * @maxItems 30
   */
  owners: number[];
  /**
   * By slot.
   */
  players: Player[];
  /**
   * From 1.
   */
  round: number;
  turn: number;
}
export interface Battle {
  /**
   * The attacker's dice.
   */
  attack: number[];
  attacker: number;
  defender: number;
  defense: number[];
  from: number;
  to: number;
  won: boolean;
}
export interface Map {
  height: number;
  /**
   * A territory's key is its index here.
   */
  territories: Territory[];
  width: number;
}
export interface Territory {
  /**
   * Where to draw its dice.
   *
   * @minItems 2
   * @maxItems 2
   */
  center: number[];
  neighbors: number[];
  /**
   * A polygon, as x, y, x, y and so on; y grows downwards.
   */
  outline: number[];
}
export interface Player {
  /**
   * On the map.
   */
  dice: number;
  /**
   * The dice that ending the turn would bring.
   */
  largest_group: number;
  /**
   * Dice that wait for room.
   */
  stock: number;
  /**
   * 0 once eliminated.
   */
  territories: number;
}

/** The fields that every view has. */
export const VIEW_FIELDS = ["map","owners","dice","players","turn","round","max_rounds","last_battle"];
