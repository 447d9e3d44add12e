import { type GameDecision, TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { openTable, rematch } from "../lobby/seating.ts";
import { isOver, mySlot } from "../my-tables.ts";
import { tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { Action } from "../ui/action.tsx";
import { absenceAt, listed, nameAt } from "../words.ts";
import { isDone } from "./actions.tsx";
import { PromptBar } from "./prompt-bar.tsx";
import type { Scene } from "./scene.ts";

interface BarProps {
  scene: Scene;
  decision?: GameDecision;
  invite: string;
}

/** What the viewer can do now, or whom they wait for. */
export function StatusBar({ scene, decision, invite }: BarProps): VNode | null {
  const { info, seat, command, builder, currentSlots } = scene;
  if (info.status === TableStatus.WAITING) return null;
  if (isOver(info)) return <GameOver scene={scene} invite={invite} />;
  if (isDone(scene, seat)) return <OutOfTheGame scene={scene} />;
  if (command && builder)
    return <PromptBar scene={scene} command={command} builder={builder} decision={decision} />;
  if (mySlot(info)?.sleep) {
    return (
      <div class="bar asleep" role="status">
        <strong>{absenceAt(info)}</strong>
        <Action class="primary" run={() => croupier.tables.wakeUp({ tableId: info.tableId })}>
          Take over
        </Action>
      </div>
    );
  }
  const awaited = currentSlots.filter((slot) => slot !== seat).map((slot) => nameAt(info, slot));
  return (
    <div class="bar quiet">
      {seat === undefined && <span class="tag">Watching</span>}
      <span>{awaited.length > 0 ? `Waiting for ${listed(awaited)}` : "One moment…"}</span>
      {decision?.hint && (
        <p class="hint" role="note">
          {decision.hint}
        </p>
      )}
    </div>
  );
}

function OutOfTheGame({ scene: { info, seat } }: { scene: Scene }): VNode {
  const { game, tableName, slotCount, optionsJson, turnTime, clock, onTimeout, pace, slots } = info;
  const isAlone = slots.every(({ slotIndex, playerId }) => slotIndex === seat || playerId === undefined);
  const settings = {
    game,
    tableName,
    slotCount,
    optionsJson,
    turnTime,
    clock,
    onTimeout,
    pace,
    private: info.private,
  };
  return (
    <div class="bar">
      <strong role="status">
        {mySlot(info)?.resigned ? "You resigned" : "You are out"}. The others play on.
      </strong>
      <div class="buttons">
        {isAlone && (
          <Action class="primary" run={() => openTable(settings, slotCount - 1, { slotIndex: seat })}>
            Play again
          </Action>
        )}
        <a class="button" href="#/">
          Lobby
        </a>
      </div>
    </div>
  );
}

function GameOver({ scene: { info, seat, view }, invite }: BarProps): VNode {
  return (
    <div class="bar">
      <strong role="status">{info.rematchTableId ? "A rematch is on offer" : "Game over"}</strong>
      <div class="buttons">
        {seat !== undefined && info.status === TableStatus.FINISHED && (
          <Action class="primary" run={() => rematch(info)}>
            Rematch
          </Action>
        )}
        {view !== undefined && (
          <a class="button" href={tableLink(info.tableId, invite, "replay")}>
            Replay
          </a>
        )}
        <a class="button" href="#/">
          Lobby
        </a>
      </div>
    </div>
  );
}
