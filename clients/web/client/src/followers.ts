import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { GameState, NotifyUpdateResponse, TableInfo } from "./gen/croupier/v1/table_pb.ts";
import { Refusal } from "./refusal.ts";

export interface Follow {
  tableId: bigint;
  /** The first event wanted; 0 when unset. */
  fromIndex?: bigint;
  spectate?: boolean;
  inviteCode?: string;
  /** Go on past the table's end, for as long as its chat is open. */
  stayForChat?: boolean;
}

/** With the time of the last event, by which the server notices a history that it has lost. */
type Cursor = Required<Follow> & { lastEventTime?: Timestamp };

export interface Listener {
  /** Each event comes once and in order, however often the stream is opened again. */
  update(update: NotifyUpdateResponse): void;
  /** The server will not serve this listener, which has been dropped. */
  refused(refusal: Refusal): void;
}

/** A listener, and where it stands at each table that is still to be asked for. */
interface Follower {
  listener: Listener;
  /** Unset for one that follows all of the player's tables. */
  tableId: bigint | undefined;
  stayForChat: boolean;
  cursors: Map<bigint, Cursor>;
  /** Tables whose end it has heard, with the index after their last event. */
  ended: Map<bigint, bigint>;
}

/** Only lately ended tables can be sent again, so a page that stays open need not remember all. */
const ENDED_KEPT = 256;

function cursorAt(follow: Follow): Cursor {
  const { tableId, fromIndex = 0n, spectate = false, inviteCode = "", stayForChat = false } = follow;
  return { tableId, fromIndex, spectate, inviteCode, stayForChat };
}

/** Who listens to which table, and from which index. */
export class Followers {
  readonly #all = new Set<Follower>();

  /** Without a `tableId`, the listener follows all of the player's tables. */
  add(listener: Listener, follow: Partial<Follow>): () => void {
    const { tableId, stayForChat = false } = follow;
    const cursors = new Map(tableId === undefined ? [] : [[tableId, cursorAt({ ...follow, tableId })]]);
    const follower = { listener, tableId, stayForChat, cursors, ended: new Map() };
    this.#all.add(follower);
    return () => this.#all.delete(follower);
  }

  /** Nothing is left to follow. */
  get isIdle(): boolean {
    return [...this.#all].every(({ tableId, cursors }) => tableId !== undefined && cursors.size === 0);
  }

  /** What a new stream must ask for. `namedOnly` leaves out the tables that only `followMine` wants. */
  request(namedOnly: boolean): { tables: Cursor[]; mine: boolean; stayForChat: boolean } {
    const followers = [...this.#all];
    const named = new Set(followers.map(({ tableId }) => tableId));
    const tables = new Map<bigint, Cursor>();
    for (const cursor of followers.flatMap(({ cursors }) => [...cursors.values()])) {
      if (namedOnly && !named.has(cursor.tableId)) continue;
      const other = tables.get(cursor.tableId) ?? cursor;
      tables.set(cursor.tableId, {
        ...(cursor.fromIndex < other.fromIndex ? cursor : other),
        spectate: cursor.spectate || other.spectate,
        inviteCode: cursor.inviteCode || other.inviteCode,
        stayForChat: cursor.stayForChat || other.stayForChat,
      });
    }
    const ofMine = namedOnly ? [] : followers.filter(({ tableId }) => tableId === undefined);
    const stayForChat = ofMine.some((follower) => follower.stayForChat);
    return { tables: [...tables.values()], mine: ofMine.length > 0, stayForChat };
  }

  deliver(update: NotifyUpdateResponse): void {
    for (const follower of [...this.#all]) {
      if (!this.#all.has(follower) || (follower.tableId ?? update.tableId) !== update.tableId) continue;
      if (!update.error) this.#advance(follower, update);
      else if (follower.tableId !== undefined) this.#refuse(follower, new Refusal(update.error));
      else {
        follower.cursors.delete(update.tableId);
        if (update.error.metadata.rule === "history_lost") follower.ended.delete(update.tableId);
        this.#tell(() => follower.listener.update(update));
      }
    }
  }

  refuseAll(refusal: Refusal): void {
    for (const follower of [...this.#all]) this.#refuse(follower, refusal);
  }

  #refuse(follower: Follower, refusal: Refusal): void {
    this.#all.delete(follower);
    this.#tell(() => follower.listener.refused(refusal));
  }

  #advance({ listener, stayForChat, cursors, ended }: Follower, update: NotifyUpdateResponse): void {
    const { tableId } = update;
    const cursor = cursors.get(tableId) ?? cursorAt({ tableId, fromIndex: ended.get(tableId), stayForChat });
    const gameEvents = update.gameEvents.filter(({ eventIndex }) => eventIndex >= cursor.fromIndex);
    cursor.fromIndex = (gameEvents.at(-1)?.eventIndex ?? cursor.fromIndex - 1n) + 1n;
    cursor.lastEventTime = gameEvents.at(-1)?.time ?? cursor.lastEventTime;
    if (ended.has(tableId) || update.ended) {
      cursors.delete(tableId);
      ended.set(tableId, cursor.fromIndex);
      for (const old of [...ended.keys()].slice(0, -ENDED_KEPT)) ended.delete(old);
    } else {
      cursors.set(tableId, cursor);
    }
    this.#tell(() => listener.update({ ...update, gameEvents }));
  }

  /** A listener's fault surfaces as an uncaught error, and is not taken for a broken stream. */
  #tell(call: () => void): void {
    try {
      call();
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

/** The table is over, and by the server's clock its chat has closed. */
export function hasChatEnded(
  { chatEndTime }: Pick<TableInfo, "chatEndTime">,
  state: GameState | undefined,
): boolean {
  if (state?.stageId !== "finished") return false;
  return !chatEndTime || !state.serverTime || timestampMs(state.serverTime) >= timestampMs(chatEndTime);
}
