import type { Slot, TableInfo } from "@croupier/client";
import type { VNode } from "preact";
import { isolated, listed } from "../words.ts";

/** "Team A" for team 0. Letters keep teams apart from seats and places, which have numbers. */
export const teamName = (team: number): string => `Team ${letterOf(team)}`;

const letterOf = (team: number): string => (team < 26 ? String.fromCharCode(65 + team) : `${team + 1}`);

/** The seated players by team. It is empty in a game with no teams. */
export function teamsAt({ slots }: TableInfo): Slot[][] {
  const count = Math.max(0, ...slots.map(({ team = -1 }) => team + 1));
  return Array.from({ length: count }, (_, team) => slots.filter((slot) => slot.team === team));
}

export function teammatesOf({ slots }: TableInfo, seat: number | undefined): Slot[] {
  const team = slots.find(({ slotIndex }) => slotIndex === seat)?.team;
  return slots.filter((slot) => team !== undefined && slot.team === team && slot.slotIndex !== seat);
}

export function namesOf(players: Slot[]): string {
  return listed(players.map(({ playerName }) => isolated(playerName)));
}

export function TeamBadge({ team }: { team: number | undefined }): VNode | null {
  if (team === undefined) return null;
  return (
    <span
      class={`team team-${team % 4}`}
      role="img"
      aria-label={teamName(team)}
      data-letter={letterOf(team)}
    />
  );
}
