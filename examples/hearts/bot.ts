// What the bots know of Hearts: rules of thumb, and how to guess the hidden hands.
import type { Random, Slot } from "@croupier/rules";
import { bestOf, type Card, DECK, pointsOf, QUEEN, rankOf, SUITS, sorted, sum } from "./cards.ts";
import { giverTo, passOffset, type State, type View } from "./view.ts";

const isHighSpade = (card: Card): boolean => card === "KS" || card === "AS";
const guardsOf = (card: Card, hand: Card[]): number =>
  hand.filter((other) => other[1] === card[1] && rankOf(other) < rankOf(card)).length;
const SUIT_CARDS = Object.fromEntries(
  [...SUITS].map((suit) => [suit, DECK.filter((card) => card[1] === suit)]),
);

/** How safe a hand is: low cards guard high ones, and short suits give discards. */
export function rateKept(hand: Card[]): number {
  // Rounding as Rust's `f32` does makes both bots choose alike between hands that are nearly equal.
  const round = Math.fround;
  const unguarded = round([1, 1, 0.9, 0.6, 0.25, 0.1][Math.min(guardsOf(QUEEN, hand), 5)]);
  function danger(card: Card): number {
    if (card === QUEEN) return 30 * unguarded;
    if (card[1] === "S") return isHighSpade(card) ? 20 * unguarded : -2;
    const exposure = Math.max(rankOf(card) - 2 * guardsOf(card, hand), 0);
    return card[1] === "H" ? round(1.2) * exposure : exposure + 2;
  }
  return -hand.reduce((total, card) => round(total + round(danger(card))), 0);
}

/** Lead low, duck as high as possible, and shed danger when void. */
export function rateCard({ hand, trick, last_trick, _played }: View, card: Card): number {
  const isUnseen = (other: Card): boolean => !_played.includes(other) && !hand.includes(other);
  const [rank, suit] = [rankOf(card), card[1]];
  const unseen = SUIT_CARDS[suit].filter(isUnseen);
  const below = guardsOf(card, unseen);
  const above = unseen.length - below;
  const drawsQueen = isHighSpade(card) && isUnseen(QUEEN);
  if (trick.cards.length === 0) {
    if (card === QUEEN && (below > 0 || above === 0)) return -100;
    if (drawsQueen) return -50;
    if (unseen.length === 0) return -30;
    if (suit === "S" && hand.includes(QUEEN)) return -12;
    if (suit === "S" && isUnseen(QUEEN) && !hand.some(isHighSpade)) return 1;
    return (-20 * below) / unseen.length - 0.5 * hand.filter((held) => held[1] === suit).length;
  }
  const best = bestOf(trick);
  if (suit !== best[1]) {
    if (card === QUEEN) return 100;
    return drawsQueen ? 50 + rank : below - 1.5 * guardsOf(card, hand) + 0.1 * rank + Number(suit === "H");
  }
  const [isLast, ducks] = [trick.cards.length === 3, rank < rankOf(best)];
  if (card === QUEEN) return ducks ? 100 : -100;
  if (!last_trick || (isLast && sum(trick.cards.map(pointsOf)) === 0)) return rank;
  if (ducks) return 20 + rank;
  if (drawsQueen && !isLast) return -50;
  const isEarly = !isUnseen(QUEEN) && 52 - _played.length / 2 - hand.length > 27;
  return isLast || above === 0 || isEarly ? rank - 13 : -rank;
}

/** Deals the unseen cards to the others, minding the cards passed and the suits that they have run out of. */
export function sample(view: View, slot: Slot, random: Random): State {
  const { hand_number: number, _played: played, _voids: voids } = view;
  const [hands, passed]: Card[][][] = [0, 1].map(() => [[], [], [], []]);
  hands[(slot + passOffset(number)) % 4] = view.passed.filter((card) => !played.includes(card));
  hands[slot] = view.hand;
  passed[slot] = view.passed;
  passed[giverTo(slot, number)] = view.received;

  const known = played + view.hand.join("") + view.passed.join("");
  const unseen = DECK.filter((card) => !known.includes(card));
  const room = view.hand_sizes.map((size, holder) => size - hands[holder].length);
  const left = [...SUITS].map((suit) => unseen.filter((card) => card[1] === suit).length);
  const lacks = voids.map((suits) => sum([...suits].map((suit) => 1 << SUITS.indexOf(suit))));
  for (const card of random.shuffle(unseen)) {
    left[SUITS.indexOf(card[1])] -= 1;
    const odds = room.map((places, holder) => (voids[holder].includes(card[1]) ? 0 : places));
    for (;;) {
      let [lot, holder] = [random.int(0, sum(odds) - 1), 0];
      while (lot >= odds[holder]) lot -= odds[holder++];
      room[holder] -= 1;
      if (canBeDealt(left, room, lacks)) {
        hands[holder].push(card);
        break;
      }
      room[holder] += 1;
      odds[holder] = 0;
    }
  }
  const { target_score: target, _maxHands: maxHands, _queenBreaks: queenBreaks, last_trick: last } = view;
  const { scores, points, trick } = view;
  const shown = { target, maxHands, queenBreaks, number, scores, points, played, voids, trick, last };
  return { ...shown, hands: hands.map(sorted), passed };
}

/** Whether each set of suits (a bit for each) fits into the hands that may hold any of them: Hall's theorem. */
function canBeDealt(left: number[], room: number[], lacks: number[]): boolean {
  const lacked = lacks[0] | lacks[1] | lacks[2] | lacks[3];
  for (let suits = lacked; suits > 0; suits = (suits - 1) & lacked) {
    let spare = 0;
    for (let at = 0; at < 4; at++) {
      spare += (suits & ~lacks[at] ? room[at] : 0) - (suits & (1 << at) ? left[at] : 0);
    }
    if (spare < 0) return false;
  }
  return true;
}
