"""A relay on loopback between a client and a test's own server, which breaks when told to."""

import socket
import threading
from contextlib import suppress


class Relay:
    """`rule(data)` sees what the client sends, and may say "drop" it or "unanswered".

    Either ends that connection. While `frozen`, connections stay open and nothing passes.
    """

    def __init__(self, port):
        self.rule = lambda data: None
        self.frozen = False
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = [self._listener]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _end(*self._sockets)
        for each in self._sockets:
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                try:
                    server = socket.create_connection(self._target)
                except ConnectionError:
                    client.close()
                    continue
                self._sockets += [client, server]
                last = threading.Event()
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for way in (self._up, self._down):
                    threading.Thread(target=way, args=(client, server, last), daemon=True).start()

    def _up(self, client, server, last):
        with suppress(OSError):
            while (data := client.recv(2**16)) and (verdict := self.rule(data)) != "drop":
                if verdict == "unanswered":
                    last.set()
                if not self.frozen:
                    server.sendall(data)
        _end(client, server)

    def _down(self, client, server, last):
        with suppress(OSError):
            while (data := server.recv(2**16)) and not last.is_set():
                if not self.frozen:
                    client.sendall(data)
        _end(client, server)


def _end(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
