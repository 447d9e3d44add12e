from collections.abc import Mapping
from enum import StrEnum
from typing import cast

import grpc
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from grpc_status import rpc_status

from croupier.v1.table_pb2 import TableError

# All that a broken connection, or a proxy without a back end, turns into. A proxy that has dropped
# its route answers 404, which gRPC calls UNIMPLEMENTED.
_OUTAGES = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.UNIMPLEMENTED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.DATA_LOSS,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
}


class Reason(StrEnum):
    AUTHORIZATION = "ERROR_AUTHORIZATION"
    RATE_LIMITED = "ERROR_RATE_LIMITED"
    PARAM_INVALID = "ERROR_PARAM_INVALID"
    JOINED_ALREADY = "ERROR_JOINED_ALREADY"
    NAME_TAKEN = "ERROR_NAME_TAKEN"
    FORBIDDEN = "ERROR_FORBIDDEN"
    NO_SLOT = "ERROR_NO_SLOT"
    NOT_JOINED = "ERROR_NOT_JOINED"
    STALE_DECISION = "ERROR_STALE_DECISION"
    GAME_STATE = "ERROR_GAME_STATE"
    SLEEPING = "ERROR_SLEEPING"
    NOT_SLEEPING = "ERROR_NOT_SLEEPING"
    CURRENT_PLAYER = "ERROR_CURRENT_PLAYER"
    ILLEGAL_MOVE = "ERROR_ILLEGAL_MOVE"
    NO_CHIPS = "ERROR_NO_CHIPS"
    UNAVAILABLE = "ERROR_UNAVAILABLE"


class CroupierError(Exception):
    is_outage = False
    """The server or the way to it is down, and the same request may succeed later."""

    may_pass = False
    """An outage or a rate limit. Moves and streams wait out both, since a clock is running."""

    retry_after = 0.0
    """The seconds for which the server has asked to be left alone."""


class Refusal(CroupierError):
    """The server's own answer. It changed nothing, unless the reason is UNAVAILABLE."""

    def __init__(self, reason: str, message: str, metadata: Mapping[str, str]) -> None:
        super().__init__(f"{message} ({reason})")
        self.reason = reason
        """Equal to a `Reason`, unless the server is newer than this package."""
        self.message = message
        self.metadata = dict(metadata)
        """`field`, `rule`, `hint` and `retry_after_ms`, where they apply."""
        # No engine can load an unreadable table, and waiting will not change that.
        self.is_outage = reason == Reason.UNAVAILABLE and metadata.get("rule") != "table_unreadable"
        self.may_pass = self.is_outage or reason == Reason.RATE_LIMITED
        self.retry_after = int(metadata.get("retry_after_ms", 0)) / 1000


class Failed(CroupierError):
    """No answer came from Croupier, so the request may or may not have been carried out."""

    def __init__(self, message: str, code: grpc.StatusCode = grpc.StatusCode.UNAVAILABLE) -> None:
        super().__init__(message)
        self.code = code
        self.is_outage = self.may_pass = code in _OUTAGES


def from_table_error(error: TableError) -> Refusal:
    refusal = Refusal(error.reason, error.message, error.metadata)
    refusal.may_pass = error.retry
    return refusal


def from_rpc_error(error: grpc.RpcError) -> CroupierError:
    call = cast(grpc.Call, error)
    status = rpc_status.from_call(call)
    info = ErrorInfo()
    if status and any(detail.Unpack(info) for detail in status.details):
        return Refusal(info.reason, status.message, info.metadata)
    return Failed(call.details() or call.code().name, call.code())
