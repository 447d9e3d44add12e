import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import grpc
import pytest
from faulty_proxy import Proxy

from croupier.v1.admin_pb2 import PublishGameRequest
from croupier.v1.admin_pb2_grpc import AdminServiceStub


class Croupier:
    """The real server, on an SQLite file."""

    def __init__(self, folder: Path, *flags: str) -> None:
        binary = os.environ["CROUPIER_TEST_BINARY"]
        self._command = [binary, "serve", "--rate-limits", "off", *flags]
        self._folder = folder
        self.start("127.0.0.1:0")

    def start(self, address: str) -> None:
        command = [*self._command, "--listen", address]
        self._process = subprocess.Popen(
            command, cwd=self._folder, stdout=subprocess.PIPE, text=True
        )
        line = self._process.stdout.readline()
        found = re.search(r"https?://(127\.0\.0\.1:\d+)", line)
        assert found, f"the server printed {line!r}"
        self.url, self.address = found.group(0, 1)

    def publish(self, rules: str) -> None:
        issue = [self._command[0], "admin", "key", "issue", "Studio", "--service"]
        key = subprocess.check_output(issue, cwd=self._folder, text=True).strip()
        with grpc.insecure_channel(self.address) as channel:
            request = PublishGameRequest(rules=rules)
            AdminServiceStub(channel).PublishGame(
                request, metadata=[("authorization", f"Bearer {key}")]
            )

    def kill(self) -> None:
        self._process.kill()
        self._process.communicate()


@pytest.fixture
def croupier(tmp_path: Path) -> Iterator[Croupier]:
    server = Croupier(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def proxy(croupier: Croupier) -> Iterator[Proxy]:
    proxy = Proxy(croupier.address)
    yield proxy
    proxy.close()
