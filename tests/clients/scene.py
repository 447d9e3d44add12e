"""A server, a faulty proxy, and one client that follows a table through it."""

import http.client
import json
import os
import queue
import socket
import subprocess
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from faulty_proxy import Proxy
from programs import PATIENCE, ROOT, Failed, Json, binary, running, until

CLIENTS = (
    "rust play",
    "rust websocket",
    "rust compressed-websocket",
    "rust feed",
    "python play",
    "python feed",
    "typescript websocket",
    "typescript grpc-web",
)


def driver(language: str) -> list[str | Path]:
    web = ROOT / "clients/web"
    loader = web / "node_modules/tsx/dist/loader.mjs"
    commands: dict[str, list[str | Path]] = {
        "rust": [Path(binary()).parent / "examples/client-driver"],
        "python": [os.environ["CROUPIER_TEST_PYTHON"], "-u", ROOT / "tests/clients/driver.py"],
        # Node 20 has a WebSocket only with the flag.
        "typescript": ["node", "--experimental-websocket", "--import", loader, web / "tools/driver.ts"],
    }
    return commands[language]


def _read(lines: Iterable[str], unread: queue.Queue[str]) -> None:
    for line in lines:
        unread.put(line.strip())
    unread.put("exited")


class Scene(ExitStack):
    """The client plays for Ada. Leaving the scene ends every process."""

    def __init__(self, client: str, folder: Path) -> None:
        super().__init__()
        self.client, self.folder = client, folder
        # Bound and never listening, it keeps the port from others while the server is down.
        reservation = self.enter_context(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        self._port = reservation.getsockname()[1]
        self.proxy = Proxy(f"127.0.0.1:{self._port}")
        self.callback(self.proxy.close)
        self.lines: list[str] = []
        """What the client has printed so far."""

    def start_server(self, *flags: str) -> None:
        command = (binary(), "serve", f"--listen=127.0.0.1:{self._port}", "--rate-limits=off", *flags)
        server = running(*command, env={"RUST_LOG": "warn"}, cwd=self.folder, stdout=subprocess.PIPE)
        self._server = self.enter_context(server)
        assert self._server.stdout
        assert "http://" in self._server.stdout.readline()
        until("it has games", lambda: self.call("", "LobbyService/ListGames"))

    def kill_server(self) -> None:
        self._server.kill()
        self._server.wait()

    def call(self, ticket: str, method: str, **request: object) -> Json:
        """Past the proxy."""
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE)
        headers = {"content-type": "application/json", "authorization": f"Bearer {ticket}"}
        connection.request("POST", f"/croupier.v1.{method}", json.dumps(request), headers)
        answer = connection.getresponse()
        body: Json = json.load(answer)
        connection.close()
        if answer.status != 200:
            raise Failed(body)
        return body

    def at_table(self, ticket: str, method: str, **request: object) -> Json:
        return self.call(ticket, method, table_id=self.table_id, **request)

    def guest(self, name: str) -> str:
        return str(self.call("", "LobbyService/SignInAsGuest", player_name=name)["session"]["ticket"])

    def seat(self, *, bo: bool) -> None:
        """With Bo, the table stays waiting. Without, three bots start a hand of Hearts."""
        self.ada, self.bo = self.guest("Ada"), self.guest("Bo")
        wish = {"game": "hearts", "options_json": '{"max_hands": 1}', "pace": "0s", "turn_time": "600s"}
        self.table_id = self.call(self.ada, "LobbyService/CreateTable", **wish)["table"]["tableId"]
        for player in (self.ada, self.bo) if bo else (self.ada,):
            self.at_table(player, "LobbyService/JoinTable")
        for _ in range(0 if bo else 3):
            self.at_table(self.ada, "LobbyService/AddBot", level="BOT_LEVEL_RANDOM")

    def history(self) -> list[str]:
        """As the client should print it."""
        events = self.at_table(self.bo, "TableService/GetEvents", spectate=True)["gameEvents"]
        return [f"event {index} {event['eventType']}" for index, event in enumerate(events)]

    def follow(self, ticket: str, from_index: int = 0, *, stay: bool = False, silence: int = 35) -> None:
        language, way = self.client.split()
        arguments = (
            way,
            self.proxy.url,
            ticket,
            self.table_id,
            from_index,
            "stay" if stay else "go",
            silence,
        )
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT / "clients/python/src")}
        env |= {"PYTHONDONTWRITEBYTECODE": "1", "NODE_NO_WARNINGS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._driver = self.enter_context(running(*driver(language), *map(str, arguments), env=env, **pipes))
        self._unread: queue.Queue[str] = queue.Queue()
        threading.Thread(target=_read, args=(self._driver.stdout, self._unread), daemon=True).start()

    def wait_for(self, *words: str) -> str:
        """The client's next line that has one of these words."""
        while True:
            self.lines.append(line := self._unread.get(timeout=PATIENCE))
            if any(word in line.split() for word in words):
                return line
            assert line != "exited"

    def last_line(self) -> str:
        """Expects the client to end by itself."""
        line = self.wait_for("ended", "lost")
        assert self._driver.wait(PATIENCE) == 0
        return line

    def printed(self, word: str) -> list[str]:
        return [line for line in self.lines if line.startswith(word)]

    def legal_move(self) -> str:
        return " ".join(self.at_table(self.ada, "TableService/ListMoves", limit=1)["moves"][0]["keys"])

    def move(self, keys: str) -> None:
        print(keys, file=self._driver.stdin, flush=True)
