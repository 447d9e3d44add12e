"""Running real programs, for the tests of deploy/ and of the docs."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120

Json = dict[str, Any]


class Failed(Exception):
    """A program's exit status was not 0."""


def binary() -> str:
    return os.environ["CROUPIER_TEST_BINARY"]


def run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False, **options)
    if done.returncode != 0:
        raise Failed(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


@contextmanager
def running(*command: str | Path, env: Mapping[str, str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """A server that is killed on the way out. Its log goes to pytest, which shows it on a failure."""
    with subprocess.Popen(command, env=env, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(program: str | Path, folder: Path, **settings: str) -> Iterator[str]:
    """Croupier with its defaults but for the port and these variables. Yields its address."""
    with running(
        program, env={"CROUPIER_LISTEN": "127.0.0.1:0", **settings}, cwd=folder, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        greeting = re.search(r"http://([\d.]+:\d+)", process.stdout.readline())
        assert greeting, "the server did not start"
        yield greeting[1]


def until(what: str, condition: Callable[[], object]) -> None:
    deadline, last = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except Failed as failure:
            last = failure
        time.sleep(0.05)
    raise TimeoutError(f"gave up waiting until {what}") from last


_handed_out: set[int] = set()


def free_port() -> int:
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port: int = listener.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def grpc(address: str, method: str, request: Json, *flags: str) -> Json:
    answer: Json = json.loads(
        run("grpcurl", "-emit-defaults", *flags, "-d", json.dumps(request), address, method)
    )
    return answer


def get(url: str) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=PATIENCE) as page:
        return str(page.read().decode())
