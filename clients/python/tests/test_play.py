"""What is particular to this client. tests/clients has the scenarios that every client passes."""

import json

from conftest import Croupier
from faulty_proxy import Proxy

from croupier import Client, Decision, Events, Lost, Reason, Refused, Server
from croupier.v1.lobby_pb2 import CreateTableRequest
from croupier.v1.table_pb2 import Cursor, PlayerTurnRequest


def sit_for_one_hand(client: Client) -> int:
    request = CreateTableRequest(game="hearts", options_json='{"max_hands": 1}', pace={})
    table_id = client.create_table(request).table_id
    client.join_table(table_id)
    for _ in range(3):
        client.add_bot(table_id)
    return table_id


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


def test_following_again_drops_what_was_on_its_way(croupier: Croupier) -> None:
    with Client(croupier.url).guest("Ann") as ann:
        table_id, play = sit_for_one_hand(ann), ann.play()
        play.follow(table_id)
        next(notice for notice in play if isinstance(notice, Decision))
        ann.say(table_id, "On its way")
        play.follow(table_id)
        assert next(n for n in play if isinstance(n, Events)).events[0].event_index == 0


LARGE_GAME = """export default {
  name: "large", slots: 1, start: () => ({ count: 0 }), score: () => 0, kit: { vary() {} },
  view: ({ count }) => ({ count, ballast: Array(999).fill(7) }),
  stages: { counting: { next: ["finished"], awaits: () => 0, moves: {
    add: { apply: (state) => (++state.count === 3 ? "finished" : undefined) },
  } } },
};"""


def test_patches_give_whole_views(croupier: Croupier) -> None:
    croupier.publish(LARGE_GAME)
    with Client(croupier.url).guest("Ann") as ann:
        table_id, seen = ann.create_table(CreateTableRequest(game="large")).table_id, []
        ann.join_table(table_id)
        for update in ann.follow_updates([Cursor(table_id=table_id, view_patches=True)]):
            state, decision = update.game_state, update.game_decision
            if decision.decision_id > len(seen):
                assert json.loads(state.view_json) == {"count": len(seen), "ballast": [7] * 999}
                seen.append("patch" if state.view_patch_json else "whole")
                ann.player_turn(ann.random_turn(table_id, decision))
    assert seen == ["whole", "patch", "patch"]
