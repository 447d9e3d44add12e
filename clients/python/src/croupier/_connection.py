import random
import time
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace
from typing import Any, TypeVar
from urllib.parse import urlsplit

import grpc

from croupier._errors import CroupierError, Refusal, from_rpc_error

T = TypeVar("T")

_FIRST_DELAY = 0.05
_LONGEST_DELAY = 2.0


@dataclass(frozen=True)
class Server:
    """Where the lobbies are and how to talk to them. Times are in seconds."""

    urls: str | Sequence[str]
    """Lobbies of one cluster. A client starts with the first, and moves on when it fails."""
    _: KW_ONLY
    trust: bytes | None = None
    """PEM certificates to trust for https, in place of gRPC's own list."""
    patience: float = 60
    """How long to keep retrying a call or a stream."""
    call_timeout: float = 15
    """How long one attempt waits for its answer."""
    silence: float = 35
    """When a silent stream counts as dead. The default is two missed heartbeats."""
    on_retry: Callable[[CroupierError], object] = lambda _: None
    """Hears of each failure that is about to be retried."""


class Backoff:
    """The delays between the attempts of one run of failures."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._give_up_at: float | None = None
        self.failures = 0

    def next_delay(self, error: CroupierError) -> float | None:
        """Notes a failure. None once they have outlasted the patience."""
        now = time.monotonic()
        if self._give_up_at is None:
            self._give_up_at = now + self._patience
        delay = min(_FIRST_DELAY * 2.0 ** min(self.failures, 16), _LONGEST_DELAY)
        self.failures += 1
        # Jitter keeps the clients of a dead lobby from coming back all at once.
        delay = max(delay * random.uniform(0.5, 1), error.retry_after * random.uniform(1, 1.5))
        return delay if now < self._give_up_at else None


class Connection:
    """A channel to one lobby at a time, which adds the ticket to each call."""

    def __init__(self, server: Server) -> None:
        urls = [server.urls] if isinstance(server.urls, str) else server.urls
        self._lobbies = [_parse_url(url) for url in urls]
        if not self._lobbies:
            raise ValueError("give at least one lobby's URL")
        self.server = server
        self.ticket = ""
        self.route = 0
        """Counts fail-overs, and so picks the lobby."""
        self.is_closed = False
        self.channel = self._open()

    def close(self) -> None:
        self.is_closed = True
        self.channel.close()

    def fail_over(self, route: int, error: CroupierError) -> None:
        """Leaves the route on which `error` happened, unless another call has done so already."""
        # A refusal proves the connection sound, and a new one would add to a busy lobby's load.
        has_better = not isinstance(error, Refusal) or len(self._lobbies) > 1
        if error.is_outage and has_better and route == self.route and not self.is_closed:
            self.channel.close()
            self.route += 1
            self.channel = self._open()

    def retry(self, call: Callable[[], T], is_worth_it: Callable[[CroupierError, int], bool]) -> T:
        backoff = Backoff(self.server.patience)
        while True:
            route = self.route
            try:
                return call()
            except grpc.RpcError as cause:
                error = from_rpc_error(cause)
            self.fail_over(route, error)
            delay = backoff.next_delay(error)
            if delay is None or not is_worth_it(error, backoff.failures):
                raise error
            self.server.on_retry(error)
            time.sleep(delay)

    def try_each_lobby(self, call: Callable[[], T]) -> T:
        """Tries each lobby once. Signing in uses it, so that a wrong URL shows at once."""
        return self.retry(call, lambda error, tries: error.is_outage and tries < len(self._lobbies))

    def _open(self) -> grpc.Channel:
        address, is_secure = self._lobbies[self.route % len(self._lobbies)]
        # Channels would otherwise share connections, and a new one could inherit a dead one.
        options = [("grpc.use_local_subchannel_pool", 1)]
        if is_secure:
            credentials = grpc.ssl_channel_credentials(self.server.trust)
            channel = grpc.secure_channel(address, credentials, options)
        else:
            channel = grpc.insecure_channel(address, options)
        return grpc.intercept_channel(channel, _Defaults(self))


class _Defaults(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    """Gives each call the ticket, and each unary call a deadline."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _amend(self, details: grpc.ClientCallDetails, timeout: float | None) -> SimpleNamespace:
        ticket = self._connection.ticket
        header = [("authorization", f"Bearer {ticket}")] if ticket else []
        return SimpleNamespace(
            method=details.method,
            timeout=timeout if details.timeout is None else details.timeout,
            metadata=[*(details.metadata or ()), *header],
        )

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(self._amend(details, self._connection.server.call_timeout), request)

    def intercept_unary_stream(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(self._amend(details, None), request)

    def intercept_stream_stream(self, continuation: Any, details: Any, requests: Any) -> Any:
        return continuation(self._amend(details, None), requests)


def _parse_url(url: str) -> tuple[str, bool]:
    """The address, and whether it speaks TLS."""
    url = url.strip()
    parts = urlsplit(url if "://" in url else f"http://{url}")
    default_port = {"http": 80, "https": 443}.get(parts.scheme)
    if not default_port or not parts.hostname or parts.path.strip("/"):
        raise ValueError(f"{url!r} is not a lobby's URL: expected http://HOST:PORT or https://...")
    address = parts.netloc if parts.port else f"{parts.netloc}:{default_port}"
    return f"dns:///{address}", parts.scheme == "https"
