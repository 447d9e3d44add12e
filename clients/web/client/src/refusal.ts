import { fromBinary } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { type TableError, TableErrorSchema } from "./gen/croupier/v1/table_pb.ts";

export type Reason =
  | "ERROR_AUTHORIZATION"
  | "ERROR_RATE_LIMITED"
  | "ERROR_PARAM_INVALID"
  | "ERROR_JOINED_ALREADY"
  | "ERROR_NAME_TAKEN"
  | "ERROR_FORBIDDEN"
  | "ERROR_NO_SLOT"
  | "ERROR_NOT_JOINED"
  | "ERROR_STALE_DECISION"
  | "ERROR_GAME_STATE"
  | "ERROR_SLEEPING"
  | "ERROR_NOT_SLEEPING"
  | "ERROR_CURRENT_PLAYER"
  | "ERROR_ILLEGAL_MOVE"
  | "ERROR_NO_CHIPS"
  | "ERROR_UNAVAILABLE";

/**
 * The codes that a failed fetch, a cut response or a gateway's error page turn into. A proxy that has
 * dropped its route answers 404, which gRPC calls unimplemented.
 */
const BROKEN_CONNECTION = [
  Code.Unknown,
  Code.Unavailable,
  Code.Unimplemented,
  Code.DeadlineExceeded,
  Code.DataLoss,
  Code.Internal,
  Code.ResourceExhausted,
];

/** A refused request. It changed nothing, unless the reason is `ERROR_UNAVAILABLE`. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly reason: Reason;
  /** The parameter at fault. */
  readonly field: string | undefined;
  /** A stable key to translate, such as `must_follow_suit`. */
  readonly rule: string | undefined;
  /** Advice for this player alone. */
  readonly hint: string | undefined;
  /** How long the server has asked to be left alone. */
  readonly retryAfterMs: number;

  constructor(error: Pick<TableError, "reason" | "message" | "metadata">, options?: ErrorOptions) {
    super(error.message, options);
    this.reason = error.reason as Reason;
    this.field = error.metadata.field;
    this.rule = error.metadata.rule;
    this.hint = error.metadata.hint;
    this.retryAfterMs = Number(error.metadata.retry_after_ms ?? 0);
  }

  static is(error: unknown, ...reasons: Reason[]): error is Refusal {
    return error instanceof Refusal && reasons.includes(error.reason);
  }
}

/** A `Refusal` where the server refused or could not be reached; otherwise the error itself. */
export function typed(error: unknown): unknown {
  if (!(error instanceof ConnectError)) return error;
  for (const detail of error.details) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") {
      // TableError numbers `reason` and `metadata` as ErrorInfo does, which saves generating that.
      const { reason, metadata } = fromBinary(TableErrorSchema, detail.value);
      return new Refusal({ reason, metadata, message: error.rawMessage }, { cause: error });
    }
  }
  return BROKEN_CONNECTION.includes(error.code) ? unreachable(error) : error;
}

export function unreachable(cause?: unknown): Refusal {
  const message = "the server cannot be reached";
  return new Refusal({ reason: "ERROR_UNAVAILABLE", message, metadata: {} }, { cause });
}
