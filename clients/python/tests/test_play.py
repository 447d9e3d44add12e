from collections.abc import Callable

import pytest
from conftest import Croupier
from proxy import Proxy

from croupier import (
    Client,
    CroupierError,
    Decision,
    Ended,
    Events,
    Lost,
    Moved,
    Reason,
    Refused,
    Server,
)
from croupier.v1.lobby_pb2 import CreateTableRequest
from croupier.v1.table_pb2 import Cursor, Event, PlayerTurnRequest

# A pass and thirteen cards.
MOVES_IN_A_HAND = 14


def sit_for_one_hand(client: Client) -> int:
    request = CreateTableRequest(game="hearts", options_json='{"max_hands": 1}', pace={})
    table_id = client.create_table(request).table_id
    client.join_table(table_id)
    for _ in range(3):
        client.add_bot(table_id)
    return table_id


def assert_whole_game(events: list[Event]) -> None:
    assert [event.event_index for event in events] == list(range(len(events)))
    assert events[-1].event_type == "table_finished"
    assert "player_slept" not in {event.event_type for event in events}


def play_on_stream(client: Client, fault: Callable[[], None]) -> None:
    play = client.play()
    play.follow(sit_for_one_hand(client))
    events: list[Event] = []
    offered, made = [], []
    for notice in play:
        match notice:
            case Events(_, more):
                events += more
            case Decision(table_id, decision):
                offered.append(decision.decision_id)
                if len(offered) in (3, 9):
                    fault()
                play.turn(client.random_turn(table_id, decision))
            case Moved(turn):
                made.append(turn.decision_id)
            # Its answer was lost, and the next move got through before it was sent again.
            case Refused(turn, refusal) if refusal.reason == Reason.STALE_DECISION:
                made.append(turn.decision_id)
            case _:
                assert isinstance(notice, Ended)
    assert_whole_game(events)
    assert len(set(offered)) == MOVES_IN_A_HAND
    assert sorted(made) == offered


def play_by_calls(client: Client, fault: Callable[[], None]) -> None:
    events: list[Event] = []
    answered = {0}
    for message in client.follow_updates([sit_for_one_hand(client)]):
        events += message.game_events
        if message.game_decision.decision_id not in answered:
            answered.add(message.game_decision.decision_id)
            if len(answered) in (3, 9):
                fault()
            client.player_turn(client.random_turn(message.table_id, message.game_decision))
    assert_whole_game(events)
    assert len(answered) == 1 + MOVES_IN_A_HAND


@pytest.mark.parametrize("finish_a_game", [play_on_stream, play_by_calls])
@pytest.mark.parametrize("fault", ["cut", "swallow", "restart"])
def test_a_game_goes_on_through_faults(
    croupier: Croupier,
    proxy: Proxy,
    finish_a_game: Callable[[Client, Callable[[], None]], None],
    fault: str,
) -> None:
    def restart() -> None:
        croupier.kill()
        croupier.start(croupier.address)

    retried: list[CroupierError] = []
    faults = {"cut": proxy.cut, "swallow": proxy.swallow_answers, "restart": restart}
    server = Server(proxy.url, call_timeout=3, on_retry=retried.append)
    with Client(server).guest("Ann") as ann:
        finish_a_game(ann, faults[fault])
    assert retried


def test_a_silent_stream_resumes_on_the_next_lobby(croupier: Croupier, proxy: Proxy) -> None:
    with Client(Server([proxy.url, croupier.url], silence=1)).guest("Ann") as ann:
        table_id = ann.create_table(CreateTableRequest(game="hearts")).table_id
        ann.join_table(table_id)
        feed = ann.follow_events(mine=True)
        seen = next(feed).game_events
        proxy.swallow_answers()
        with Client(croupier.url).guest("Bob") as bob:
            bob.join_table(table_id)
        missed = next(feed).game_events
        feed.close()
    assert [(e.event_index, e.event_type) for e in missed] == [(len(seen), "player_joined")]


def test_a_refused_move_or_table_leaves_the_stream_open(croupier: Croupier) -> None:
    with Client(croupier.url).guest("Ann") as ann:
        play = ann.play()
        play.follow(Cursor(table_id=4096))
        play.follow(table_id := sit_for_one_hand(ann))
        play.turn(PlayerTurnRequest(table_id=table_id, move=["pass", "QS", "QS", "QS"]))
        reasons = {}
        for notice in play:
            if isinstance(notice, Lost | Refused):
                reasons[type(notice)] = notice.refusal.reason
            if len(reasons) == 2:
                play.unfollow(table_id)
    assert reasons == {Lost: Reason.PARAM_INVALID, Refused: Reason.ILLEGAL_MOVE}


def test_following_again_brings_the_open_decision_again(croupier: Croupier) -> None:
    with Client(croupier.url).guest("Ann") as ann:
        table_id, play, offered = sit_for_one_hand(ann), ann.play(), []
        for _ in range(2):
            play.follow(table_id)
            offered.append(next(n.decision.decision_id for n in play if isinstance(n, Decision)))
        assert offered == [1, 1]
