import type { TableInfo } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { gameNamed } from "../games/catalog.ts";
import { CHOSEN_SEAT_NOTE, readSetup, SetupFields, seatName } from "../lobby/seat-fields.tsx";
import { sitAt } from "../lobby/seating.ts";
import { Stake, termsOf } from "../lobby/table-row.tsx";
import { inviteUrl } from "../route.ts";
import { me, updateMe } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { Field } from "../ui/fields.tsx";
import { Invitation } from "../ui/invitation.tsx";
import { plural } from "../words.ts";
import { HostControls } from "./host.tsx";
import type { Scene } from "./scene.ts";
import { Seat } from "./seat.tsx";

export function WaitingRoom({ scene, invite }: { scene: Scene; invite: string }): VNode {
  const { info, seat } = scene;
  const hostSlot = info.slots.find(({ playerId }) => playerId === info.hostId)?.slotIndex;
  const slots = Array.from({ length: info.slotCount }, (_, slot) => slot);
  const isFree = (slot: number): boolean => !info.slots.some(({ slotIndex }) => slotIndex === slot);
  // A newcomer picks a seat for themselves, and a seated host for the next bot.
  const isHost = info.hostId === me.value?.playerId;
  const mayPick = seat === undefined || (isHost && info.stake === 0n);
  const [wanted, setWanted] = useState<number>();
  const picked = wanted !== undefined && isFree(wanted) ? wanted : undefined;
  return (
    <div class="waiting">
      <h2>Waiting for {plural(info.slotCount - info.slots.length, "more player")}</h2>
      <p>
        {termsOf(info)} <Stake info={info} />
      </p>
      <div class="seats">
        {slots.map((slot) =>
          isFree(slot) ? (
            <button
              key={slot}
              type="button"
              class="seat free"
              disabled={!mayPick}
              aria-pressed={mayPick ? slot === picked : undefined}
              onClick={() => setWanted(slot === picked ? undefined : slot)}
            >
              Free seat <small>{seatName(info, slot)}</small>
            </button>
          ) : (
            <Seat key={slot} scene={scene} slot={slot}>
              {slot === hostSlot && "Host"}
            </Seat>
          ),
        )}
      </div>
      <div class="panel stack">
        {seat === undefined ? (
          <TakeSeat info={info} invite={invite} slotIndex={picked} />
        ) : (
          <Invitation label="Invite with this link" url={inviteUrl(info)} />
        )}
        {isHost && <HostControls info={info} slotIndex={picked} />}
      </div>
    </div>
  );
}

function TakeSeat({
  info,
  invite,
  slotIndex,
}: {
  info: TableInfo;
  invite: string;
  slotIndex?: number;
}): VNode {
  const guest = me.value?.registered ? undefined : me.value;
  const game = gameNamed(info.game);
  async function sit(field: (name: string) => string): Promise<void> {
    const setupJson = game && readSetup(game, field);
    if (guest && field("name") !== guest.playerName) await updateMe({ playerName: field("name") });
    await sitAt(info, invite, { slotIndex, setupJson });
  }
  return (
    <Form run={sit} submit={slotIndex === undefined ? "Take a seat" : `Take seat ${slotIndex + 1}`}>
      {guest && <Field label="Your name" name="name" defaultValue={guest.playerName} required />}
      {game && <SetupFields game={game} />}
      {slotIndex !== undefined && info.rated && <small>{CHOSEN_SEAT_NOTE}</small>}
    </Form>
  );
}
