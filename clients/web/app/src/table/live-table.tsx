import { hasChatEnded, TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useMemo, useReducer } from "preact/hooks";
import { BlockOrReport } from "../lobby/moderation.tsx";
import { isOver, mySlot } from "../my-tables.ts";
import { tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { Problem, Spinner, useLoad } from "../ui/loading.tsx";
import { TableActions } from "./actions.tsx";
import { Chat } from "./chat.tsx";
import { Layout } from "./layout.tsx";
import { TableModel } from "./model.ts";
import { Result } from "./result.tsx";
import type { Scene } from "./scene.ts";
import { SideMoves } from "./side-moves.tsx";
import { StatusBar } from "./status-bar.tsx";
import { teammatesOf } from "./teams.tsx";
import { WaitingRoom } from "./waiting-room.tsx";

export function LiveTable({ tableId, invite }: { tableId: bigint; invite: string }): VNode {
  const model = useMemo(() => new TableModel(tableId), [tableId]);
  const snapshot = model.snapshot.value;
  const [attempt, startOver] = useReducer<number, void>((count) => count + 1, 0);
  const start = useLoad(
    () => croupier.tables.getTable({ tableId, spectate: true, inviteCode: invite }),
    [tableId, invite, attempt],
  );
  useEffect(() => start.value && model.follow(start.value, invite, startOver), [model, start.value, invite]);
  // The address bar is the invitation, however the player came here.
  const code = snapshot?.info.inviteCode;
  useEffect(() => {
    if (code) history.replaceState(null, "", tableLink(tableId, code));
  }, [code, invite]);

  const error = start.error ?? model.error.value;
  if (error) return <Problem error={error} />;
  if (!snapshot) return <Spinner />;
  const scene = model.sceneOf(snapshot);
  const { info, seat } = scene;
  return (
    <Layout
      scene={scene}
      instead={
        info.status === TableStatus.WAITING ? <WaitingRoom scene={scene} invite={invite} /> : undefined
      }
      overlay={isOver(info) && <Result scene={scene} invite={invite} />}
      tutor={!mySlot(info)?.resigned && <Tutor scene={scene} />}
      bar={
        <>
          <StatusBar scene={scene} decision={snapshot.decision} invite={invite} />
          {info.status === TableStatus.PLAYING && <SideMoves scene={scene} decision={snapshot.decision} />}
        </>
      }
      actions={<TableActions scene={scene} />}
      chat={
        <>
          <BlockOrReport of={info} />
          {seat !== undefined && !hasChatEnded(info, snapshot.state) && (
            <Chat
              tableId={tableId}
              hasTeam={info.status === TableStatus.PLAYING && teammatesOf(info, seat).length > 0}
            />
          )}
        </>
      }
    />
  );
}

/** The tutor's latest line stays until the next, so that a slow reader or a reload misses nothing. */
function Tutor({ scene }: { scene: Scene }): VNode {
  const line = scene.events.findLast(({ type, slot }) => type === "said" && slot === undefined);
  return (
    <div class="lesson" role="status" aria-label="Tutor">
      {line && (
        <p class="tutor">
          <img src="icon.svg" alt="" />
          <span key={line.index}>{String(line.data.text)}</span>
        </p>
      )}
    </div>
  );
}
