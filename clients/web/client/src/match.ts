import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Client } from "@connectrpc/connect";
import { backoffMs, pause } from "./backoff.ts";
import type { FindMatchRequestSchema, LobbyService } from "./gen/croupier/v1/lobby_pb.ts";
import { Refusal } from "./refusal.ts";
import { newRequestId } from "./transport.ts";

type Wish = Omit<MessageInitShape<typeof FindMatchRequestSchema>, "$typeName">;

/** Waits in the queue, through restarts of the server, and gives the table. `signal` ends the search. */
export async function findMatch(
  lobby: Pick<Client<typeof LobbyService>, "findMatch">,
  wish: Wish,
  signal?: AbortSignal,
): Promise<bigint> {
  const request = { ...wish, requestId: wish.requestId || newRequestId() };
  for (let failures = 0; ; failures++) {
    let cause: unknown;
    try {
      for await (const { tableId } of lobby.findMatch(request, { signal })) {
        if (tableId) return tableId;
        failures = 0;
      }
    } catch (error) {
      if (!Refusal.is(error, "ERROR_UNAVAILABLE")) throw error;
      cause = error;
    }
    await pause(backoffMs(failures, cause), signal);
    signal?.throwIfAborted();
  }
}
