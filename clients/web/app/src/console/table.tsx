import type { Event, TableInfo } from "@croupier/client";
import { TableStatus } from "@croupier/client";
import type { InspectTableResponse } from "@croupier/client/admin";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { noteView } from "../games/catalog.ts";
import { isOver } from "../status.ts";
import { Layout } from "../table/layout.tsx";
import { Playback, stopsOf } from "../table/playback.tsx";
import { happening, type Scene } from "../table/scene.ts";
import { Form } from "../ui/action.tsx";
import { PlayerLink } from "../ui/avatar.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Field } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { FaultPanel } from "./faults.tsx";
import { Choice, change, revision, Tag } from "./parts.tsx";
import { admin, mayWrite } from "./session.tsx";
import { StatusTag } from "./tables.tsx";

interface Inspection {
  /** Unset for the whole table. */
  asSlot: number | undefined;
  info: TableInfo;
  present: InspectTableResponse;
  events: Event[];
  stops: bigint[];
}

/** Every look is in the audit log, so a table is read when staff ask, and never polled. */
async function inspect(tableId: bigint, asSlot: number | undefined): Promise<Inspection> {
  const events: Event[] = [];
  for (;;) {
    const present = await admin().inspectTable({ tableId, asSlot, fromIndex: BigInt(events.length) });
    events.push(...present.gameEvents);
    if (present.gameInfo && (events.length >= present.nextIndex || present.gameEvents.length === 0)) {
      return { asSlot, info: present.gameInfo, present, events, stops: stopsOf(events) };
    }
  }
}

async function sceneAt(
  { asSlot, info, present, events, stops }: Inspection,
  step: number,
): Promise<Scene & { stateJson: string }> {
  const atIndex = step < stops.length - 1 ? stops[step] : undefined;
  const { gameState, stateJson, nextIndex } =
    atIndex === undefined
      ? present
      : await admin().inspectTable({ tableId: info.tableId, asSlot, atIndex, fromIndex: present.nextIndex });
  const view = gameState?.viewJson ? JSON.parse(gameState.viewJson) : undefined;
  if (view !== undefined) noteView(info.game, view);
  return {
    info,
    stage: gameState?.stageId ?? "",
    currentSlots: gameState?.currentSlots ?? [],
    view,
    events: events.slice(0, Number(nextIndex)).map((event) => happening(event, false)),
    seat: asSlot,
    stateJson,
  };
}

export function TableScreen({ tableId }: { tableId: bigint }): VNode {
  const [asSlot, setSlot] = useState<number | undefined>(undefined);
  const loaded = useLoad(() => inspect(tableId, asSlot), [asSlot, revision()]);
  return (
    <Loaded from={loaded}>
      {(inspection) => {
        const { info, present, stops } = inspection;
        const seats = info.slots.map(({ slotIndex, playerName }): [number, string] => [
          slotIndex,
          playerName,
        ]);
        const steps = Math.max(1, stops.length);
        return (
          <div class="inspection">
            <div class="heading">
              <Choice
                label="Seen by"
                options={[[undefined, "Whole table"], ...seats]}
                chosen={asSlot}
                choose={setSlot}
              />
              <div class="buttons">
                {present.externalId && (
                  <Tag>
                    <bdi>{present.externalId}</bdi>
                  </Tag>
                )}
                <StatusTag info={info} />
                <button type="button" class="button small" onClick={() => change(Promise.resolve())}>
                  Refresh
                </button>
              </div>
            </div>
            {present.fault && <FaultPanel fault={present.fault} />}
            <Playback
              key={`${inspection.asSlot}/${present.nextIndex}`}
              steps={steps}
              bookmark={`croupier-console-${tableId}-${present.nextIndex}`}
              first={steps - 1}
              sceneAt={(step) => sceneAt(inspection, step)}
            >
              {(scene, controls) => (
                <>
                  <Layout
                    scene={scene}
                    instead={scene.view === undefined ? <NoBoard info={info} /> : undefined}
                    bar={controls}
                    actions={<Seats info={info} />}
                    chat={<Abort info={info} />}
                  />
                  {scene.stateJson && (
                    <section class="panel" aria-label="Stored state">
                      <h2 class="label">Stored state, with all that is hidden</h2>
                      <pre>{scene.stateJson}</pre>
                    </section>
                  )}
                </>
              )}
            </Playback>
          </div>
        );
      }}
    </Loaded>
  );
}

function NoBoard({ info: { status } }: { info: TableInfo }): VNode {
  return (
    <div class="waiting">
      <p class="panel centred">
        {status === TableStatus.WAITING ? "The game has not begun." : "There is no position at this step."}
      </p>
    </div>
  );
}

function Seats({ info }: { info: TableInfo }): VNode {
  return (
    <small class="commas">
      {info.slots.map((slot) => (
        <PlayerLink key={slot.slotIndex} player={slot} />
      ))}
    </small>
  );
}

function Abort({ info }: { info: TableInfo }): VNode | null {
  const { tableId } = info;
  async function abort(field: (name: string) => string): Promise<void> {
    const query = {
      title: "Abort this table?",
      text: "It ends without a result, and its stakes go back.",
      agree: "Abort",
    };
    if (await confirmed(query)) await change(admin().abortTable({ tableId, reason: field("reason") }));
  }
  if (!mayWrite() || isOver(info)) return null;
  return (
    <Fold title="Abort this table">
      <Form class="inline" run={abort} submit="Abort">
        <Field label="What the players are told" name="reason" />
      </Form>
    </Fold>
  );
}
