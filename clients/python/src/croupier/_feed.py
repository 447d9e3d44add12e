import json
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

import jsonpatch

from croupier._connection import Connection
from croupier._errors import CroupierError, Failed
from croupier._stream import Cursors, StreamCall, Watched
from croupier.v1.table_pb2 import Cursor, GameState, NotifyEventsResponse, NotifyUpdateResponse

M = TypeVar("M", NotifyEventsResponse, NotifyUpdateResponse)


def follow(
    connection: Connection,
    call: Callable[[Iterable[Cursor]], StreamCall[M]],
    tables: Iterable[int | Cursor],
    mine: bool,
) -> Generator[M, None, None]:
    """Tables' messages, with each event once and in order however often the stream breaks."""
    cursors = Cursors()
    views: dict[int, str] = {}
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
            if message.HasField("game_state"):
                views[message.table_id] = _whole_view(
                    message.game_state, views.get(message.table_id, "")
                )
            if message.ended or message.HasField("error"):
                views.pop(message.table_id, None)
                cursors.pop(message.table_id, None)
            if message.table_id:
                yield message


def _whole_view(state: GameState, last_view: str) -> str:
    """Fills in `view_json` where the server has sent a patch in its place."""
    if state.view_patch_json:
        view = jsonpatch.apply_patch(json.loads(last_view), state.view_patch_json, in_place=True)
        state.view_json = json.dumps(view, ensure_ascii=False, separators=(",", ":"))
    return state.view_json
