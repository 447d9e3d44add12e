from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

from croupier._connection import Connection
from croupier._errors import CroupierError, Failed
from croupier._stream import Cursors, StreamCall, Watched
from croupier.v1.table_pb2 import Cursor, NotifyEventsResponse, NotifyUpdateResponse

M = TypeVar("M", NotifyEventsResponse, NotifyUpdateResponse)


def follow(
    connection: Connection,
    call: Callable[[Iterable[Cursor]], StreamCall[M]],
    tables: Iterable[int | Cursor],
    mine: bool,
) -> Generator[M, None, None]:
    """Tables' messages, with each event once and in order however often the stream breaks."""
    cursors = Cursors()
    for table in tables:
        cursors.add(table)
    with closing(Watched[M](connection)) as stream:
        while mine or cursors:
            if stream.is_closed:
                stream.open(call(cursors.values()))
            try:
                message = stream.read(connection.server.silence)
                if message is None:
                    raise Failed("the stream ended early")
            except (CroupierError, TimeoutError) as error:
                stream.recover(error)
                continue
            cursors.advance(message.table_id, message.game_events)
            if message.ended or message.HasField("error"):
                cursors.pop(message.table_id, None)
            if message.table_id:
                yield message
