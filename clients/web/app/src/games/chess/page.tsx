import "./chess.css";
import type { Cause, Event, Options, View } from "@croupier/client/games/chess";
import type { VNode } from "preact";
import type { GamePage } from "../../table/scene.ts";
import { Board, COLOURS } from "./board.tsx";
import { pgnOf } from "./pgn.ts";
import { Piece } from "./pieces.tsx";

const ENDINGS: Record<Cause, string> = {
  checkmate: "Checkmate.",
  stalemate: "Stalemate.",
  insufficient_material: "Neither side has enough left to give mate.",
  fifty_moves: "Fifty moves have passed with no capture or pawn move.",
  repetition: "The same position has stood three times.",
  agreement: "Drawn by agreement.",
};

export const chess: GamePage<View, Event, Options> = {
  title: "Chess",
  blurb: "Sixty-four squares and no luck at all. Play blitz on the clock, or a move a day.",
  help: "Tap a piece and then its square, or drag it there. To castle, move the king two squares. Checkmate wins. The game is drawn by stalemate, by agreement, when a position stands for the third time, after fifty moves with no capture or pawn move, or when nobody has enough left to give mate.",
  Art,
  Board,
  verbs: { offer_draw: "Offer a draw", accept_draw: "Accept draw", decline_draw: "Decline" },
  colours: [
    ["White", "#fffaf0"],
    ["Black", "#35302e"],
  ],
  clock: { bankSeconds: 600, incrementSeconds: 5 },
  steps: { move: ["from", "to"] },
  length: ({ position }) => (position ? "From a set position" : undefined),
  ask({ question }, { check }) {
    if (question?.name === "promotion") return "Choose what the pawn becomes";
    if (question?.name === "to") return "Choose where it goes";
    return check ? "Your move: you are in check" : "Your move";
  },
  pending({ view: { draw_offer: offerer }, seat }, name) {
    if (offerer === null) return undefined;
    return offerer === seat ? "You have offered a draw" : `${name(offerer)} offers a draw`;
  },
  tell({ type, data, slot }, name) {
    if (type === "draw_offered") return `${name(slot)} offers a draw`;
    if (type === "draw_declined") return `${name(slot)} declines the draw`;
    if (type === "game_ended") return ENDINGS[data.ending.cause];
    if (type !== "piece_moved") return undefined;
    // The FEN is that of the next move, whose number goes up after Black's.
    const number = Number(data.fen.split(" ").at(-1));
    return slot === 0 ? `${number}. ${data.san}` : `${number - 1}… ${data.san}`;
  },
  score: (_, slot) => COLOURS[slot] ?? "",
  ending: ({ ending }) => (ending ? ENDINGS[ending.cause] : undefined),
  download: { title: "Save as PGN", extension: "pgn", text: pgnOf },
};

function Art(): VNode {
  const rows = ["r   k ", " N q b", "K P   "].map((row) => [...row]);
  return (
    <svg viewBox="0 0 600 300" preserveAspectRatio="xMidYMid slice" aria-hidden="true">
      {[...rows.entries()].flatMap(([y, row]) =>
        [...row.entries()].map(([x, piece]) => (
          <g key={`${x} ${y}`} transform={`translate(${x * 100} ${y * 100})`}>
            <rect width="101" height="101" fill={(x + y) % 2 ? "#b58556" : "#f0dfba"} />
            {piece !== " " && <Piece piece={piece} />}
          </g>
        )),
      )}
    </svg>
  );
}
