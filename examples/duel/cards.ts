export interface Face {
  title: string;
  cost: number;
  /** A creature stays, and can strike with this power in each later turn. */
  power?: number;
  /** A spell is used up. The rival may ward it off. */
  damage?: number;
  healing?: number;
}

export const CARDS = {
  squire: { title: "Squire", cost: 1, power: 1 },
  knight: { title: "Knight", cost: 2, power: 2 },
  ogre: { title: "Ogre", cost: 4, power: 4 },
  spark: { title: "Spark", cost: 1, damage: 2 },
  fireball: { title: "Fireball", cost: 3, damage: 5 },
  mend: { title: "Mend", cost: 1, healing: 3 },
  ward: { title: "Ward", cost: 0 },
} satisfies Record<string, Face>;

export type Card = keyof typeof CARDS;

export const ALL_CARDS = Object.keys(CARDS) as Card[];
export const faceOf = (card: Card): Face => CARDS[card];

export const DECK_SIZE = 14;
const MAX_COPIES = 3;

/** What is wrong with a deck that a player has brought, if anything. */
export function checkDeck(deck: unknown): string | undefined {
  if (!Array.isArray(deck) || deck.length !== DECK_SIZE) return `a deck is a list of ${DECK_SIZE} cards`;
  if (!deck.every((card) => ALL_CARDS.includes(card))) return `the cards are ${ALL_CARDS.join(", ")}`;
  const tooMany = ALL_CARDS.find((card) => deck.filter((it) => it === card).length > MAX_COPIES);
  return tooMany && `a deck may hold ${MAX_COPIES} of ${tooMany} at most`;
}
