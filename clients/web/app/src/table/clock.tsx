import type { Duration } from "@bufbuild/protobuf/wkt";
import type { GameState, Slot } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useReducer } from "preact/hooks";
import { span } from "../words.ts";
import type { Scene, TimeBank } from "./scene.ts";

const TICK_MS = 100;
const LOW_MS = 10_000;

const msOf = (time: Duration | undefined): number =>
  time ? Number(time.seconds) * 1000 + time.nanos / 1e6 : 0;

/** Call as the state arrives, since a running bank counts down from then. */
export function banksOf({ banks }: GameState): TimeBank[] {
  return banks.map(({ left, running }) => ({
    leftMs: msOf(left),
    deadline: running ? performance.now() + msOf(left) : undefined,
  }));
}

interface ClockProps {
  scene: Pick<Scene, "info" | "currentSlots" | "deadline" | "banks">;
  player: Slot;
}

/** The time for a player's turn while it runs; or else their bank, if the table has banks. */
export function Clock({ scene: { info, currentSlots, deadline, banks }, player }: ClockProps): VNode | null {
  // Built-in bots are not timed.
  if (player.playerId === undefined) return null;
  const bank = banks?.[player.slotIndex];
  const isAwaited = currentSlots.includes(player.slotIndex) && !player.sleep;
  // A stage with a time of its own leaves the bank standing.
  if (isAwaited && deadline !== undefined && bank?.deadline === undefined) {
    return <Countdown deadline={deadline} wholeMs={msOf(info.clock?.perTurn ?? info.turnTime)} />;
  }
  return bank ? <Countdown {...bank} wholeMs={msOf(info.clock?.bank) + msOf(info.clock?.perTurn)} /> : null;
}

function Countdown({ deadline, leftMs = 0, wholeMs }: Partial<TimeBank> & { wholeMs: number }): VNode {
  const msLeft = (): number => (deadline === undefined ? leftMs : Math.max(0, deadline - performance.now()));
  // The clock is drawn again only when its text changes.
  const [, show] = useReducer((_: string, text: string) => text, "");
  useEffect(() => {
    const timer = deadline === undefined ? undefined : setInterval(() => show(clockText(msLeft())), TICK_MS);
    return () => clearInterval(timer);
  }, [deadline]);
  const ms = msLeft();
  return (
    <span
      class={`clock ${deadline === undefined ? "stopped" : ms <= LOW_MS ? "low" : ""}`}
      role="timer"
      aria-label={`${clockText(ms)} left`}
      style={{ "--left": `${Math.min(100, (100 * ms) / wholeMs)}%` }}
    >
      {clockText(ms)}
    </span>
  );
}

function clockText(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds >= 2 * 3600) return span(seconds);
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}
