import type { DescMethod } from "@bufbuild/protobuf";
import type { Transport } from "@connectrpc/connect";
import { backoffMs, pause } from "./backoff.ts";
import { Refusal, typed } from "./refusal.ts";

const ATTEMPT_MS = 15_000;
const REPEATABLE = /^(Get|List|BuildMove$|Rematch$|UpdatePlayer$)/;

interface Keyed {
  requestId?: string;
  decisionId?: bigint;
}

/** `randomUUID` is missing from pages served over plain HTTP. */
export function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Gives a request an id if it takes one and has no decision's, so that the server can tell a retry from a second request. */
function withRequestId<T extends object>(method: DescMethod, input: T): T {
  const { requestId, decisionId } = input as Keyed;
  if (!method.input.field.requestId || requestId || decisionId) return input;
  return { ...input, requestId: newRequestId() };
}

function isSafeToRetry(method: DescMethod, { requestId, decisionId }: Keyed): boolean {
  return REPEATABLE.test(method.name) || Boolean(requestId) || Boolean(decisionId);
}

/** A move waits out a rate limit too, since a clock is running. */
function willPass(method: DescMethod, error: unknown): boolean {
  if (Refusal.is(error, "ERROR_RATE_LIMITED")) return ["PlayerTurn", "BuildMove"].includes(method.name);
  return Refusal.is(error, "ERROR_UNAVAILABLE") && error.rule !== "table_unreadable";
}

async function* typedErrors<T>(messages: AsyncIterable<T>): AsyncIterable<T> {
  try {
    yield* messages;
  } catch (error) {
    throw typed(error);
  }
}

/** Adds typed refusals to a transport, and retries for `patienceMs` the calls that are safe to retry. */
export function dependable(inner: Transport, patienceMs: number): Transport {
  return {
    async unary(method, signal, timeoutMs, header, input, context) {
      const request = withRequestId(method, input);
      const giveUpAt = performance.now() + (timeoutMs ?? patienceMs);
      for (let failures = 0; ; failures++) {
        const attemptMs = timeoutMs ? Math.max(1, Math.ceil(giveUpAt - performance.now())) : ATTEMPT_MS;
        try {
          return await inner.unary(method, signal, attemptMs, header, request, context);
        } catch (cause) {
          const error = typed(cause);
          const waitMs = backoffMs(failures, error);
          const retry = willPass(method, error) && isSafeToRetry(method, request as Keyed);
          if (!retry || performance.now() + waitMs > giveUpAt) throw error;
          await pause(waitMs, signal);
        }
      }
    },

    async stream(...call) {
      try {
        const response = await inner.stream(...call);
        return { ...response, message: typedErrors(response.message) };
      } catch (error) {
        throw typed(error);
      }
    },
  };
}
