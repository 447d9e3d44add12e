import type { NotifyUpdateResponse, Slot, TableInfo } from "@croupier/client";
import { computed, effect, signal } from "@preact/signals";
import { pageOf } from "./games/catalog.ts";
import { croupier } from "./server.ts";
import { me, myId, recheckMe } from "./session.ts";
import { isOver } from "./status.ts";

export { isOver };

export interface MyTable {
  info: TableInfo;
  currentSlots: number[];
  myTurn: boolean;
  /** The player has been eliminated. */
  isOut: boolean;
}

/** The unfinished tables at which the player sits, kept current by the page's one stream. */
export const myTables = signal<ReadonlyMap<bigint, MyTable>>(new Map());
export const awaitingMe = computed(() => [...myTables.value.values()].filter(({ myTurn }) => myTurn));

/** The latest rematch that somebody has asked for, at a table where the player sat. */
export const latestRematchId = signal<bigint | undefined>(undefined);

export function mySlot(info: TableInfo): Slot | undefined {
  return info.slots.find(({ playerId }) => playerId !== undefined && playerId === myId.value);
}

export function seatOf(info: TableInfo): number | undefined {
  return mySlot(info)?.slotIndex;
}

function update({ tableId, gameInfo, gameState, gameDecision, error }: NotifyUpdateResponse): void {
  const tables = new Map(myTables.peek());
  const before = tables.get(tableId);
  const info = gameInfo ?? before?.info;
  const seat = info && seatOf(info);
  if (error || !info || isOver(info) || seat === undefined) tables.delete(tableId);
  else {
    const currentSlots = gameState?.currentSlots ?? before?.currentSlots ?? [];
    const myTurn = gameDecision ? gameDecision.decisionId > 0n : (before?.myTurn ?? false);
    const viewJson = gameState?.viewJson;
    const isOut = viewJson ? pageOf(info).isOut?.(JSON.parse(viewJson), seat) : before?.isOut;
    tables.set(tableId, { info, currentSlots, myTurn, isOut: isOut ?? false });
  }
  // Chips move as a player comes and goes. Achievements come at the end, or in a pause between hands.
  const hasComeOrGone = before ? !tables.has(tableId) : tables.has(tableId) && Boolean(info?.stake);
  const hasPaused = before?.currentSlots.length && gameState?.currentSlots.length === 0;
  if (hasComeOrGone || hasPaused) recheckMe();
  if (seat !== undefined && info?.rematchTableId) latestRematchId.value = info.rematchTableId;
  myTables.value = tables;
}

effect(() => {
  myTables.value = new Map();
  if (myId.value === undefined) return;
  return croupier.feed.followMine(
    {
      update,
      refused: ({ reason }) => {
        if (reason !== "ERROR_AUTHORIZATION") return;
        me.value = undefined;
        recheckMe();
      },
    },
    { stayForChat: true },
  );
});
