import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { backoffMs, pause } from "./backoff.ts";
import type { Followers } from "./followers.ts";
import {
  PlayRequestSchema,
  type PlayResponse,
  PlayResponseSchema,
  type PlayResult,
  type NotifyUpdateResponse as Update,
  NotifyUpdateResponseSchema as UpdateSchema,
} from "./gen/croupier/v1/table_pb.ts";
import { Refusal, unreachable } from "./refusal.ts";
import { Views } from "./views.ts";

export interface SocketTarget {
  /** The lobby's, with the scheme `http` or `https`. */
  url: string;
  /** Unset for the cookie's. */
  ticket: string | undefined;
}

/** The socket could not be opened, where grpc-web may still work. */
export class NoSocket extends Error {}

/** Some proxies neither pass an upgrade on nor refuse it. */
const UPGRADE_MS = 5000;

/** A table, or all of the player's own. */
type Subject = bigint | "mine";
type Request = MessageInitShape<typeof PlayRequestSchema>["request"];

/** One WebSocket, which follows what the followers want and gives the updates that NotifyUpdate would. */
export class PlaySocket {
  readonly #followers: Followers;
  readonly #target: SocketTarget;
  /** What each request to follow asks for. */
  readonly #thin: { views: true; viewPatches: boolean };
  readonly #closed = new AbortController();
  #socket: WebSocket | undefined;
  #lastTag = 0n;
  /** The latest request about each subject, until it has been granted or refused for good. */
  readonly #pending = new Map<Subject, { tag: bigint; failures: number }>();

  constructor(target: SocketTarget, followers: Followers, viewPatches: boolean) {
    this.#thin = { views: true, viewPatches };
    this.#target = target;
    this.#followers = followers;
  }

  /** Runs until `signal` aborts or the socket breaks. An update without a table is a sign of life. */
  async *updates(signal: AbortSignal, onLive: () => void): AsyncIterable<Update> {
    const views = new Views();
    try {
      for await (const { error, results, tables } of this.#responses(signal)) {
        // A proxy that rewrites Host spoils the cookie here, but not for calls.
        if (error) throw error.metadata.rule === "origin" ? new NoSocket() : new Refusal(error);
        if (signal.aborted) throw unreachable();
        onLive();
        yield create(UpdateSchema);
        for (const result of results) yield* this.#settle(result);
        for (const news of tables) {
          views.restore(news);
          // Until a follow is answered, the table's messages are those of the follow before it.
          if (this.#pending.has(news.tableId)) continue;
          yield { ...news, $typeName: UpdateSchema.typeName, error: news.ended ? undefined : news.error };
        }
      }
    } finally {
      this.#closed.abort();
    }
  }

  /** Tells the server what the followers now want of this subject. */
  refresh(subject: Subject, failures = 0): void {
    const { tables, mine, stayForChat } = this.#followers.request(false);
    if (subject === "mine") {
      if (mine) this.#send(subject, { case: "followMine", value: { ...this.#thin, stayForChat } }, failures);
      return;
    }
    const cursor = tables.find(({ tableId }) => tableId === subject);
    if (cursor) this.#send(subject, { case: "follow", value: { ...cursor, ...this.#thin } }, failures);
    else {
      this.#send(subject, { case: "unfollowTableId", value: subject }, failures);
      // The table may be one of the player's own, of which nothing has come yet.
      this.refresh("mine");
    }
  }

  /** Before the socket is open it sends nothing, since opening asks for all that is wanted then. */
  #send(subject: Subject, request: Request, failures = 0): void {
    if (!this.#socket || this.#socket.readyState !== WebSocket.OPEN) return;
    const tag = ++this.#lastTag;
    const ticket = tag === 1n ? this.#target.ticket : undefined;
    this.#pending.set(subject, { tag, failures });
    this.#socket.send(toBinary(PlayRequestSchema, create(PlayRequestSchema, { request, tag, ticket })));
  }

  #followAll(): void {
    for (const cursor of this.#followers.request(false).tables) {
      this.#send(cursor.tableId, { case: "follow", value: { ...cursor, ...this.#thin } });
    }
    this.refresh("mine");
  }

  *#settle({ tag, error }: PlayResult): Iterable<Update> {
    const [subject, sent] = [...this.#pending].find((entry) => entry[1].tag === tag) ?? [];
    if (subject === undefined || !sent) return;
    if (error?.retry) {
      pause(backoffMs(sent.failures, new Refusal(error)), this.#closed.signal).then(() => {
        if (this.#pending.get(subject) === sent) this.refresh(subject, sent.failures + 1);
      });
      return;
    }
    this.#pending.delete(subject);
    if (!error) return;
    if (subject === "mine") throw new Refusal(error);
    yield create(UpdateSchema, { tableId: subject, error });
  }

  async *#responses(signal: AbortSignal): AsyncIterable<PlayResponse> {
    const socket = this.#connect();
    const frames: ArrayBuffer[] = [];
    let [hasOpened, isOver, wake] = [false, false, (): void => {}];
    const end = (): void => {
      isOver = true;
      wake();
    };
    const upgrade = setTimeout(end, UPGRADE_MS);
    signal.addEventListener("abort", end);
    socket.onerror = socket.onclose = end;
    socket.onopen = () => {
      hasOpened = true;
      clearTimeout(upgrade);
      this.#followAll();
    };
    socket.onmessage = ({ data }) => {
      frames.push(data);
      wake();
    };
    try {
      while (frames.length > 0 || !isOver) {
        const frame = frames.shift();
        if (frame) yield fromBinary(PlayResponseSchema, new Uint8Array(frame));
        else await new Promise<void>((resolve) => (wake = resolve));
      }
      throw hasOpened ? unreachable() : new NoSocket();
    } finally {
      clearTimeout(upgrade);
      socket.close();
    }
  }

  #connect(): WebSocket {
    try {
      const url = new URL(`${this.#target.url.replace(/\/$/, "")}/play`, globalThis.location?.href);
      url.protocol = url.protocol.replace("http", "ws");
      this.#socket = new WebSocket(url, "croupier.v1.proto");
    } catch (cause) {
      // Node 20 has no WebSocket, and a page's security policy may forbid one.
      throw new NoSocket("", { cause });
    }
    this.#socket.binaryType = "arraybuffer";
    return this.#socket;
  }
}
