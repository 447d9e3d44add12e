import { create } from "@bufbuild/protobuf";
import { GameSchema } from "@croupier/client";
import type { VNode } from "preact";
import { OptionFields, readOptions } from "../lobby/options.tsx";
import { Form } from "../ui/action.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { type GameOutline, restart, start } from "./bench.ts";

/** How the next game begins. The same seed gives the same luck. */
export function Settings({ outline, slots }: { outline: GameOutline; slots: number }): VNode {
  const { name, others, minSlots, maxSlots, optionsSchema, hasSetup } = outline;
  const game = create(GameSchema, { game: name, optionsSchema });
  const counts = Array.from({ length: maxSlots - minSlots + 1 }, (_, index) => minSlots + index);
  const seats = Array.from({ length: hasSetup ? slots : 0 }, (_, slot) => slot);
  const begin = (field: (name: string) => string): Promise<void> =>
    restart({
      seed: field("seed") ? Number(field("seed")) : Math.floor(Math.random() * 1e6),
      slots: Number(field("slots")),
      options: readOptions(game, field),
      setups: seats.map((slot) => field(`setup.${slot}`).trim()),
    });
  return (
    <>
      {others.length > 1 && (
        <Select
          label="Game"
          name="game"
          options={others.map((it) => [it, it])}
          initial={name}
          onChange={(it) => restart({ game: it, slots: 0, options: "", setups: [] })}
        />
      )}
      <Form key={`${name} ${optionsSchema}`} submit="Start again" run={begin}>
        <Field
          label="Seed"
          name="seed"
          type="number"
          min={0}
          max={Number.MAX_SAFE_INTEGER}
          placeholder="Random"
          defaultValue={`${start.value.seed}`}
        />
        {counts.length > 1 && (
          <Select label="Players" name="slots" options={counts.map((n) => [n, `${n}`])} initial={slots} />
        )}
        <OptionFields game={game} />
        {seats.map((slot) => (
          <Field
            key={slot}
            label={`Setup of slot ${slot}, in JSON`}
            name={`setup.${slot}`}
            placeholder="The standard one"
            defaultValue={start.value.setups[slot]}
          />
        ))}
      </Form>
    </>
  );
}
