import type { VNode } from "preact";

const ball = (x: number, y: number, radius: number): string =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0-${2 * radius} 0Z`;

const BASE = "M23 89h54v-5q0-6-7-7H30q-7 1-7 7Z";
const BAND = "M31 66h38l-1 5 2 6H30l2-6Z";

/** In a box of 100: each piece's name, its filled parts from back to front, and the lines drawn on them. */
const PIECES: Record<string, [name: string, parts: string[], lines: string]> = {
  p: [
    "pawn",
    ["M43 52h14q0 16 11 25H32q11-9 11-25Z", ball(50, 35, 12), "M38 46h24q4 3 0 7H38q-4-4 0-7Z"],
    "",
  ],
  r: [
    "rook",
    ["M36 40h28l3 29H33Z", "M33 69h34l4 8H29Z", "M27 17h11v8h7v-8h10v8h7v-8h11v16l-8 8H35l-8-8Z"],
    "M37 40h26M35 69h30",
  ],
  n: [
    "knight",
    [
      "M30 77c0-13 12-19 17-30-5 3-9 3-13 6l-6 6q-5 2-9-2-4-4-1-9l13-20q2-4 6-6l1-11 9 8h5C72 22 79 48 72 77Z",
    ],
    "M55 27c10 7 13 24 10 43M38 32l-2 3M24 51h.1",
  ],
  b: [
    "bishop",
    [
      "M42 63h16q1 8 10 14H32q9-6 10-14Z",
      "M50 18C38 27 31 36 32 45q1 8 8 12h20q7-4 8-12C69 36 62 27 50 18Z",
      "M36 57h28q4 3 0 7H36q-4-4 0-7Z",
      ball(50, 14, 5),
    ],
    "M57 31 49 44M40 57h20",
  ],
  q: [
    "queen",
    [
      "M31 66 17 29l17 19-1-28 11 25 6-30 6 30 11-25-1 28 17-19-14 37Z",
      BAND,
      ball(16, 28, 4.5) + ball(33, 19, 4.5) + ball(50, 14, 4.5) + ball(67, 19, 4.5) + ball(84, 28, 4.5),
    ],
    "M34 66h32",
  ],
  k: [
    "king",
    [
      "M47 6h6v6h6v6h-6v10h-6V18h-6v-6h6Z",
      "M50 26c-11 0-10 12 0 26 10-14 11-26 0-26Z",
      "M32 66C22 57 13 49 17 40s22-11 33 8c11-19 29-17 33-8s-5 17-15 26Z",
      BAND,
    ],
    "M50 49v17M34 66h32",
  ],
};

/** A piece is its letter in FEN: capitals are White's. */
export const slotOf = (piece: string): number => (piece < "a" ? 0 : 1);

export function pieceName(piece: string): string {
  return `${slotOf(piece) === 0 ? "white" : "black"} ${PIECES[piece.toLowerCase()]?.[0]}`;
}

export function Piece({ piece }: { piece: string }): VNode {
  const [, parts = [], lines] = PIECES[piece.toLowerCase()] ?? [];
  const [fill, ink] = slotOf(piece) === 0 ? ["#fffaf0", "#2b2622"] : ["#35302e", "#d8cfc0"];
  return (
    <svg width="100" height="100" viewBox="0 0 100 100" aria-hidden="true">
      <g fill={fill} stroke="#1c1816" stroke-width="3" stroke-linejoin="round" stroke-linecap="round">
        {[...parts, BASE].map((part) => (
          <path key={part} d={part} />
        ))}
        <path d={`M33 77h34${lines}`} fill="none" stroke={ink} stroke-width="2.500" />
      </g>
    </svg>
  );
}
