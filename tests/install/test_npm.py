"""Croupier as people get it who have Node.js and no Rust."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from programs import PATIENCE, ROOT, Json, binary, get, run, until

MOST_SECONDS_TO_A_GAME = 60


def with_only_node(folder: Path) -> dict[str, str]:
    """An environment whose PATH has Node.js, and the shell in which npm runs scripts."""
    folder.mkdir()
    for name in ("node", "npm", "npx", "sh"):
        program = shutil.which(name)
        assert program, f"{name} is missing"
        (folder / name).symlink_to(program)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")}
    return kept | {"PATH": str(folder), "npm_config_prefer_offline": "true", "npm_config_audit": "false"}


@contextmanager
def listening(command: str, game: Path, env: dict[str, str]) -> Iterator[str]:
    """Runs `dev` or `serve` through the package's launcher, and yields its URL."""
    arguments = (game / "node_modules/.bin/croupier", command, "--listen", "127.0.0.1:0")
    with subprocess.Popen(arguments, cwd=game, env=env, stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert launcher.stdout
            greeting = re.search(r"http://[\d.]+:\d+", launcher.stdout.readline())
            assert greeting, f"{command} did not start"
            yield greeting[0]
        finally:
            # The launcher passes this on to the server, which it could not do with SIGKILL.
            launcher.terminate()


def post(url: str, request: Json, ticket: str = "") -> Json:
    headers = {"content-type": "application/json"} | ({"authorization": f"Bearer {ticket}"} if ticket else {})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(
        urllib.request.Request(url, json.dumps(request).encode(), headers), timeout=PATIENCE
    ) as reply:
        answer: Json = json.load(reply)
    return answer


def play_against_a_bot(url: str, game: str) -> None:
    ticket = post(f"{url}/croupier.v1.LobbyService/SignInAsGuest", {"player_name": "Ada"})["session"][
        "ticket"
    ]

    def call(method: str, **request: object) -> Json:
        return post(f"{url}/croupier.v1.{method}", request, ticket)

    table_id = call("LobbyService/CreateTable", game=game, pace="0s")["table"]["tableId"]
    call("LobbyService/JoinTable", table_id=table_id)
    call("LobbyService/AddBot", table_id=table_id)

    def move_or_finish() -> bool:
        table = call("TableService/GetTable", table_id=table_id)
        if "prompt" in table.get("gameDecision", {}):
            [first, *_] = call("TableService/ListMoves", table_id=table_id)["moves"]
            call("TableService/PlayerTurn", table_id=table_id, move=first["keys"])
        return bool(table["gameInfo"]["status"] == "TABLE_STATUS_FINISHED")

    until("the game is finished", move_or_finish)


def test_the_npm_tarball_makes_tests_publishes_and_plays_a_game(tmp_path: Path) -> None:
    tarball = Path(run(ROOT / "clients/cli/pack", binary(), tmp_path).strip())
    env, game = with_only_node(tmp_path / "bin"), tmp_path / "noughts"

    started = time.monotonic()
    run("npx", "--yes", "--package", f"./{tarball.name}", "croupier", "new", game.name, cwd=tmp_path, env=env)
    run("npm", "install", cwd=game, env=env)
    with listening("dev", game, env) as url:
        assert "<script" in get(url)
        assert post(f"{url}/play", {"start": {}, "steps": []})["table"]["state"]["cells"] == [""] * 9
    assert time.monotonic() - started < MOST_SECONDS_TO_A_GAME

    assert "noughts passes the kit" in run("npm", "test", cwd=game, env=env)
    with listening("serve", game, env | {"CROUPIER_RATE_LIMITS": "off"}) as url:
        key = run("npx", "croupier", "admin", "key", "issue", "me", "--service", cwd=game, env=env)
        run("npx", "croupier", "publish", "--url", url, cwd=game, env=env | {"CROUPIER_KEY": key.strip()})
        play_against_a_bot(url, "noughts")
