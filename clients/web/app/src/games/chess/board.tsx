import type { Event, View } from "@croupier/client/games/chess";
import type { VNode } from "preact";
import { keysOf, placeProps } from "../../table/places.ts";
import { latest, type Scene } from "../../table/scene.ts";
import { Seat } from "../../table/seat.tsx";
import { Piece, pieceName, slotOf } from "./pieces.tsx";
import { fileAndRank, leadOf, positionOf, previewed, SQUARES } from "./position.ts";

type Props = { scene: Scene<View, Event> };

export const COLOURS = ["White", "Black"];

export function Board({ scene }: Props): VNode {
  const { view, seat = 0, command } = scene;
  const [, from, to] = keysOf(command);
  const position = previewed(positionOf(view.fen), from, to);
  const plate = (slot: number, side: string): VNode => (
    <Seat scene={scene} slot={slot} class={side}>
      {COLOURS[slot]} {leadOf(position, slot) > 0 && <b>+{leadOf(position, slot)}</b>}
    </Seat>
  );
  return (
    <div class="chess">
      {plate(1 - seat, "far")}
      <div class="squares">
        {(seat === 0 ? SQUARES : SQUARES.toReversed()).map((square) => (
          <Square key={square} scene={scene} square={square} piece={position.get(square)} />
        ))}
        {command?.question?.name === "promotion" && <Promotion scene={scene} />}
      </div>
      {plate(seat, "near")}
    </div>
  );
}

function Square({ scene, square, piece }: Props & { square: string; piece: string | undefined }): VNode {
  const { view, seat, command } = scene;
  const [file, rank] = fileAndRank(square);
  const asked = command?.question?.name === "promotion" ? undefined : command?.question;
  const isOffered = asked?.options.includes(square);
  const isOwn = piece !== undefined && slotOf(piece) === seat;
  const isChecked = view.check && piece === "Kk"[view.turn];
  const marks = {
    dark: (file + rank) % 2 === 0,
    own: isOwn,
    moved: view.last_move?.includes(square),
    checked: isChecked,
    [piece ? "capture" : "target"]: isOffered && asked?.name === "to" && !command?.sent,
  };
  const edge = seat === 1 ? 7 : 0;
  const carried = (): HTMLElement | null => document.querySelector(`[data-place="${square}"] .piece`);
  return (
    <button
      type="button"
      class={["square", ...Object.keys(marks).filter((mark) => marks[mark])].join(" ")}
      aria-label={[square, piece && pieceName(piece), isChecked && "in check"].filter(Boolean).join(", ")}
      disabled={!asked}
      tabIndex={isOffered ? 0 : -1}
      data-file={rank === edge ? square[0] : undefined}
      data-rank={file === edge ? square[1] : undefined}
      {...(asked && placeProps(scene, square, isOwn ? carried : undefined))}
    >
      {piece && (
        <span key={piece} class="piece" style={slide(scene, square)}>
          <Piece piece={piece} />
        </span>
      )}
    </button>
  );
}

/** How far a piece that the rival has just moved has come, in squares across and down the screen. */
function slide({ view, seat, events }: Props["scene"], square: string): Record<string, string> | undefined {
  if (view.last_move?.[1] !== square) return undefined;
  const move = latest(events, "piece_moved");
  if (!move?.fresh || move.slot === seat || move.data.fen !== view.fen) return undefined;
  const [[fromFile, fromRank], [file, rank]] = [fileAndRank(move.data.from), fileAndRank(square)];
  const way = seat === 1 ? -1 : 1;
  return { "--across": `${way * (file - fromFile)}`, "--down": `${way * (fromRank - rank)}` };
}

function Promotion({ scene: { seat, command, builder } }: Props): VNode {
  return (
    <div class="promotion">
      {command?.question?.options.map((key) => {
        const piece = seat === 0 ? key.toUpperCase() : key;
        return (
          <button
            key={key}
            type="button"
            aria-label={`Promote to a ${pieceName(piece)}`}
            data-choice={key}
            onClick={() => builder?.choose(key)}
          >
            <Piece piece={piece} />
          </button>
        );
      })}
    </div>
  );
}
