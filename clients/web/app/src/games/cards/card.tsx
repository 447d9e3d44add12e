import type { VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Each suit's shape, in a box from -10 to 10. */
const SHAPES: Record<string, string> = {
  H: "M0 10C-3 5-10 1-10-4.500-10-11-2-12 0-5 2-12 10-11 10-4.500 10 1 3 5 0 10Z",
  D: "M0-11Q3.500-5 8.500 0 3.500 5 0 11-3.500 5-8.500 0-3.500-5 0-11Z",
  S: "M0-11C3-6 9.500-3 9.500 2.300 9.500 7.500 3 8.500 1 4.500 1.300 8 2.300 9.500 3.800 11H-3.800C-2.300 9.500-1.300 8-1 4.500-3 8.500-9.500 7.500-9.500 2.300-9.500-3-3-6 0-11Z",
  C: "M-2.600-2A4.900 4.900 0 1 1 2.600-2 4.900 4.900 0 1 1 1 4C1.300 8 2.300 9.500 3.800 11H-3.800C-2.300 9.500-1.300 8-1 4A4.900 4.900 0 1 1-2.600-2Z",
};
const SUITS: Record<string, [name: string, sign: string]> = {
  C: ["clubs", "♣"],
  D: ["diamonds", "♦"],
  S: ["spades", "♠"],
  H: ["hearts", "♥"],
};
const RANKS: Record<string, string> = { T: "10", J: "Jack", Q: "Queen", K: "King", A: "Ace" };

/** For each number, the heights of the pips in the two outer columns and in the middle one. */
const PIPS: Record<string, [outer: number[], middle: number[]]> = {
  2: [[], [-42, 42]],
  3: [[], [-42, 0, 42]],
  4: [[-42, 42], []],
  5: [[-42, 42], [0]],
  6: [[-42, 0, 42], []],
  7: [[-42, 0, 42], [-21]],
  8: [
    [-42, 0, 42],
    [-21, 21],
  ],
  9: [[-42, -14, 14, 42], [0]],
  T: [
    [-42, -14, 14, 42],
    [-28, 28],
  ],
};

const HEADWEAR: Record<string, string> = {
  K: "M-10-36-13-50-6-44 0-52 6-44 13-50 10-36Z",
  Q: "M-9-37-11-47Q-6-42-5-48Q-2-44 0-51Q2-44 5-48Q6-42 11-47L9-37Q0-40-9-37Z",
  J: "M-12-35Q-14-47 0-46 8-46 17-52 16-44 11-42L11-35Z",
};

function cardName([rank = "", suit = ""]: string): string {
  return `${RANKS[rank] ?? rank} of ${SUITS[suit]?.[0]}`;
}

export function cardSign([rank = "", suit = ""]: string): string {
  return `${rank === "T" ? "10" : rank}${SUITS[suit]?.[1]}\ufe0e`;
}

/** By suit, in the order of these letters, and low cards first. */
export function inHandOrder(cards: string[], suits: string): string[] {
  const weight = ([rank = "", suit = ""]: string): number =>
    suits.indexOf(suit) * 13 + "23456789TJQKA".indexOf(rank);
  return cards.toSorted((a, b) => weight(a) - weight(b));
}

function Pip({ suit, x, y, size }: { suit: string; x: number; y: number; size: number }): VNode {
  return <path d={SHAPES[suit]} transform={`translate(${x} ${y}) scale(${size} ${y > 0 ? -size : size})`} />;
}

/** The upper half of a court card's figure. */
function Figure({ rank, suit }: { rank: string; suit: string }): VNode {
  const hair = rank === "Q" ? "M-9-38Q-17-24-14-12H14Q17-24 9-38Z" : "M-10-37Q-14-26-11-21H11Q14-26 10-37Z";
  return (
    <g stroke="#2b2833" stroke-width="0.6" stroke-linejoin="round">
      <path d={hair} fill={rank === "K" ? "#d9d4cb" : rank === "Q" ? "#8a4b22" : "#d9a441"} />
      <path d="M-26 0Q-26-15-8-18H8Q26-15 26 0Z" />
      <path d="M-9-18-14 0H14L9-18Z" fill="#2f5d9e" />
      <path d="M-13-17-8-19 0-8 8-19 13-17 2 0H-2Z" fill="#e9bc4f" />
      <ellipse cy="-28" rx="8" ry="10.500" fill="#fbe3c6" />
      {rank === "K" && <path d="M-8-27Q-8-14 0-11 8-14 8-27 5-22 0-25-5-22-8-27Z" fill="#d9d4cb" />}
      <path
        d="M-5.500-32.500Q-3.500-33.500-2-32.500M2-32.500Q3.500-33.500 5.500-32.500M0-30-1-26H.6"
        fill="none"
      />
      <path d="M-3.600-30.300h.1M3.600-30.300h.1" stroke-width="1.700" stroke-linecap="round" />
      <path d="M-2.200-22.500Q0-20.500 2.200-22.500Z" fill="#c0262d" stroke="#c0262d" />
      <path d={HEADWEAR[rank]} fill={rank === "J" ? undefined : "#e9bc4f"} />
      <g stroke="none">
        <Pip suit={suit} x={-19.5} y={-44} size={0.5} />
      </g>
    </g>
  );
}

/** A card's face, centred on the origin, 100 wide and 140 high. */
function CardShape({ card: [rank = "", suit = ""] }: { card: string }): VNode {
  const [outer = [], middle = []] = PIPS[rank] ?? [];
  const court = rank in HEADWEAR;
  return (
    <g fill={"HD".includes(suit) ? "#c0262d" : "#1f2029"}>
      <rect x="-49.500" y="-69.500" width="99" height="139" rx="7" fill="#fffdf6" stroke="#b9b2a0" />
      {court && <rect x="-26" y="-54" width="52" height="108" rx="2" fill="#fbf3dc" stroke="#c9a24f" />}
      {[0, 180].map((turn) => (
        <g key={turn} transform={`rotate(${turn})`}>
          <text
            class="index"
            x="-37.500"
            y="-47"
            textLength={rank === "T" ? 20 : undefined}
            lengthAdjust="spacingAndGlyphs"
          >
            {rank === "T" ? "10" : rank}
          </text>
          <Pip suit={suit} x={-37.5} y={-33} size={0.78} />
          {court && <Figure rank={rank} suit={suit} />}
        </g>
      ))}
      {outer.flatMap((y) =>
        [-16, 16].map((x) => <Pip key={`${x} ${y}`} suit={suit} x={x} y={y} size={0.92} />),
      )}
      {middle.map((y) => (
        <Pip key={y} suit={suit} x={0} y={y} size={0.92} />
      ))}
      {rank === "A" && <Pip suit={suit} x={0} y={0} size={2.3} />}
    </g>
  );
}

export function Card({ card }: { card: string }): VNode {
  const face = useMemo(() => <CardShape card={card} />, [card]);
  return (
    <svg class="card" viewBox="-50 -70 100 140" role="img" aria-label={cardName(card)}>
      {face}
    </svg>
  );
}

/** Five cards in a fan, for a game's picture in the lobby. */
export function Fan({ cards }: { cards: string[] }): VNode {
  return (
    <svg viewBox="-150 -92 300 184" aria-hidden="true">
      {cards.map((card, place) => (
        <g key={card} class="fanned" transform={`rotate(${(place - 2) * 11} 0 190)`}>
          <CardShape card={card} />
        </g>
      ))}
    </svg>
  );
}
