// The studio's side. It is an entry of its own, `@croupier/client/admin`, so that no player's bundle holds it.
import { type Client, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AdminService } from "./gen/croupier/v1/admin_pb.ts";
import { dependable } from "./transport.ts";

export * from "./gen/croupier/v1/admin_pb.ts";

export type Admin = Client<typeof AdminService>;

export interface AdminOptions {
  /** A lobby, or the address of its `--admin-listen`. */
  url: string;
  /** A service key. */
  key: string;
  /** How long a call that is safe to retry goes on trying. One minute, when unset. */
  patienceMs?: number;
}

/** The AdminService. A refused call rejects with a `Refusal`. */
export function connectAdmin({ url, key, patienceMs = 60_000 }: AdminOptions): Admin {
  const bearer: Interceptor = (next) => (request) => {
    request.header.set("authorization", `Bearer ${key}`);
    return next(request);
  };
  const transport = createConnectTransport({ baseUrl: url, interceptors: [bearer], useBinaryFormat: true });
  return createClient(AdminService, dependable(transport, patienceMs));
}
