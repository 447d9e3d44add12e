"""The Python client, driven by test_scenarios.py, which describes the arguments and the lines."""

import sys
from collections.abc import Iterable

from croupier import Client, Decision, Events, Lost, Moved, Refusal, Refused, Server
from croupier.v1.table_pb2 import Cursor, Event, PlayerTurnRequest


def print_events(events: Iterable[Event]) -> None:
    for event in events:
        print("event", event.event_index, event.event_type)


def ask(table_id: int, decision_id: int) -> PlayerTurnRequest:
    print("decision", decision_id)
    return PlayerTurnRequest(table_id=table_id, decision_id=decision_id, move=input().split())


def play(client: Client, cursor: Cursor) -> None:
    stream = client.play()
    stream.follow(cursor)
    for notice in stream:
        match notice:
            case Events(_, events):
                print_events(events)
            case Decision(table_id, decision):
                stream.turn(ask(table_id, decision.decision_id))
            case Moved():
                print("moved")
            case Refused(_, refusal):
                print("refused", refusal.reason)
            case Lost(_, refusal):
                raise refusal


def feed(client: Client, cursor: Cursor) -> None:
    answered = 0
    for message in client.follow_updates([cursor]):
        print_events(message.game_events)
        if message.HasField("error"):
            raise Refusal(message.error.reason, message.error.message, message.error.metadata)
        if message.game_decision.decision_id > answered:
            answered = message.game_decision.decision_id
            try:
                client.player_turn(ask(message.table_id, answered))
                print("moved")
            except Refusal as refusal:
                print("refused", refusal.reason)


way, url, ticket, table_id, from_index, stays, silence = sys.argv[1:]
start = Cursor(table_id=int(table_id), from_index=int(from_index), stay_for_chat=stays == "stay")
with Client(Server(url, silence=int(silence))).with_ticket(ticket) as player:
    try:
        (feed if way == "feed" else play)(player, start)
        print("ended")
    except Refusal as lost:
        print("lost", lost.reason)
