"""An address for alerts, on loopback."""

from contextlib import contextmanager

from tests.support.endpoint import Endpoint


class Inbox(list):
    url = ""


@contextmanager
def inbox():
    heard = Inbox()
    with Endpoint(lambda request: heard.append(request.body) or "") as endpoint:
        heard.url = endpoint.root.replace("http", "json")
        yield heard
