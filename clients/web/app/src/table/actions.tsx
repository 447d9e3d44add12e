import { OnTimeout, TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { soundOn, toggleSound } from "../chime.ts";
import { pageOf } from "../games/catalog.ts";
import { isOver, mySlot } from "../my-tables.ts";
import { go } from "../route.ts";
import { croupier } from "../server.ts";
import { Action } from "../ui/action.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { plural } from "../words.ts";
import type { Scene } from "./scene.ts";
import { teammatesOf, teamsAt } from "./teams.tsx";

/** Whether a slot has resigned or been eliminated. */
export function isDone({ info, view }: Scene, slot: number | undefined): boolean {
  if (slot === undefined || view === undefined) return false;
  const hasResigned = info.slots.some(({ slotIndex, resigned }) => resigned && slotIndex === slot);
  return hasResigned || Boolean(pageOf(info).isOut?.(view, slot));
}

export function TableActions({ scene }: { scene: Scene }): VNode | null {
  const { info, seat } = scene;
  const { tableId } = info;
  const mine = mySlot(info);
  if (!mine || isDone(scene, seat) || isOver(info)) return null;
  const leave = (): Promise<unknown> => croupier.lobby.leaveTable({ tableId });
  if (info.status === TableStatus.WAITING) {
    return (
      <Action class="small" run={() => leave().then(() => go("#/"))}>
        Leave the table
      </Action>
    );
  }
  async function resign(): Promise<void> {
    const query = { title: "Give up this game?", text: costOfResigning(scene), agree: "Resign" };
    if (await confirmed(query)) await croupier.tables.resign({ tableId });
  }
  return (
    <>
      {!mine.sleep && info.onTimeout !== OnTimeout.FORFEIT && (
        <Action class="small" run={leave}>
          Let the AI play
        </Action>
      )}
      <Action class="small" run={resign}>
        Resign
      </Action>
      <button type="button" class="button small" data-steady="sound" onClick={toggleSound}>
        {soundOn.value ? "Mute" : "Unmute"}
      </button>
    </>
  );
}

function costOfResigning(scene: Scene): string {
  const { info, view, seat } = scene;
  const { stake, slots } = info;
  const who = teammatesOf(info, seat).length > 0 ? "Your whole team" : "You";
  const sides = teamsAt(info).length || slots.length;
  const place = `${who} will ${sides > 2 ? "finish below everybody who is still playing" : "lose the game"}.`;
  const rating = info.rated ? " It counts for your rating." : "";
  if (stake === 0n) return `${place}${rating}`;
  // Whoever is out already finishes lower still, and pays the one who resigns.
  const isLast = !slots.some(({ slotIndex }) => isDone(scene, slotIndex));
  const cost = `It costs ${isLast ? "your whole" : "up to your whole"} stake of ${plural(stake, "chip")}.`;
  const plainLoss = pageOf(info).plainLoss?.(view, stake) ?? stake;
  const instead =
    plainLoss < stake ? ` Playing on to a plain loss would cost only ${plural(plainLoss, "chip")}.` : "";
  return `${place} ${cost}${instead}${rating}`;
}
