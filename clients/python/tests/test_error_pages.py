import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import Croupier
from faulty_proxy import Proxy
from test_play import sit_for_one_hand

from croupier import Client, CroupierError, Decision, Failed, Server
from croupier.v1.lobby_pb2 import CreateTableRequest


@pytest.fixture(params=[404, 502, 503])
def error_page(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[str]:
    """The address of an HAProxy that answers everything with this status."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        lines = [
            "frontend empty",
            "mode http",
            "timeout client 1m",
            f"bind fd@{listener.fileno()} proto h2",
            f"http-request return status {request.param} content-type text/plain string none",
        ]
        (tmp_path / "haproxy.cfg").write_text("\n".join(lines) + "\n")
        command = ["haproxy", "-db", "-f", "haproxy.cfg"]
        with subprocess.Popen(command, cwd=tmp_path, pass_fds=[listener.fileno()]) as haproxy:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
            haproxy.kill()


def test_calls_and_streams_outlast_a_proxy_that_has_no_lobby(
    croupier: Croupier, proxy: Proxy, error_page: str
) -> None:
    pages: list[CroupierError] = []

    def bring_the_lobby_back(error: CroupierError) -> None:
        if isinstance(error, Failed) and "http2 header with status" in str(error):
            pages.append(error)
            proxy.lead_to(croupier.address)

    with Client(Server(proxy.url, on_retry=bring_the_lobby_back)).guest("Ann") as ann:
        proxy.lead_to(error_page)
        assert ann.create_table(CreateTableRequest(game="hearts")).table_id
        assert pages
        play = ann.play()
        play.follow(sit_for_one_hand(ann))
        decisions = (notice for notice in play if isinstance(notice, Decision))
        first = next(decisions)
        turn = ann.random_turn(first.table_id, first.decision)
        proxy.lead_to(error_page)
        play.turn(turn)
        assert next(decisions).decision.decision_id == 2
    assert len(pages) >= 2
