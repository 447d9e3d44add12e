import type { Player, TableInfo } from "@croupier/client";
import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { croupier } from "../server.ts";
import { myId } from "../session.ts";
import { Action, Form } from "../ui/action.tsx";
import { PlayerLink } from "../ui/avatar.tsx";
import { Field } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { Rows } from "../ui/paged.tsx";

type Named = Pick<Player, "playerId" | "playerName">;

const blocked = signal<Named[]>([]);
effect(() => {
  if (myId.value === undefined) blocked.value = [];
});

async function loadBlocked(): Promise<true> {
  blocked.value = (await croupier.lobby.listBlockedPlayers({})).players;
  return true;
}

function BlockButton({ player: { playerId } }: { player: Named }): VNode {
  const isBlocked = blocked.value.some((other) => other.playerId === playerId);
  const toggle = (): Promise<unknown> =>
    croupier.lobby.blockPlayer({ playerId, blocked: !isBlocked }).then(loadBlocked);
  return (
    <Action class="small" run={toggle}>
      {isBlocked ? "Unblock" : "Block"}
    </Action>
  );
}

function Remedies({ player, tableId }: { player: Named; tableId?: bigint }): VNode {
  const [stage, setStage] = useState<"closed" | "asking" | "sent">("closed");
  async function report(field: (name: string) => string): Promise<void> {
    await croupier.lobby.reportPlayer({ playerId: player.playerId, tableId, reason: field("reason") });
    setStage("sent");
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset would bring its own frame and width
    <div class="stack" role="group" aria-label={player.playerName}>
      <div class="buttons">
        <strong class="grow">
          <PlayerLink player={player} />
        </strong>
        <BlockButton player={player} />
        <button
          type="button"
          class="button small"
          onClick={() => setStage(stage === "asking" ? "closed" : "asking")}
        >
          Report
        </button>
      </div>
      {stage === "asking" && (
        <Form run={report} submit="Send the report">
          <Field
            label="What is wrong?"
            name="reason"
            note={tableId ? "Their chat at this table is attached." : undefined}
            required
          />
        </Form>
      )}
      {stage === "sent" && <p role="status">Thank you. The staff will look at it.</p>}
    </div>
  );
}

function AllRemedies({ players, tableId }: { players: Named[]; tableId?: bigint }): VNode {
  return (
    <Loaded from={useLoad(loadBlocked, [])}>
      {() => (
        <>
          <small>You get none of a blocked player's chat, and are never matched with them.</small>
          {players.map((player) => (
            <Remedies key={player.playerId} player={player} tableId={tableId} />
          ))}
        </>
      )}
    </Loaded>
  );
}

/** For one player, or for the others at a table. */
export function BlockOrReport({ of }: { of: Named | TableInfo }): VNode | null {
  const [all, tableId] = "slots" in of ? [of.slots, of.tableId] : [[of]];
  const players = all.flatMap(({ playerId, playerName }) =>
    playerId === undefined || playerId === myId.value ? [] : [{ playerId, playerName }],
  );
  if (players.length === 0) return null;
  return (
    <Fold title="Block or report">
      <AllRemedies players={players} tableId={tableId} />
    </Fold>
  );
}

export function BlockedPlayers(): VNode {
  return (
    <Loaded from={useLoad(loadBlocked, [])}>
      {() => (
        <Rows empty="You have blocked nobody.">
          {blocked.value.map((player) => (
            <li key={player.playerId}>
              <strong class="grow">
                <PlayerLink player={player} />
              </strong>
              <BlockButton player={player} />
            </li>
          ))}
        </Rows>
      )}
    </Loaded>
  );
}
