import { TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { Gains } from "../lobby/table-row.tsx";
import { croupier } from "../server.ts";
import { PlayerLink } from "../ui/avatar.tsx";
import { useLoad } from "../ui/loading.tsx";
import { capitalize, isolated, nameAt, ordinal } from "../words.ts";
import type { Happening, Scene } from "./scene.ts";
import { namesOf, TeamBadge } from "./teams.tsx";

function headline({ info, seat }: Scene): string {
  if (info.status === TableStatus.ABORTED) return "The game was called off";
  const winners = info.slots.filter(({ place }) => place === 1);
  const place = info.slots.find(({ slotIndex }) => slotIndex === seat)?.place;
  if (winners.length === info.slots.length) return "A draw";
  const team = winners[0]?.team;
  if (team !== undefined && winners.length > 1 && winners.every((winner) => winner.team === team)) {
    return place === 1 ? "Your team wins!" : `${namesOf(winners)} win`;
  }
  if (place === 1) return winners.length === 1 ? "You win!" : "You share first place";
  if (place && info.slotCount > 2) return `You came ${ordinal(place)}`;
  return winners.length === 1 ? `${winners[0]?.playerName} wins` : "A shared win";
}

/** Why the game ended as it did, where the places alone do not tell. */
function reasonOf({ info, view, events }: Scene): string | undefined {
  const aborted = events.findLast(({ type }) => type === "table_aborted");
  if (aborted) return String(aborted.data.reason);
  // A timeout that no move follows has drawn the game.
  const end = events.findLastIndex(({ type }) => type === "table_finished");
  const last = events.slice(0, end).findLast(({ type }) => type !== "stage_changed");
  const flag = last?.type === "player_timed_out" ? last : events.findLast(isFlagFall);
  const ending = view === undefined ? undefined : pageOf(info).ending?.(view);
  return ending ?? (flag && `${isolated(nameAt(info, flag.slot))} ran out of time.`);
}

function isFlagFall({ type, data }: Happening): boolean {
  return type === "player_resigned" && data.reason === "timeout";
}

export function Result({ scene, invite }: { scene: Scene; invite: string }): VNode | null {
  const [dismissed, dismiss] = useState(false);
  const { tableId, rated } = scene.info;
  // A stream does not carry the changes of rating, which are worked out after the end.
  const settled = useLoad(
    async () =>
      rated ? croupier.tables.getTable({ tableId, spectate: true, inviteCode: invite }) : undefined,
    [],
  );
  if (dismissed) return null;
  const { seat, view, events } = scene;
  const info = settled.value?.gameInfo ?? scene.info;
  const ranked = info.slots.filter(({ place }) => place).toSorted((a, b) => (a.place ?? 0) - (b.place ?? 0));
  const page = pageOf(info);
  const reason = reasonOf(scene);
  const isOutOfTime = (slot: number): boolean =>
    events.some((event) => event.slot === slot && isFlagFall(event));
  return (
    <div class={events.at(-1)?.fresh ? "result fresh" : "result"}>
      <section class="panel" aria-label="Result">
        <h2 aria-live="assertive">{headline(scene)}</h2>
        {reason !== undefined && <p>{capitalize(reason)}</p>}
        <ol class="rows">
          {ranked.map((slot) => (
            <li key={slot.slotIndex} class={slot.slotIndex === seat ? "mine" : undefined}>
              <span class={`place place-${slot.place}`}>{slot.place}</span>
              <TeamBadge team={slot.team} />
              <div class="grow">
                <strong>
                  <PlayerLink player={slot} />
                </strong>
                <Gains info={info} slot={slot} />
              </div>
              <span>
                {slot.resigned && !isOutOfTime(slot.slotIndex)
                  ? "resigned"
                  : page.score?.(view, slot.slotIndex)}
              </span>
            </li>
          ))}
        </ol>
        {view !== undefined && (
          <button type="button" class="button plain small" onClick={() => dismiss(true)}>
            Show the table
          </button>
        )}
      </section>
    </div>
  );
}
