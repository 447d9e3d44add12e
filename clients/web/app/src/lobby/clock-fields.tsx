import { type Game, OnTimeout } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { Select } from "../ui/fields.tsx";
import { span } from "../words.ts";
import type { Fields } from "./schema-form.tsx";

const TURN_SECONDS = [15, 30, 60, 300, 3600, 86_400, 259_200, 604_800];
const BANK_SECONDS = [60, 180, 300, 600, 900, 1800, 3600, 86_400, 604_800];
const INCREMENT_SECONDS = [0, 1, 2, 3, 5, 10, 30, 3600, 86_400];

const KINDS: [string, string][] = [
  ["turn", "Time for each turn"],
  ["bank", "A bank for the whole game"],
];
const TIMEOUTS: [OnTimeout, string][] = [
  [OnTimeout.STAND_IN, "The AI plays until the player is back"],
  [OnTimeout.FORFEIT, "The player loses"],
  [OnTimeout.DEFAULT_MOVE, "The game's usual move is made, if it has one"],
];

/** The names of the controls of `ClockFields`. */
export const CLOCK_FIELDS = ["seconds", "bank", "increment", "timeout"];

type Time = { seconds: bigint };

/** As in CreateTableRequest and FindMatchRequest. */
interface TimeControl {
  turnTime?: Time;
  clock?: { bank?: Time; increment?: Time; perTurn?: Time };
  onTimeout: OnTimeout;
}

/** Such as "1 min a turn" or "10 min + 5 s". */
export function timeControlOf({ turnTime, clock }: TimeControl): string {
  const words = (time: Time | undefined): string | undefined =>
    time?.seconds ? span(Number(time.seconds)) : undefined;
  const [turn, bank, increment] = [clock ? clock.perTurn : turnTime, clock?.bank, clock?.increment].map(
    words,
  );
  const parts = [turn && `${turn} a turn`, bank && (increment ? `${bank} + ${increment}` : `${bank} each`)];
  return parts.filter(Boolean).join(", then ");
}

/** The usual choices, with the suggested one among them. */
function choices(usual: number[], suggested: number): { options: [number, string][]; initial: number } {
  const seconds = [...new Set([...usual, suggested])].sort((a, b) => a - b);
  return { options: seconds.map((it) => [it, it === 0 ? "Nothing" : span(it)]), initial: suggested };
}

export function ClockFields({ game, turnSeconds }: { game: Game; turnSeconds: number }): VNode {
  const { clock } = pageOf(game.game);
  const usualKind = clock ? "bank" : "turn";
  const [kind, setKind] = useState(usualKind);
  return (
    <>
      <Select label="Clock" name="clock" options={KINDS} initial={usualKind} onChange={setKind} />
      {kind === "turn" ? (
        <Select label="Time for a turn" name="seconds" {...choices(TURN_SECONDS, turnSeconds)} />
      ) : (
        <div class="pair">
          <Select label="Bank" name="bank" {...choices(BANK_SECONDS, clock?.bankSeconds ?? 600)} />
          <Select
            label="Added each turn"
            name="increment"
            {...choices(INCREMENT_SECONDS, clock?.incrementSeconds ?? 5)}
          />
        </div>
      )}
      <Select label="When time runs out" name="timeout" options={TIMEOUTS} initial={game.onTimeout} />
    </>
  );
}

export function readClock(field: Fields): TimeControl {
  const time = (name: string): Time => ({ seconds: BigInt(Number.parseInt(field(name), 10) || 0) });
  const onTimeout = Number.parseInt(field("timeout"), 10) || OnTimeout.UNSPECIFIED;
  if (field("bank") === "") return { turnTime: time("seconds"), onTimeout };
  return { clock: { bank: time("bank"), increment: time("increment") }, onTimeout };
}
