import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Command,
  CommandBuilder,
  type GameDecision,
  type GameState,
  type GetTableResponse,
  type NotifyUpdateResponse,
  type TableInfo,
} from "@croupier/client";
import { batch, signal } from "@preact/signals";
import { pageOf } from "../games/catalog.ts";
import { seatOf } from "../my-tables.ts";
import { croupier } from "../server.ts";
import { keepDraft, restoreDraft } from "./draft.ts";
import { type Happening, happening, type Scene } from "./scene.ts";

/** Enough for a log and for animation; a table that is left open for days stays this size. */
export const EVENTS_KEPT = 120;

interface Snapshot {
  info: TableInfo;
  state: GameState;
  view: unknown;
  decision: GameDecision | undefined;
  events: Happening[];
  deadline: number | undefined;
}

export function viewOf(state: GameState): unknown {
  return state.viewJson ? JSON.parse(state.viewJson) : undefined;
}

/** Counts from the server's time, since a device's own clock may be off. */
function onLocalClock(
  deadline: Timestamp | undefined,
  serverTime: Timestamp | undefined,
): number | undefined {
  return deadline && serverTime && performance.now() + timestampMs(deadline) - timestampMs(serverTime);
}

/** One open table, kept current from the feed. */
export class TableModel {
  readonly snapshot = signal<Snapshot | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  readonly #speech = signal<ReadonlyMap<number, Happening>>(new Map());
  readonly #command = signal<Command | undefined>(undefined);
  readonly #builder: CommandBuilder;
  readonly #tableId: bigint;

  constructor(tableId: bigint) {
    this.#tableId = tableId;
    this.#builder = new CommandBuilder(croupier.tables, tableId, (command) => {
      this.#command.value = command;
    });
  }

  /** Follows the table from a little before `start`, so that a reload keeps the log. */
  follow(start: GetTableResponse, inviteCode: string, startOver: () => void): () => void {
    const fromIndex = BigInt(Math.max(0, Number(start.nextIndex) - EVENTS_KEPT));
    this.snapshot.value = undefined;
    this.#apply({ ...start, gameEvents: [] }, start.nextIndex).then(() => {
      const command = this.#command.peek();
      return command && restoreDraft(this.#tableId, command, this.#builder);
    });
    const onLeaving = (): void => keepDraft(this.#tableId, this.#command.peek());
    addEventListener("pagehide", onLeaving);
    const unfollow = croupier.feed.follow(
      { tableId: this.#tableId, fromIndex, spectate: true, inviteCode },
      {
        update: (update) => batch(() => this.#apply(update, start.nextIndex)),
        refused: (refusal) => {
          if (refusal.rule === "history_lost") startOver();
          else this.error.value = refusal;
        },
      },
    );
    return () => {
      unfollow();
      removeEventListener("pagehide", onLeaving);
      this.#builder.offer(undefined);
    };
  }

  sceneOf({ info, state, view, events, deadline }: Snapshot): Scene {
    const speech = new Map([...this.#speech.value].map(([slot, { data }]) => [slot, String(data.text)]));
    const { stageId: stage, currentSlots } = state;
    const input = { command: this.#command.value, builder: this.#builder };
    return { info, stage, view, events, seat: seatOf(info), currentSlots, deadline, speech, ...input };
  }

  async #apply(
    update: Pick<NotifyUpdateResponse, "gameInfo" | "gameState" | "gameDecision" | "gameEvents">,
    freshFrom: bigint,
  ): Promise<void> {
    const before = this.snapshot.peek();
    const { gameInfo: info = before?.info, gameState: state = before?.state } = update;
    const { gameDecision: decision = before?.decision } = update;
    if (!info || !state) return;
    const arrived = update.gameEvents.map((event) => happening(event, event.eventIndex >= freshFrom));
    const events = [...(before?.events ?? []), ...arrived].slice(-EVENTS_KEPT);
    const deadline =
      state === before?.state
        ? before.deadline
        : onLocalClock(decision?.deadline ?? state.deadline, state.serverTime);
    this.snapshot.value = { info, state, view: viewOf(state), decision, events, deadline };

    for (const event of arrived) {
      if (event.type === "said" && event.fresh && event.slot !== undefined) this.#speak(event.slot, event);
    }
    await this.#builder.offer(decision, pageOf(info.game).usualVerb);
  }

  #speak(slot: number, line: Happening): void {
    this.#speech.value = new Map(this.#speech.peek()).set(slot, line);
    setTimeout(() => {
      this.#speech.value = new Map([...this.#speech.peek()].filter(([, shown]) => shown !== line));
    }, Number(line.data.show_ms));
  }
}
