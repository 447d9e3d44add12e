import itertools
import math
import queue
import time
from collections.abc import Iterator
from dataclasses import dataclass

from croupier._connection import Backoff
from croupier.v1.table_pb2 import PlayerTurnRequest, PlayRequest


def is_safe_to_resend(turn: PlayerTurnRequest) -> bool:
    """Without either id, a second attempt could make a second move."""
    return bool(turn.decision_id or turn.request_id)


@dataclass
class Pending:
    request: PlayRequest
    backoff: Backoff

    @property
    def is_repeatable(self) -> bool:
        return not self.request.HasField("turn") or is_safe_to_resend(self.request.turn)

    @property
    def table_to_follow(self) -> int | None:
        tables = {
            "follow": self.request.follow.table_id,
            "unfollow_table_id": self.request.unfollow_table_id,
        }
        return tables.get(self.request.WhichOneof("request") or "")


class Outbox:
    """A Play stream's requests, each kept until its result has come."""

    def __init__(self) -> None:
        self.pending: dict[int, Pending] = {}
        self.follows: dict[int, int] = {}
        """By table, the tag of its pending follow or unfollow."""
        self._due: dict[int, float] = {}
        self._tags = itertools.count(1)
        self._wire: queue.SimpleQueue[PlayRequest | None] | None = None

    @property
    def awaits_result(self) -> bool:
        return len(self.pending) > len(self._due)

    def send(self, pending: Pending, delay: float = 0) -> None:
        tag = pending.request.tag = next(self._tags)
        if (table_id := pending.table_to_follow) is not None:
            # An earlier follow or unfollow is dropped, since resending it would undo this one.
            self.settle(self.follows.get(table_id, 0))
            self.follows[table_id] = tag
        self.pending[tag] = pending
        if delay:
            self._due[tag] = time.monotonic() + delay
        elif self._wire:
            self._wire.put(pending.request)

    def settle(self, tag: int) -> Pending | None:
        self._due.pop(tag, None)
        pending = self.pending.pop(tag, None)
        if pending and pending.table_to_follow is not None:
            del self.follows[pending.table_to_follow]
        return pending

    def send_due(self) -> float:
        """Sends the postponed requests whose time has come. Returns the seconds until the next."""
        now = time.monotonic()
        for tag in [tag for tag, due in self._due.items() if due <= now]:
            if pending := self.settle(tag):
                self.send(pending)
        return min(self._due.values(), default=math.inf) - now

    def restart(self) -> Iterator[PlayRequest]:
        """The requests of a new stream, from the moves that the old one left unanswered."""
        self.hang_up()
        unanswered, self.pending, self.follows, self._due = self.pending, {}, {}, {}
        self._wire = queue.SimpleQueue()
        for pending in unanswered.values():
            if pending.request.WhichOneof("request") in ("turn", "wake_up"):
                self.send(pending)
        return iter(self._wire.get, None)

    def hang_up(self) -> None:
        """Ends the thread on which gRPC waits for requests."""
        if self._wire:
            self._wire.put(None)
        self._wire = None
