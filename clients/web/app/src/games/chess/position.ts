import { slotOf } from "./pieces.tsx";

/** The piece on each occupied square. */
export type Position = Map<string, string>;

const FILES = "abcdefgh";
const VALUES: Record<string, number> = { p: 1, n: 3, b: 3, r: 5, q: 9 };

/** From a8 to h1: the order of FEN, and of the board as White sees it. */
export const SQUARES = [..."87654321"].flatMap((rank) => [...FILES].map((file) => file + rank));

/** Both from 0. */
export function fileAndRank([file = "", rank = ""]: string): [number, number] {
  return [FILES.indexOf(file), Number(rank) - 1];
}

export function positionOf(fen: string): Position {
  const [placement = ""] = fen.split(" ");
  const letters = placement.replaceAll("/", "").replace(/\d/g, (run) => " ".repeat(Number(run)));
  return new Map(
    SQUARES.map((square, at) => [square, letters.charAt(at)] as const).filter(([, it]) => it !== " "),
  );
}

/** Shows the player's move before the server has answered. The rest, such as a castling rook, follows. */
export function previewed(position: Position, from = "", to = ""): Position {
  const piece = position.get(from);
  if (!piece || !to) return position;
  const after = new Map(position).set(to, piece);
  after.delete(from);
  return after;
}

/** By how many pawns the slot is ahead in material. */
export function leadOf(position: Position, slot: number): number {
  const worth = (piece: string): number =>
    (VALUES[piece.toLowerCase()] ?? 0) * (slotOf(piece) === slot ? 1 : -1);
  return [...position.values()].reduce((sum, piece) => sum + worth(piece), 0);
}
