import type { TableInfo } from "@croupier/client";
import { seatOf } from "../my-tables.ts";
import { croupier } from "../server.ts";
import { viewOf } from "./model.ts";
import { stopsOf } from "./playback.tsx";
import { type Happening, happening, type Scene } from "./scene.ts";

export interface Recording {
  source: { tableId: bigint; inviteCode: string; spectate: true };
  info: TableInfo;
  events: Happening[];
  stops: bigint[];
}

export async function record(tableId: bigint, inviteCode: string): Promise<Recording> {
  const source = { tableId, inviteCode, spectate: true } as const;
  const { gameInfo: info } = await croupier.tables.getTable(source);
  let page = await croupier.tables.getEvents(source);
  const all = page.gameEvents;
  while (page.more) {
    page = await croupier.tables.getEvents({ ...source, fromIndex: page.nextIndex });
    all.push(...page.gameEvents);
  }
  const stops = stopsOf(all);
  if (!info || stops.length === 0) throw new Error("this game has not begun, so there is nothing to replay");
  return { source, info, events: all.map((event) => happening(event, true)), stops };
}

export async function sceneAt({ source, info, events, stops }: Recording, step: number): Promise<Scene> {
  const atIndex = stops[step] ?? 0n;
  const { gameState: state } = await croupier.tables.getTable({ ...source, atIndex });
  if (!state) throw new Error("the server sent no position");
  const { stageId: stage, currentSlots } = state;
  const past = events.slice(0, Number(atIndex) + 1);
  return { info, stage, currentSlots, view: viewOf(state), events: past, seat: seatOf(info) };
}
