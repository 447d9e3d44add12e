"""The scenarios that every client passes, in each of its ways to follow a table.

Each client has a driver, which takes WAY URL TICKET TABLE_ID FROM_INDEX stay|go SILENCE_SECONDS. It prints
`event INDEX TYPE` for each event. At `decision ID` it reads a move's keys, and then prints `moved` or
`refused REASON`. Its last line is `ended` or `lost REASON`.
"""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from programs import Failed, until
from scene import CLIENTS, Scene

# A pass and thirteen cards.
MOVES_IN_A_HAND = 14


def each_event_and_move_counts_once_through_faults(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=False)
    scene.follow(scene.ada)
    for number in range(1, MOVES_IN_A_HAND + 1):
        assert scene.wait_for("decision") == f"decision {number}"
        keys = scene.legal_move()
        match number:
            case 3:
                scene.proxy.cut()
            case 6:
                scene.kill_server()
                scene.start_server()
            case 9:
                scene.proxy.error_pages = [404, 502]
                scene.proxy.cut()
        scene.move(keys)
    assert scene.last_line() == "ended"
    assert scene.printed("event") == scene.history()
    assert scene.lines.count("moved") == MOVES_IN_A_HAND
    assert scene.proxy.error_pages == []
    assert (scene.proxy.upgrades > 0) == scene.client.endswith("websocket")


def a_move_whose_answer_is_lost_is_made_once(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=False)
    scene.follow(scene.ada)
    scene.wait_for("decision")
    scene.move(scene.legal_move())
    scene.wait_for("decision")
    keys, before = scene.legal_move(), scene.history()
    scene.proxy.swallow_answers()
    scene.move(keys)
    until("the move is made", lambda: scene.history() != before)
    scene.proxy.cut()
    assert scene.wait_for("decision") == "decision 3"
    scene.move(scene.legal_move())
    while scene.lines.count("moved") < 3:
        if scene.wait_for("moved", "decision") != "moved":
            scene.move(scene.legal_move())
    assert scene.printed("refused") == []


def a_move_waits_out_a_rate_limit(scene: Scene) -> None:
    scene.start_server("--limit=calls=20/1s")
    scene.seat(bo=False)
    scene.follow(scene.ada)
    scene.wait_for("decision")
    keys = scene.legal_move()
    with pytest.raises(Failed, match="ERROR_RATE_LIMITED"):
        while True:
            scene.legal_move()
    scene.move(keys)
    assert scene.wait_for("moved", "refused") == "moved"


def a_silent_stream_is_resumed_without_a_gap(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=True)
    scene.follow(scene.ada, silence=1)
    scene.wait_for("player_joined")
    scene.proxy.swallow_answers()
    scene.at_table(scene.bo, "TableService/Say", text="Hello")
    scene.wait_for("said")
    assert scene.printed("event") == scene.history()


def chat_after_the_end_comes_to_a_client_that_stays(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=True)
    scene.follow(scene.ada, stay=True)
    scene.at_table(scene.ada, "LobbyService/CloseTable")
    scene.wait_for("table_aborted")
    scene.proxy.cut()
    scene.at_table(scene.bo, "TableService/Say", text="Oh well")
    scene.wait_for("said")
    assert scene.printed("event") == scene.history()

    scene.lines.clear()
    scene.follow(scene.ada, len(scene.history()))
    # Play has no final event to end with, so it reports the table as lost.
    assert scene.last_line() in ("ended", "lost ERROR_GAME_STATE")
    assert scene.printed("event") == []


def a_refusal_that_will_not_pass_ends_the_following(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=True)
    scene.follow(scene.guest("Stranger"))
    assert scene.last_line() == "lost ERROR_NOT_JOINED"
    scene.follow(scene.ada)
    scene.wait_for("player_joined")
    scene.call(scene.ada, "LobbyService/SignOut")
    assert scene.last_line() == "lost ERROR_AUTHORIZATION"


def events_that_a_restore_has_lost_are_noticed(scene: Scene) -> None:
    scene.start_server()
    scene.seat(bo=True)
    scene.kill_server()
    backup = shutil.copytree(scene.folder, f"{scene.folder} backup")
    scene.start_server()
    scene.at_table(scene.bo, "TableService/Say", text="Lost")
    scene.follow(scene.ada)
    scene.wait_for("said")

    scene.proxy.is_down = True
    scene.kill_server()
    shutil.rmtree(scene.folder)
    shutil.move(backup, scene.folder)
    scene.start_server()
    for text in ("One", "Two"):
        scene.at_table(scene.bo, "TableService/Say", text=text)
    scene.proxy.is_down = False
    assert scene.last_line() == "lost ERROR_PARAM_INVALID"


@pytest.mark.parametrize(
    "scenario",
    [
        each_event_and_move_counts_once_through_faults,
        a_move_whose_answer_is_lost_is_made_once,
        a_move_waits_out_a_rate_limit,
        a_silent_stream_is_resumed_without_a_gap,
        chat_after_the_end_comes_to_a_client_that_stays,
        a_refusal_that_will_not_pass_ends_the_following,
        events_that_a_restore_has_lost_are_noticed,
    ],
)
def test_every_client(scenario: Callable[[Scene], None], tmp_path: Path) -> None:
    """The clients run side by side, since they mostly wait."""

    def run(client: str) -> None:
        (folder := tmp_path / client).mkdir()
        with Scene(client, folder) as scene:
            try:
                scenario(scene)
            except BaseException as error:
                error.add_note(f"The client is {client}. It printed {scene.lines[-20:]}")
                raise

    with ThreadPoolExecutor(len(CLIENTS)) as threads:
        list(threads.map(run, CLIENTS))


def test_the_typescript_client_falls_back_to_grpc_web(tmp_path: Path) -> None:
    with Scene("typescript websocket", tmp_path) as scene:
        scene.start_server()
        scene.seat(bo=True)
        scene.proxy.refuses_upgrades = True
        scene.follow(scene.ada)
        scene.wait_for("player_joined")
        assert scene.proxy.upgrades == 1
