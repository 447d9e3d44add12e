import { OnTimeout, type Slot, type TableInfo } from "@croupier/client";
import type { ComponentChildren, VNode } from "preact";
import { isOver } from "../status.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Clock } from "./clock.tsx";
import type { Scene } from "./scene.ts";
import { TeamBadge } from "./teams.tsx";

interface SeatProps {
  scene: Pick<Scene, "info" | "seat" | "currentSlots" | "deadline" | "banks" | "speaker">;
  slot: number;
  class?: string;
  /** The game's figures for this player. */
  children?: ComponentChildren;
}

function noteOn(
  { playerId, resigned, sleep, present }: Slot,
  { onTimeout }: TableInfo,
  showPresence: boolean,
): string | undefined {
  if (resigned) return "resigned";
  if (sleep && playerId !== undefined) return onTimeout === OnTimeout.FORFEIT ? "away" : "AI playing";
  return showPresence && playerId !== undefined && !present ? "offline" : undefined;
}

/** A player's plate: who they are, their team, their clock, and whether they are speaking. */
export function Seat({ scene, slot, class: kind = "", children }: SeatProps): VNode | null {
  const { info, seat, currentSlots, speaker } = scene;
  const player = info.slots.find(({ slotIndex }) => slotIndex === slot);
  if (!player) return null;
  const current = currentSlots.includes(slot);
  const note = isOver(info) ? undefined : noteOn(player, info, slot !== seat);
  return (
    <div class={`seat ${kind} ${current ? "current" : ""}`} aria-current={current}>
      <Avatar player={player} />
      <TeamBadge team={player.team} />
      <div class="grow">
        <bdi class="name">{player.playerName}</bdi>
        <small>{children}</small>
      </div>
      {note && <span class="note">{note}</span>}
      <Clock scene={scene} player={player} />
      {speaker === slot && <span class="speaking" />}
    </div>
  );
}
