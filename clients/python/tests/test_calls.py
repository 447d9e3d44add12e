import socket
import subprocess
from pathlib import Path

import pytest
from conftest import Croupier
from faulty_proxy import Proxy

from croupier import Client, CroupierError, Failed, Reason, Refusal, Server
from croupier._connection import Backoff
from croupier.v1.lobby_pb2 import CreateTableRequest, GetTablesRequest


def test_a_refusal_has_its_reason_and_field(croupier: Croupier) -> None:
    with Client(croupier.url).guest("Ann") as ann, pytest.raises(Refusal) as caught:
        ann.create_table(CreateTableRequest(game="no such game"))
    assert caught.value.reason == Reason.PARAM_INVALID
    assert caught.value.metadata["field"] == "game"


def test_a_retry_waits_as_long_as_the_server_asks() -> None:
    def first_delay(**metadata: str) -> float:
        return Backoff(60).next_delay(Refusal(Reason.UNAVAILABLE, "busy", metadata)) or 0

    assert 0 < first_delay() <= 0.05
    assert 1 <= first_delay(retry_after_ms="1000") <= 1.5


def test_a_password_or_a_ticket_finds_the_same_player(croupier: Croupier) -> None:
    with Client(croupier.url) as first, Client(croupier.url) as second:
        first.register("Ann", "long enough")
        assert second.sign_in("Ann", "long enough").player_id == first.player_id
        assert second.with_ticket(f" {first.ticket}\n").player_id == first.player_id
        with pytest.raises(Refusal, match=Reason.AUTHORIZATION):
            second.with_ticket("wrong")


@pytest.mark.parametrize("url", ["", "ftp://host", "http://host/path"])
def test_what_is_no_lobby_is_refused_by_name(url: str) -> None:
    with pytest.raises(ValueError, match=f"{url!r} is not"):
        Client(url)


def test_signing_in_tries_each_lobby_once(croupier: Croupier) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{deaf.getsockname()[1]}"
        with Client(Server([dead, croupier.url])).guest("Ann") as ann:
            assert ann.player_id
        with Client(dead) as nobody, pytest.raises(Failed, match="refused"):
            nobody.guest("Bob")


def test_calls_whose_answers_are_lost_take_effect_once(proxy: Proxy) -> None:
    retried: list[CroupierError] = []
    with Client(Server(proxy.url, call_timeout=3, on_retry=retried.append)).guest("Ann") as ann:
        proxy.swallow_answers()
        table_id = ann.create_table(CreateTableRequest(game="hearts")).table_id
        proxy.swallow_answers()
        assert ann.join_table(table_id) == 0
        proxy.swallow_answers()
        assert ann.add_bot(table_id) == 1
        listed = ann.lobby.GetTables(GetTablesRequest()).tables
    assert [(info.table_id, len(info.slots)) for info in listed] == [(table_id, 2)]
    assert len(retried) >= 3


def test_tls_needs_a_certificate_that_is_trusted(tmp_path: Path) -> None:
    make_certificate = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=croupier"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(make_certificate.split(), cwd=tmp_path, check=True, capture_output=True)
    server = Croupier(tmp_path, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    try:
        with Client(Server(server.url, trust=(tmp_path / "cert.pem").read_bytes())) as ann:
            assert ann.guest("Ann").player_id
        with Client(server.url) as wary, pytest.raises(Failed, match=r"(?i)certificate"):
            wary.guest("Bob")
    finally:
        server.kill()
