import { BotLevel, type Command, CommandBuilder, type NotifyUpdateResponse } from "@croupier/client";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { Log } from "../table/log.tsx";
import { viewOf } from "../table/model.ts";
import { PromptBar } from "../table/prompt-bar.tsx";
import { happening, type Scene } from "../table/scene.ts";
import { SideMoves } from "../table/side-moves.tsx";
import { listed } from "../words.ts";
import { bots, portOf, seatBot } from "./bench.ts";

const PLAYERS = [
  [0, "You"],
  [BotLevel.RANDOM, "Random bot"],
  [BotLevel.SIMPLE, "Simple bot"],
  [BotLevel.STRONG, "Strong bot"],
] as const;

export function PlayerChoice({ slot }: { slot: number }): VNode {
  return (
    <label class="field">
      <span>{`Slot ${slot}`}</span>
      <select
        value={bots.value[slot] ?? 0}
        onChange={({ currentTarget }) => seatBot(slot, +currentTarget.value)}
      >
        {PLAYERS.map(([level, title]) => (
          <option key={level} value={level}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

/** The table as one slot sees it, or with no `seat` a spectator, on the game's own page. */
export function SeatPanel({ seen, seat }: { seen: NotifyUpdateResponse; seat?: number }): VNode | null {
  const { gameInfo: info, gameState: state, gameDecision: decision, gameEvents } = seen;
  const [command, setCommand] = useState<Command>();
  const [sideCommand, setSideCommand] = useState<Command>();
  const builder = useMemo(() => new CommandBuilder(portOf(seat ?? 0), 1n, setCommand, setSideCommand), []);
  const freshFrom = useMemo(() => gameEvents.length, []);
  const events = useMemo(() => gameEvents.map((event, at) => happening(event, at >= freshFrom)), [seen]);
  const page = info && pageOf(info);
  useLayoutEffect(() => void builder.offer(decision, page?.usualVerb, page), [seen]);
  if (!info || !state || !page) return null;

  const { stageId: stage, currentSlots, takeback } = state;
  const view = viewOf(state);
  const scene: Scene = {
    info,
    stage,
    view,
    events,
    seat,
    currentSlots,
    takeback,
    command,
    sideCommand,
    builder,
  };
  const places = `Places: ${info.slots.map(({ place }) => place).join(", ")}`;
  const waiting =
    currentSlots.length > 0 ? `Waiting for slot ${listed(currentSlots.map(String))}` : "A pause";
  const title = seat === undefined ? "Spectator" : `Slot ${seat}`;
  return (
    <section class="seat-panel" aria-label={title}>
      <h2 class="label">{title}</h2>
      <div class={command ? "stage my-turn" : "stage"}>
        <div class="surface felt" data-stage={stage}>
          <page.Board scene={scene} />
        </div>
        {command ? (
          <PromptBar scene={scene} command={command} builder={builder} decision={decision} />
        ) : (
          <div class="bar quiet">{stage === "finished" ? `The game is over. ${places}` : waiting}</div>
        )}
        {stage !== "finished" && <SideMoves scene={scene} decision={decision} />}
      </div>
      <details>
        <summary>Its events and view</summary>
        <Log scene={scene} />
        <pre>{JSON.stringify(view, null, 2)}</pre>
      </details>
    </section>
  );
}
