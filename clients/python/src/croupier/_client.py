import random
import uuid
from collections.abc import Callable, Generator, Iterable
from typing import Self, TypeVar

from croupier._connection import Connection, Server
from croupier._errors import Reason, Refusal
from croupier._feed import follow
from croupier._outbox import is_safe_to_resend
from croupier._play import Play
from croupier.v1 import lobby_pb2, table_pb2
from croupier.v1.lobby_pb2_grpc import LobbyServiceStub
from croupier.v1.table_pb2_grpc import TableServiceStub

T = TypeVar("T")


class Client:
    """One player on one connection, for use by one thread. It starts without a ticket."""

    def __init__(self, server: Server | str) -> None:
        self._connection = Connection(Server(server) if isinstance(server, str) else server)
        self.player_id = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def ticket(self) -> str:
        """Keep it for `with_ticket`."""
        return self._connection.ticket

    @property
    def lobby(self) -> LobbyServiceStub:
        """The generated client with the ticket attached. Do not keep it: fail-over replaces it."""
        return LobbyServiceStub(self._connection.channel)

    @property
    def tables(self) -> TableServiceStub:
        """As `lobby`, for play at a table."""
        return TableServiceStub(self._connection.channel)

    def retry(self, call: Callable[[], T]) -> T:
        """Makes a call again and again through an outage, so it must be safe to repeat."""
        return self._connection.retry(call, lambda error, _: error.is_outage)

    def guest(self, player_name: str) -> Self:
        request = lobby_pb2.SignInAsGuestRequest(player_name=player_name)
        return self._start_session(lambda: self.lobby.SignInAsGuest(request).session)

    def register(self, player_name: str, password: str) -> Self:
        request = lobby_pb2.RegisterRequest(player_name=player_name, password=password)
        return self._start_session(lambda: self.lobby.Register(request).session)

    def sign_in(self, player_name: str, password: str) -> Self:
        request = lobby_pb2.SignInRequest(player_name=player_name, password=password)
        return self._start_session(lambda: self.lobby.SignIn(request).session)

    def with_ticket(self, ticket: str) -> Self:
        """Carries on with the ticket of an earlier session, or with an API key."""
        ticket = ticket.strip()
        if not (ticket.isascii() and ticket.isprintable()):
            raise ValueError("a ticket holds nothing but printable ASCII")
        self._connection.ticket = ticket
        me = self._connection.try_each_lobby(
            lambda: self.lobby.GetPlayer(lobby_pb2.GetPlayerRequest())
        )
        self.player_id = me.player.player_id
        return self

    def _start_session(self, call: Callable[[], lobby_pb2.Session]) -> Self:
        session = self._connection.try_each_lobby(call)
        self._connection.ticket, self.player_id = session.ticket, session.player.player_id
        return self

    def create_table(self, request: lobby_pb2.CreateTableRequest) -> table_pb2.TableInfo:
        """Creates one table, however often it is retried. It does not seat the caller."""
        once = lobby_pb2.CreateTableRequest(request_id=uuid.uuid4().hex)
        once.MergeFrom(request)
        return self.retry(lambda: self.lobby.CreateTable(once)).table

    def get_table(self, table_id: int) -> table_pb2.GetTableResponse:
        return self.retry(
            lambda: self.tables.GetTable(table_pb2.GetTableRequest(table_id=table_id))
        )

    def join_table(self, table_id: int, invite_code: str = "") -> int:
        """Takes a slot, or finds the one that the player has."""
        request = lobby_pb2.JoinTableRequest(table_id=table_id, invite_code=invite_code)
        try:
            return self.retry(lambda: self.lobby.JoinTable(request)).slot_index
        except Refusal as refusal:
            if refusal.reason == Reason.JOINED_ALREADY:
                for slot in self.get_table(table_id).game_info.slots:
                    if slot.player_id == self.player_id:
                        return slot.slot_index
            raise

    def add_bot(
        self, table_id: int, level: lobby_pb2.BotLevel.ValueType = lobby_pb2.BOT_LEVEL_SIMPLE
    ) -> int:
        """Seats one built-in bot, and returns its slot."""
        request = lobby_pb2.AddBotRequest(
            table_id=table_id, level=level, request_id=uuid.uuid4().hex
        )
        return self.retry(lambda: self.lobby.AddBot(request)).slot_index

    def sit_with_bots(
        self, game: str, level: lobby_pb2.BotLevel.ValueType = lobby_pb2.BOT_LEVEL_SIMPLE
    ) -> int:
        """Starts a private game against built-in bots that never pause. Returns the table's id."""
        request = lobby_pb2.CreateTableRequest(game=game, private=True)
        request.pace.SetInParent()
        info = self.create_table(request)
        self.join_table(info.table_id)
        for _ in range(1, info.slot_count):
            self.add_bot(info.table_id, level)
        return info.table_id

    def player_turn(self, turn: table_pb2.PlayerTurnRequest) -> table_pb2.Event:
        """Makes a move once. It is not retried without a `decision_id` or a `request_id`."""
        return self._connection.retry(
            lambda: self.tables.PlayerTurn(turn).event,
            lambda error, _: error.may_pass and is_safe_to_resend(turn),
        )

    def wake_up(self, table_id: int) -> None:
        """Takes the slot back from the AI, if the AI has it."""
        try:
            self.retry(lambda: self.tables.WakeUp(table_pb2.WakeUpRequest(table_id=table_id)))
        except Refusal as refusal:
            if refusal.reason != Reason.NOT_SLEEPING:
                raise

    def say(self, table_id: int, text: str) -> None:
        request = table_pb2.SayRequest(table_id=table_id, text=text, request_id=uuid.uuid4().hex)
        self.retry(lambda: self.tables.Say(request))

    def build_move(self, table_id: int, move: Iterable[str]) -> table_pb2.Prompt:
        request = table_pb2.BuildMoveRequest(table_id=table_id, move=move)
        return self._connection.retry(
            lambda: self.tables.BuildMove(request).prompt, lambda error, _: error.may_pass
        )

    def random_turn(
        self, table_id: int, decision: table_pb2.GameDecision
    ) -> table_pb2.PlayerTurnRequest:
        """A random legal answer. It calls BuildMove only while questions remain."""
        prompt = decision.prompt
        move = list(prompt.move)
        while prompt.HasField("question"):
            question = prompt.question
            if question.HasField("text") or question.HasField("amounts"):
                move = self._listed_move(table_id, move)
                break
            if question.HasField("numbers"):
                move.append(str(random.randint(question.numbers.min, question.numbers.max)))
            else:
                move += random.sample(list(question.options), question.count)
            if question.last:
                break
            prompt = self.build_move(table_id, move)
            move = list(prompt.move)
        return table_pb2.PlayerTurnRequest(
            table_id=table_id, move=move, decision_id=decision.decision_id
        )

    def _listed_move(self, table_id: int, start: list[str]) -> list[str]:
        """For a question without options to draw from: a listed move that begins most like it."""
        request = table_pb2.ListMovesRequest(table_id=table_id)
        listed = self._connection.retry(
            lambda: self.tables.ListMoves(request).moves, lambda error, _: error.may_pass
        )
        moves = [list(move.keys) for move in listed]
        random.shuffle(moves)
        return max(moves, key=lambda keys: list(map(str.__eq__, keys, start)), default=[])

    def play(self) -> Play:
        return Play(self._connection)

    def follow_events(
        self, tables: Iterable[int | table_pb2.Cursor] = (), *, mine: bool = False
    ) -> Generator[table_pb2.NotifyEventsResponse, None, None]:
        """Each event once and in order, until all the tables have ended. With `mine`, for ever."""
        return follow(
            self._connection,
            lambda at: self.tables.NotifyEvents(
                table_pb2.NotifyEventsRequest(tables=at, mine=mine)
            ),
            tables,
            mine,
        )

    def follow_updates(
        self, tables: Iterable[int | table_pb2.Cursor] = (), *, mine: bool = False
    ) -> Generator[table_pb2.NotifyUpdateResponse, None, None]:
        """As `follow_events`, with the whole view in each message.

        A cursor with `view_patches` has less sent, and still gives the whole view.
        """
        return follow(
            self._connection,
            lambda at: self.tables.NotifyUpdate(
                table_pb2.NotifyUpdateRequest(tables=at, mine=mine)
            ),
            tables,
            mine,
        )
