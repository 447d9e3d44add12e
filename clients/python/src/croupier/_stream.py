import queue
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

import grpc

from croupier._connection import Backoff, Connection
from croupier._errors import CroupierError, Failed, from_rpc_error
from croupier.v1.table_pb2 import Cursor, Event

M = TypeVar("M")
M_co = TypeVar("M_co", covariant=True)

# A message that comes this long after a stream opened resets the backoff.
_STABLE_AFTER = 1.0
_READ_AHEAD = 256


class StreamCall(Protocol[M_co]):
    def __iter__(self) -> Iterator[M_co]: ...
    def cancel(self) -> bool: ...


def ends_table(event: Event) -> bool:
    return event.event_type in ("table_finished", "table_aborted")


class Cursors(dict[int, Cursor]):
    """Where a new stream must take up each table that has not ended."""

    def add(self, table: int | Cursor) -> Cursor:
        cursor = Cursor()
        cursor.CopyFrom(Cursor(table_id=table) if isinstance(table, int) else table)
        self[cursor.table_id] = cursor
        return cursor

    def advance(self, table_id: int, events: Sequence[Event]) -> None:
        if events:
            cursor = self[table_id] if table_id in self else self.add(table_id)
            cursor.from_index = events[-1].event_index + 1
            cursor.last_event_time.CopyFrom(events[-1].time)


class _Reader(Generic[M]):
    """Reads a call on a thread, since gRPC cannot wait for one message with a timeout."""

    def __init__(self, call: StreamCall[M]) -> None:
        self._call = call
        self._is_stopped = False
        self.inbox: queue.Queue[M | CroupierError | None] = queue.Queue(_READ_AHEAD)
        threading.Thread(target=self._read, args=(call,), daemon=True).start()

    def _read(self, messages: Iterable[M]) -> None:
        try:
            for message in messages:
                self.inbox.put(message)
                if self._is_stopped:
                    return
            self.inbox.put(None)
        except grpc.RpcError as error:
            self.inbox.put(from_rpc_error(error))

    def stop(self) -> None:
        self._is_stopped = True
        self._call.cancel()
        # Frees the thread if it waits for room.
        while not self.inbox.empty():
            self.inbox.get()


class Watched(Generic[M]):
    """A stream that its owner opens again when it breaks. This delays that, and picks the lobby."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._server = connection.server
        self._backoff = Backoff(self._server.patience)
        self._reader: _Reader[M] | None = None
        self._route = 0
        self._opened_at = 0.0

    @property
    def is_closed(self) -> bool:
        return self._reader is None

    def open(self, call: StreamCall[M]) -> None:
        self._reader = _Reader(call)
        self._route = self._connection.route
        self._opened_at = time.monotonic()

    def close(self) -> None:
        if self._reader:
            self._reader.stop()
        self._reader = None

    def read(self, timeout: float) -> M | None:
        """None when the server has ended the stream. Raises TimeoutError if nothing comes."""
        assert self._reader
        try:
            message = self._reader.inbox.get(timeout=max(timeout, 0))
        except queue.Empty:
            raise TimeoutError from None
        if isinstance(message, CroupierError):
            raise message
        if time.monotonic() > self._opened_at + _STABLE_AFTER:
            self._backoff = Backoff(self._server.patience)
        return message

    def recover(self, cause: CroupierError | TimeoutError) -> None:
        """Closes the stream and waits. Raises the error if opening it again is no use."""
        error = Failed("the stream has gone silent") if isinstance(cause, TimeoutError) else cause
        self.close()
        self._connection.fail_over(self._route, error)
        delay = self._backoff.next_delay(error)
        if delay is None or not error.may_pass or self._connection.is_closed:
            self._backoff = Backoff(self._server.patience)
            raise error
        self._server.on_retry(error)
        time.sleep(delay)
