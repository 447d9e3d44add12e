import { type Client, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Feed, type FeedOptions } from "./feed.ts";
import { LobbyService, type Session } from "./gen/croupier/v1/lobby_pb.ts";
import { TableService } from "./gen/croupier/v1/table_pb.ts";
import { dependable } from "./transport.ts";

export interface CroupierOptions extends FeedOptions {
  /** The lobby, such as `http://127.0.0.1:8080`. */
  url: string;
  /** A ticket or an API key. Signing in replaces it. */
  ticket?: string;
  /** In a browser: rely on the HttpOnly cookie, which outlives a reload, and keep no ticket. */
  cookie?: boolean;
  /** What the feed runs on. The WebSocket, when unset; where that cannot be opened, grpc-web stands in. */
  transport?: "websocket" | "grpc-web";
  /** How long a call that is safe to retry goes on trying. One minute, when unset. */
  patienceMs?: number;
}

/** One player's connection to a lobby. A refused call rejects with a `Refusal`. */
export class Croupier {
  readonly lobby: Client<typeof LobbyService>;
  readonly tables: Client<typeof TableService>;
  readonly feed: Feed;
  ticket: string | undefined;

  constructor(options: CroupierOptions) {
    this.ticket = options.ticket;
    const credentials = options.cookie ? "include" : "omit";
    const grpcWeb = createGrpcWebTransport({
      baseUrl: options.url,
      interceptors: options.cookie ? [] : [this.#bearer],
      fetch: (input, init) => fetch(input, { ...init, credentials }),
    });
    const transport = dependable(grpcWeb, options.patienceMs ?? 60_000);
    this.lobby = createClient(LobbyService, transport);
    this.tables = createClient(TableService, transport);
    this.feed = new Feed(this.tables, options, () => {
      const ticket = options.cookie ? undefined : this.ticket;
      // A socket always brings the cookie along, which must not sign in a client that has no ticket.
      const mayUse = options.transport !== "grpc-web" && (options.cookie || ticket);
      return mayUse ? { url: options.url, ticket } : undefined;
    });
  }

  readonly #bearer: Interceptor = (next) => async (request) => {
    if (this.ticket) request.header.set("authorization", `Bearer ${this.ticket}`);
    const response = await next(request);
    const { session } = response.message as { session?: Session };
    if (session) this.ticket = session.ticket;
    if (request.method === LobbyService.method.signOut) this.ticket = undefined;
    return response;
  };
}
