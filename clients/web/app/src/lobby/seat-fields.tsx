import type { Game, TableInfo } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { gameNamed, pageOf } from "../games/catalog.ts";
import { teamName } from "../table/teams.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { controlFor, type Fields } from "./schema-form.tsx";

type Size = Pick<TableInfo, "game" | "slotCount">;

export const CHOSEN_SEAT_NOTE = "The game is not rated if your choice of a seat decides who begins.";

/** The team of each slot, if the game has teams at this size. */
export function teamsOf({ game, slotCount }: Size): number[] | undefined {
  return gameNamed(game)?.teams.find((teams) => teams.slotCount === slotCount)?.teams;
}

/** "Seat 2", with its team or its colour. */
export function seatName(size: Size, slot: number): string {
  const team = teamsOf(size)?.[slot];
  const side = team === undefined ? pageOf(size.game).colours?.[slot]?.[0] : teamName(team);
  return `Seat ${slot + 1}${side ? `, ${side}` : ""}`;
}

export function SeatField(size: Size): VNode {
  const seats = Array.from({ length: size.slotCount }, (_, slot): [number, string] => [
    slot,
    seatName(size, slot),
  ]);
  const [isChosen, setChosen] = useState(false);
  return (
    <Select
      label="Your seat"
      name="seat"
      options={[["", "Any"], ...seats]}
      note={isChosen ? CHOSEN_SEAT_NOTE : undefined}
      onChange={(seat) => setChosen(seat !== "")}
    />
  );
}

export function readSeat(field: Fields): number | undefined {
  return field("seat") === "" ? undefined : Number(field("seat"));
}

/** What a player brings to a game that has setups, as a form made from their schema. */
export function SetupFields({ game: { setupSchema } }: { game: Game }): VNode | null {
  const [isOwn, setOwn] = useState(false);
  if (!setupSchema) return null;
  return (
    <>
      <Field
        label="Bring my own setup"
        name="own_setup"
        type="checkbox"
        note="Nobody else sees it. Without one, you get the game's standard setup."
        checked={isOwn}
        onChange={() => setOwn(!isOwn)}
      />
      {isOwn && controlFor(JSON.parse(setupSchema), "setup").fields}
    </>
  );
}

/** What `SetupFields` holds, as JSON; empty for the standard setup. */
export function readSetup({ setupSchema }: Game, field: Fields): string {
  if (field("own_setup") === "") return "";
  return JSON.stringify(controlFor(JSON.parse(setupSchema), "setup").read(field) ?? {});
}
