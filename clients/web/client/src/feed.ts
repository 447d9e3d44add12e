import type { Client } from "@connectrpc/connect";
import { backoffMs, pause } from "./backoff.ts";
import { type Follow, Followers, type Listener } from "./followers.ts";
import type { NotifyUpdateResponse, TableService } from "./gen/croupier/v1/table_pb.ts";
import { Refusal } from "./refusal.ts";
import { NoSocket, PlaySocket, type SocketTarget } from "./socket.ts";
import type { Share } from "./tabs.ts";
import { Views } from "./views.ts";

export type { Follow, Listener };
export type Connection = "idle" | "live" | "reconnecting";

export interface FeedOptions {
  /** A stream that is silent for this long is opened again. 35 s when unset: two missed heartbeats. */
  silenceMs?: number;
  /** On grpc-web, shares the browser's few connections with the origin's other tabs. */
  share?: Share;
  /** Has the server send a large view's changes alone. Listeners still get the whole view. */
  viewPatches?: boolean;
  onConnection?: (connection: Connection) => void;
}

type Source = Pick<Client<typeof TableService>, "notifyUpdate">;
type Request = ReturnType<Followers["request"]>;

/** How long a tab that may not hold a stream waits between catching up. */
const REST_MS = 2000;

/** All of a page's tables on one stream, which it resumes by index whenever it breaks. */
export class Feed {
  readonly #followers = new Followers();
  readonly #source: Source;
  readonly #options: FeedOptions;
  readonly #socketTarget: (() => SocketTarget | undefined) | undefined;
  #run = new AbortController();
  #connection: Connection = "idle";
  #socket: PlaySocket | undefined;
  /** The upgrade has been refused, and grpc-web has not failed since. */
  #avoidsSocket = false;

  /** Where `socketTarget` gives one, it tries the WebSocket before `source`. */
  constructor(source: Source, options: FeedOptions = {}, socketTarget?: () => SocketTarget | undefined) {
    this.#socketTarget = socketTarget;
    this.#source = source;
    this.#options = options;
    if (options.share) options.share.onChange = () => this.#socket || this.reconnect();
  }

  /** Follows one table until it ends, or the returned function is called. */
  follow(table: Follow, listener: Listener): () => void {
    return this.#add(listener, table);
  }

  /**
   * Follows each table at which the player sits, now or later. The listener also gets the updates of
   * tables named in `follow`, and one with `error` set for a table that it hears no more of.
   */
  followMine(listener: Listener, options: Pick<Follow, "stayForChat"> = {}): () => void {
    return this.#add(listener, options);
  }

  /** Opens the stream anew at once: after signing in as someone else, or when the network is back. */
  reconnect(): void {
    this.#run.abort();
    this.#socket = undefined;
    const run = new AbortController();
    this.#run = run;
    // Deferred, so that many changes in a row open one stream.
    queueMicrotask(() => this.#keepOpen(run.signal));
  }

  #add(listener: Listener, table: Partial<Follow>): () => void {
    const remove = this.#followers.add(listener, table);
    this.#refresh(table.tableId);
    return () => {
      remove();
      this.#refresh(table.tableId);
    };
  }

  /** A socket can change what it follows of one table. Any other change takes a new stream. */
  #refresh(tableId: bigint | undefined): void {
    if (this.#socket && tableId !== undefined && !this.#followers.isIdle) this.#socket.refresh(tableId);
    else this.reconnect();
  }

  async #keepOpen(stopped: AbortSignal): Promise<void> {
    let failures = 0;
    while (!stopped.aborted) {
      const target = this.#avoidsSocket ? undefined : this.#socketTarget?.();
      const hold = Boolean(target) || (this.#options.share?.mayHold ?? true);
      const request = this.#followers.request(!hold);
      if (request.tables.length === 0 && !request.mine) return this.#report("idle");
      const openedAt = performance.now();
      let cause: unknown;
      try {
        await this.#read(request, target, hold, stopped);
        if (this.#followers.isIdle) continue;
      } catch (error) {
        if (stopped.aborted) return;
        this.#avoidsSocket = error instanceof NoSocket;
        if (this.#avoidsSocket) continue;
        if (Refusal.is(error, "ERROR_AUTHORIZATION", "ERROR_PARAM_INVALID", "ERROR_FORBIDDEN")) {
          this.#followers.refuseAll(error);
          continue;
        }
        cause = error;
        this.#report("reconnecting");
      }
      // A stream that breaks as soon as it opens is a failure too, or it would be retried in a tight loop.
      failures = performance.now() - openedAt > REST_MS ? 0 : failures + 1;
      await pause(hold ? backoffMs(failures, cause) : REST_MS, stopped);
    }
  }

  async *#open(
    request: Request,
    target: SocketTarget | undefined,
    signal: AbortSignal,
  ): AsyncIterable<NotifyUpdateResponse> {
    const onLive = (): void => this.#report("live");
    const { viewPatches = false } = this.#options;
    this.#socket = target && new PlaySocket(target, this.#followers, viewPatches);
    if (this.#socket) return yield* this.#socket.updates(signal, onLive);
    const updates = this.#source.notifyUpdate({ ...request, viewPatches }, { signal, onHeader: onLive });
    const views = new Views();
    for await (const update of updates) {
      views.restore(update);
      yield update;
    }
  }

  /** Reads one stream while there is anything to follow or, unless `hold` is set, until every table has caught up. */
  async #read(
    request: Request,
    target: SocketTarget | undefined,
    hold: boolean,
    stopped: AbortSignal,
  ): Promise<void> {
    const stream = new AbortController();
    const close = (): void => stream.abort();
    const silenceMs = this.#options.silenceMs ?? 35_000;
    const behind = new Set(request.tables.map(({ tableId }) => tableId));
    let silence = setTimeout(close, silenceMs);
    stopped.addEventListener("abort", close);
    try {
      for await (const update of this.#open(request, target, stream.signal)) {
        if (stopped.aborted) return;
        clearTimeout(silence);
        silence = setTimeout(close, silenceMs);
        if (update.tableId === 0n && !update.error) continue;

        this.#followers.deliver(update);
        if (update.gameState || update.error) behind.delete(update.tableId);
        if (this.#followers.isIdle || (!hold && behind.size === 0)) return;
      }
    } finally {
      // After `reconnect`, the socket is the next run's.
      if (!stopped.aborted) this.#socket = undefined;
      clearTimeout(silence);
      stopped.removeEventListener("abort", close);
      close();
    }
  }

  #report(connection: Connection): void {
    if (connection === this.#connection) return;
    this.#connection = connection;
    this.#options.onConnection?.(connection);
  }
}
