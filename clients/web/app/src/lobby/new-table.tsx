import type { Game } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { gameNamed, pageOf, usualSlots } from "../games/catalog.ts";
import { me } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { Field } from "../ui/fields.tsx";
import { Problem } from "../ui/loading.tsx";
import { plural } from "../words.ts";
import { ClockFields, readClock } from "./clock-fields.tsx";
import { OptionFields, readOptions, SlotCountField } from "./options.tsx";
import type { Fields } from "./schema-form.tsx";
import { readSeat, readSetup, SeatField, SetupFields } from "./seat-fields.tsx";
import { openTable } from "./seating.ts";

export function NewTable({ game: name }: { game: string }): VNode {
  const game = gameNamed(name);
  return game ? <TableForm game={game} /> : <Problem error="this server has no such game" />;
}

function TableForm({ game }: { game: Game }): VNode {
  const [slotCount, setSlotCount] = useState(usualSlots(game));
  async function create(field: Fields): Promise<void> {
    const settings = {
      game: game.game,
      tableName: field("title"),
      slotCount,
      ...readClock(field),
      stake: BigInt(Number(field("stake"))),
      private: field("private") !== "",
      optionsJson: readOptions(game, field),
    };
    await openTable(settings, 0, { slotIndex: readSeat(field), setupJson: readSetup(game, field) });
  }
  return (
    <section class="panel narrow">
      <h1>New {pageOf(game.game).title} table</h1>
      <Form run={create} submit="Create table">
        <Field label="Table name" name="title" placeholder="Optional" autocomplete="off" />
        <SlotCountField game={game} onChange={setSlotCount} />
        <div class="pair">
          <SeatField game={game.game} slotCount={slotCount} />
          <Field
            label="Stake in chips"
            name="stake"
            type="number"
            min={0}
            defaultValue="0"
            note={me.value && `You have ${plural(me.value.chips, "chip")}.`}
          />
        </div>
        <ClockFields game={game} turnSeconds={60} />
        <OptionFields game={game} />
        <SetupFields game={game} />
        <Field
          label="Private"
          name="private"
          type="checkbox"
          note="Only people with your link can join or watch."
        />
      </Form>
    </section>
  );
}
