import { OnTimeout, type TableInfo } from "@croupier/client";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { capitalize, isolated, nameAt, plural } from "../words.ts";
import type { Happening, Scene } from "./scene.ts";

/** The log draws all chat, but of other events only the latest, until the reader asks for more. */
const PAGE = 150;

const SEAT_NEWS: Record<string, string> = {
  player_joined: "sat down",
  player_left: "left",
  player_slept: "is away: the AI plays on",
  player_woke: "is back",
  player_timed_out: "ran out of time",
  takeback_asked: "asks to take a move back",
  takeback_accepted: "allows the takeback",
  takeback_declined: "calls off the takeback",
};

/** By the reason that the event gives. */
const RESIGNATIONS: Record<string, string> = { timeout: "ran out of time", team: "is out with their team" };

export function spoken(name: string, text: string, isToTeam = false): VNode {
  return (
    <span class="said">
      <b dir="auto">{name}</b> {isToTeam && <small>to the team </small>}
      <bdi>{text}</bdi>
    </span>
  );
}

function lineOf(
  event: Happening,
  info: TableInfo,
  nameOf: (slot: number | undefined) => string,
): ComponentChildren {
  const name = (slot: number | undefined): string => isolated(nameOf(slot));
  const { type, slot, data } = event;
  if (type === "said") {
    // The chat of another team comes with no text.
    const speaker = slot === undefined ? "Tutor" : nameOf(slot);
    return data.text ? spoken(speaker, String(data.text), data.audience === "team") : undefined;
  }
  if (type === "stage_changed" || (type === "player_slept" && data.reason === "resigned")) return undefined;
  if (type === "player_slept" && info.onTimeout === OnTimeout.FORFEIT) return `${name(slot)} is away`;
  if (type in SEAT_NEWS) return `${name(slot)} ${SEAT_NEWS[type]}`;
  if (type === "player_resigned") return `${name(slot)} ${RESIGNATIONS[String(data.reason)] ?? "resigned"}`;
  if (type === "moves_undone") return `${name(slot)} took back ${plural(Number(data.count), "move")}`;
  if (type === "moved") {
    // Unless the game announces it, a move shows its keys to the mover alone.
    return Array.isArray(data.move) ? `${name(slot)}: ${data.move.join(" ")}` : `${name(slot)} moved`;
  }
  if (type === "table_finished") return "The game is over";
  if (type === "table_aborted") return capitalize(String(data.reason));
  return pageOf(info).tell(event, name);
}

/** Each line names whoever had the seat at its time. */
function linesOf({ info, events }: Scene, from: number): VNode[] {
  const names = new Map<number | undefined, string>();
  const nameOf = (slot: number | undefined): string => names.get(slot) ?? nameAt(info, slot);
  return events.flatMap((event, at) => {
    if (event.type === "player_joined") names.set(event.slot, String(event.data.player_name));
    const line = (at >= from || event.type === "said") && lineOf(event, info, nameOf);
    return line ? [<p key={event.index}>{line}</p>] : [];
  });
}

export function Log({ scene }: { scene: Scene }): VNode {
  const list = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [wanted, setWanted] = useState(Number.POSITIVE_INFINITY);
  // The start stands still while the reader has scrolled back.
  const start = useRef(0);
  if (atEnd.current) start.current = scene.events.length - PAGE;
  const from = Math.min(start.current, wanted);
  const lines = useMemo(() => linesOf(scene, from), [scene.events, from]);
  useLayoutEffect(() => {
    if (atEnd.current) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [scene.events]);
  function onScroll(): void {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    atEnd.current = scrollHeight - scrollTop - clientHeight < 40;
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="log" role="log" aria-label="Events and chat" tabIndex={0} ref={list} onScroll={onScroll}>
      {from > 0 && (
        <button type="button" class="button small" onClick={() => setWanted(0)}>
          Show earlier moves
        </button>
      )}
      {lines}
    </div>
  );
}
