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
import { loadPage, pageOf } from "../games/catalog.ts";
import { seatOf } from "../my-tables.ts";
import { croupier } from "../server.ts";
import { notify } from "../ui/notices.tsx";
import { nameAt } from "../words.ts";
import { banksOf } from "./clock.tsx";
import { keepDraft, restoreDraft } from "./draft.ts";
import { spoken } from "./log.tsx";
import { type Happening, happening, type Scene } from "./scene.ts";

interface Snapshot {
  info: TableInfo;
  state: GameState;
  view: unknown;
  decision: GameDecision | undefined;
  events: Happening[];
  deadline: number | undefined;
  banks: Scene["banks"];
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
  readonly #line = signal<Happening | undefined>(undefined);
  readonly #command = signal<Command | undefined>(undefined);
  readonly #sideCommand = signal<Command | undefined>(undefined);
  readonly #builder: CommandBuilder;
  readonly #tableId: bigint;

  constructor(tableId: bigint) {
    this.#tableId = tableId;
    this.#builder = new CommandBuilder(
      croupier.tables,
      tableId,
      (command) => {
        this.#command.value = command;
      },
      (command) => {
        this.#sideCommand.value = command;
      },
    );
  }

  /** Follows the table from its first event, so that the log is whole. */
  follow(start: GetTableResponse, inviteCode: string, startOver: () => void): () => void {
    this.snapshot.value = undefined;
    this.#apply({ ...start, gameEvents: [] }, start.nextIndex).then(() =>
      restoreDraft(this.#tableId, this.#command, this.#builder),
    );
    const onLeaving = (): void => keepDraft(this.#tableId, this.#command.peek());
    addEventListener("pagehide", onLeaving);
    const unfollow = croupier.feed.follow(
      { tableId: this.#tableId, spectate: true, inviteCode, stayForChat: true },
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

  sceneOf({ info, state, view, events, deadline, banks }: Snapshot): Scene {
    const speaker = this.#line.value?.slot;
    const { stageId: stage, currentSlots, takeback } = state;
    const input = {
      command: this.#command.value,
      sideCommand: this.#sideCommand.value,
      builder: this.#builder,
    };
    return {
      info,
      stage,
      view,
      events,
      seat: seatOf(info),
      currentSlots,
      deadline,
      banks,
      takeback,
      speaker,
      ...input,
    };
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
    const events = before && arrived.length === 0 ? before.events : [...(before?.events ?? []), ...arrived];
    const deadline =
      state === before?.state
        ? before.deadline
        : onLocalClock(decision?.deadline ?? state.deadline, state.serverTime);
    const banks = state === before?.state ? before.banks : banksOf(state);
    this.snapshot.value = { info, state, view: viewOf(state), decision, events, deadline, banks };

    for (const event of arrived) {
      if (event.type === "said" && event.data.text && event.fresh && event.slot !== undefined)
        this.#speak(info, event);
    }
    // Answers are taken by the page's own manner, which a published game's module has to bring first.
    if (info.module) await loadPage(info);
    const page = pageOf(info);
    await this.#builder.offer(decision, page.usualVerb, page);
  }

  #speak(info: TableInfo, line: Happening): void {
    const showMs = Number(line.data.show_ms);
    const content = spoken(nameAt(info, line.slot), String(line.data.text), line.data.audience === "team");
    notify({ kind: "bubble", content }, showMs);
    this.#line.value = line;
    setTimeout(() => {
      if (this.#line.peek() === line) this.#line.value = undefined;
    }, showMs);
  }
}
