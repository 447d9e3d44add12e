import type { Game } from "@croupier/client";
import type { VNode } from "preact";
import { usualSlots } from "../games/catalog.ts";
import { Select } from "../ui/fields.tsx";
import { type Control, controlFor, type Fields, type Schema } from "./schema-form.tsx";

export function hasTutorial({ optionsSchema }: Game): boolean {
  return "tutorial" in (JSON.parse(optionsSchema).properties ?? {});
}

function optionsOf({ optionsSchema }: Game): Control {
  const schema: Schema = JSON.parse(optionsSchema);
  // The tutorial has its own button.
  const { tutorial: _, ...properties } = schema.properties ?? {};
  return controlFor({ ...schema, properties }, "option");
}

/** A control for each of a game's options, made from their schema. */
export function OptionFields({ game }: { game: Game }): VNode {
  return optionsOf(game).fields;
}

/** What `OptionFields` holds, as JSON. An empty control leaves its option to the game. */
export function readOptions(game: Game, field: Fields): string {
  return JSON.stringify(optionsOf(game).read(field) ?? {});
}

export function SlotCountField({ game, onChange }: { game: Game; onChange: (count: number) => void }): VNode {
  const { minSlots, maxSlots } = game;
  if (minSlots === maxSlots) return <input type="hidden" name="slots" value={minSlots} />;
  const counts = Array.from({ length: maxSlots - minSlots + 1 }, (_, index) => minSlots + index);
  return (
    <Select
      label="Players"
      name="slots"
      options={counts.map((n) => [n, `${n}`])}
      initial={usualSlots(game)}
      onChange={(count) => onChange(Number(count))}
    />
  );
}
