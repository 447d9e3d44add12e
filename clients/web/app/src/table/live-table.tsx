import { type GameDecision, TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useMemo, useReducer } from "preact/hooks";
import { isOver, seatOf } from "../my-tables.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn } from "../session.ts";
import { Action } from "../ui/action.tsx";
import { Problem, Spinner, useLoad } from "../ui/loading.tsx";
import { nameAt } from "../words.ts";
import { Chat, TableActions } from "./actions.tsx";
import { Layout } from "./layout.tsx";
import { TableModel } from "./model.ts";
import { PromptBar } from "./prompt-bar.tsx";
import { NextSteps, Result } from "./result.tsx";
import type { Scene } from "./scene.ts";
import { WaitingRoom } from "./waiting-room.tsx";

export function LiveTable({ tableId, invite }: { tableId: bigint; invite: string }): VNode {
  const model = useMemo(() => new TableModel(tableId), [tableId]);
  const snapshot = model.snapshot.value;
  const seat = snapshot && seatOf(snapshot.info);
  const [attempt, startOver] = useReducer<number, void>((count) => count + 1, 0);
  const start = useLoad(async () => {
    await ensureSignedIn();
    return croupier.tables.getTable({ tableId, spectate: true, inviteCode: invite });
  }, [tableId, invite, attempt]);
  useEffect(() => start.value && model.follow(start.value, invite, startOver), [model, start.value, invite]);

  const error = start.error ?? model.error.value;
  if (error) return <Problem error={error} />;
  if (!snapshot) return <Spinner />;
  const scene = model.sceneOf(snapshot);
  const { info } = scene;
  const chatting = seat !== undefined && !isOver(info);
  return (
    <Layout
      scene={scene}
      instead={
        info.status === TableStatus.WAITING ? <WaitingRoom scene={scene} invite={invite} /> : undefined
      }
      overlay={isOver(info) && <Result scene={scene} />}
      above={<Tutor scene={scene} />}
      below={<Controls scene={scene} decision={snapshot.decision} invite={invite} />}
      actions={<TableActions scene={scene} />}
      chat={chatting && <Chat tableId={tableId} />}
    />
  );
}

/** The tutor's latest line stays until the next, so that a slow reader or a reload misses nothing. */
function Tutor({ scene }: { scene: Scene }): VNode {
  const line = scene.events.findLast(({ type, slot }) => type === "said" && slot === undefined);
  return (
    <div role="status" aria-label="Tutor">
      {line && (
        <p class="tutor">
          <img src="icon.svg" alt="" />
          <span key={line.index}>{String(line.data.text)}</span>
        </p>
      )}
    </div>
  );
}

interface ControlsProps {
  scene: Scene;
  decision: GameDecision | undefined;
  invite: string;
}

function Controls({ scene, decision, invite }: ControlsProps): VNode | null {
  const { info, seat, command, builder, currentSlots } = scene;
  const mine = info.slots.find(({ slotIndex }) => slotIndex === seat);
  if (info.status === TableStatus.WAITING) return null;
  if (isOver(info)) return <NextSteps scene={scene} invite={invite} />;
  if (command && builder)
    return <PromptBar scene={scene} command={command} builder={builder} decision={decision} />;
  if (mine?.sleep && !mine.resigned) {
    return (
      <div class="bar asleep" role="status">
        <strong>The AI is playing for you</strong>
        <Action class="primary" run={() => croupier.tables.wakeUp({ tableId: info.tableId })}>
          Take over
        </Action>
      </div>
    );
  }
  const awaited = currentSlots.filter((slot) => slot !== seat).map((slot) => nameAt(info, slot));
  return (
    <div class="bar quiet">
      {(!mine || mine.resigned) && <span class="tag">{mine ? "You resigned" : "Watching"}</span>}
      <span>
        {awaited.length > 0 ? `Waiting for ${new Intl.ListFormat("en").format(awaited)}` : "One moment…"}
      </span>
      {decision?.hint && (
        <p class="hint" role="note">
          {decision.hint}
        </p>
      )}
    </div>
  );
}
