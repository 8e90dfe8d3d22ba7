"""A SOCKS5 proxy on loopback that leads to one scripted endpoint, whatever is asked for."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


@contextmanager
def socks_proxy(endpoint):
    """Gives its port, and a list that grows with each connection."""
    served = []

    class Handler(BaseRequestHandler):
        def handle(self):
            near = self.request
            if not near.recv(512):
                return
            near.sendall(b"\x05\x00")
            served.append(near.recv(512))
            near.sendall(b"\x05\x00\x00\x01" + bytes(6))
            place = ("127.0.0.1", urlsplit(endpoint.root).port)
            with suppress(OSError), socket.create_connection(place) as far:
                while True:
                    source = select.select([near, far], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    (far if source is near else near).sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1], served
        finally:
            server.shutdown()
