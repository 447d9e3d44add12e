"""A TCP proxy between one client and the test's own server, which misbehaves on demand."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, address: str) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self._muted: set[socket.socket] = set()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.error_pages: list[int] = []
        """The statuses with which the next connections are answered, as by a proxy without a server."""
        self.is_down = False
        """New connections are closed at once."""
        self.refuses_upgrades = False
        self.upgrades = 0
        self.lead_to(address)
        threading.Thread(target=self._accept, daemon=True).start()

    def lead_to(self, address: str) -> None:
        """Cuts the open connections, and relays new ones to this HOST:PORT."""
        host, port = address.split(":")
        self._target = (host, int(port))
        self.cut()

    def swallow_answers(self) -> None:
        """On the connections that are open now, requests still arrive but nothing comes back."""
        self._muted.update(self._sockets)

    def cut(self) -> None:
        for end in list(self._sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._sockets.append(self._listener)
        self.cut()
        for end in self._sockets:
            end.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        with suppress(OSError), client:
            self._sockets.append(client)
            first = client.recv(65536)
            is_upgrade = first.startswith(b"GET /play ")
            self.upgrades += is_upgrade
            if is_upgrade and self.refuses_upgrades:
                _send_error_page(client, 400)
            elif self.error_pages:
                _send_error_page(client, self.error_pages.pop())
            elif not self.is_down:
                with socket.create_connection(self._target) as server:
                    threading.Thread(target=self._copy, args=(client, server, first), daemon=True).start()
                    self._copy(server, client, b"")

    def _copy(self, source: socket.socket, sink: socket.socket, data: bytes) -> None:
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sink.sendall(data)
            while data := source.recv(65536):
                if sink not in self._muted:
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def _send_error_page(client: socket.socket, status: int) -> None:
    head = f"HTTP/1.1 {status} Oops\r\ncontent-type: text/html\r\nconnection: close\r\ncontent-length: 13"
    client.sendall(f"{head}\r\n\r\n<h1>Oops</h1>".encode())
