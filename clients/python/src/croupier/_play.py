from collections import deque
from typing import Self

from croupier._connection import Backoff, Connection
from croupier._errors import CroupierError, Failed, Reason, Refusal, from_table_error
from croupier._notices import Asleep, Decision, Ended, Events, Lost, Moved, Notice, Refused
from croupier._outbox import Outbox, Pending
from croupier._stream import Cursors, Watched, ends_table
from croupier.v1 import table_pb2 as pb
from croupier.v1.table_pb2_grpc import TableServiceStub


class Play:
    """Any number of tables on one stream, which survives its connection.

    Iterating yields notices for as long as a table is followed or a request is unanswered. After a
    break it follows the tables again from where it was, and sends unanswered moves again.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._server = connection.server
        self._stream: Watched[pb.PlayResponse] = Watched(connection)
        self._outbox = Outbox()
        self._cursors = Cursors()
        # By table, the last decision handed out, so that a reconnection does not repeat it.
        self._offered: dict[int, int] = {}
        # By table, its final event, while the stream stays for the chat.
        self._ends: dict[int, pb.Event] = {}
        self._notices: deque[Notice] = deque()

    def follow(self, table: int | pb.Cursor) -> None:
        """Follows a table from its first event, or from a cursor."""
        cursor = self._cursors.add(table)
        self._offered.pop(cursor.table_id, None)
        self._send(pb.PlayRequest(follow=cursor))

    def unfollow(self, table_id: int) -> None:
        self._forget(table_id)
        self._send(pb.PlayRequest(unfollow_table_id=table_id))

    def turn(self, turn: pb.PlayerTurnRequest) -> None:
        """Sends a move. Its outcome comes as `Moved` or `Refused`."""
        self._send(pb.PlayRequest(turn=turn))

    def wake_up(self, table_id: int) -> None:
        self._send(pb.PlayRequest(wake_up=pb.WakeUpRequest(table_id=table_id)))

    def close(self) -> None:
        self._outbox.hang_up()
        self._stream.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Notice:
        while not self._notices:
            if not self._cursors and not self._outbox.pending:
                self.close()
                raise StopIteration
            try:
                self._receive()
            except (CroupierError, TimeoutError) as error:
                self._outbox.hang_up()
                self._give_up_unrepeatable()
                self._stream.recover(error)
        return self._notices.popleft()

    def _send(self, request: pb.PlayRequest) -> None:
        self._outbox.send(Pending(request, Backoff(self._server.patience)))

    def _receive(self) -> None:
        if self._stream.is_closed:
            requests = self._outbox.restart()
            for cursor in self._cursors.values():
                self._send(pb.PlayRequest(follow=cursor))
            self._stream.open(TableServiceStub(self._connection.channel).Play(requests))
        next_due = self._outbox.send_due()
        limit = self._server.silence
        if self._outbox.awaits_result:
            limit = min(limit, self._server.call_timeout)
        try:
            response = self._stream.read(min(limit, next_due))
        except TimeoutError:
            if next_due < limit:
                return
            raise
        if response is None:
            raise Failed("the stream ended early")
        for result in response.results:
            self._settle(result)
        for message in response.tables:
            self._update(message)

    def _give_up_unrepeatable(self) -> None:
        unknown = Refusal(Reason.UNAVAILABLE, "the stream broke before the move was answered", {})
        for tag, pending in list(self._outbox.pending.items()):
            if not pending.is_repeatable:
                self._refused(self._outbox.pending.pop(tag), unknown)

    def _update(self, message: pb.NotifyEventsResponse) -> None:
        table_id = message.table_id
        # Until a follow is answered, the table's messages are those of the follow before it.
        if table_id not in self._cursors or table_id in self._outbox.follows:
            return
        events = list(message.game_events)
        self._cursors.advance(table_id, events)
        self._ends.update((table_id, event) for event in events if ends_table(event))
        if events:
            self._notices.append(Events(table_id, events))
        if message.ended and table_id in self._ends:
            self._notices.append(Ended(table_id, self._ends[table_id]))
            self._forget(table_id)
        elif message.HasField("error"):
            self._lose(table_id, from_table_error(message.error))
        elif message.ended:
            self._lose(table_id, Refusal(Reason.GAME_STATE, "the game is over", {}))
        elif message.HasField("game_decision"):
            decision = message.game_decision
            if decision.sleep:
                self._notices.append(Asleep(table_id))
            elif decision.decision_id not in (0, self._offered.get(table_id)):
                self._notices.append(Decision(table_id, decision))
            self._offered[table_id] = decision.decision_id

    def _settle(self, result: pb.PlayResult) -> None:
        pending = self._outbox.settle(result.tag)
        if pending and result.HasField("error"):
            self._refused(pending, from_table_error(result.error))
        elif pending and pending.request.HasField("turn"):
            self._notices.append(Moved(pending.request.turn))

    def _refused(self, pending: Pending, refusal: Refusal) -> None:
        request = pending.request
        is_worth_it = refusal.may_pass and pending.is_repeatable
        if is_worth_it and (delay := pending.backoff.next_delay(refusal)):
            self._server.on_retry(refusal)
            self._outbox.send(pending, delay)
        elif request.HasField("turn"):
            self._notices.append(Refused(request.turn, refusal))
        elif request.HasField("follow"):
            self._lose(request.follow.table_id, refusal)

    def _lose(self, table_id: int, refusal: Refusal) -> None:
        if table_id in self._cursors:
            self._forget(table_id)
            self._notices.append(Lost(table_id, refusal))

    def _forget(self, table_id: int) -> None:
        self._cursors.pop(table_id, None)
        self._ends.pop(table_id, None)
        self._offered.pop(table_id, None)
