"""A console in a thread of this process, a client for its API, and a browser to open it in."""

import queue
import shutil
import threading
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

from dejatap.web.server import Server
from tests.support.rig import until

expect.set_options(timeout=60_000)
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


class Client(httpx.Client):
    def __init__(self, link):
        self.link = link
        self.origin, _, self.token = link.partition("/?token=")
        headers = {"Authorization": f"Bearer {self.token}"}
        super().__init__(
            base_url=f"{self.origin}/api", headers=headers, timeout=60, trust_env=False
        )

    def settled(self, run):
        """The run, once it has ended or paused."""
        self.get(f"/runs/{run}/events").raise_for_status()
        return self.get(f"/runs/{run}").json()

    def start(self, task=None, **order):
        started = self.post("/runs", json={"task": task, **order})
        assert started.status_code == 202, started.text
        return started.json()["run"]

    def run(self, task=None, **order):
        result = self.settled(self.start(task, **order))
        until(lambda: not any(device["busy"] for device in self.get("/devices").json()))
        return result


@contextmanager
def serving(settings):
    links = queue.Queue()
    server = Server(settings, 0, links.put)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        with Client(links.get(timeout=60)) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        with playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS) as browser:
            yield browser


WIFI = "Open Settings, tap Network, turn on Wi-Fi"
BUY = "打开好物，点击“拾光 保温杯 入门款”，点击立即购买，点击提交订单"


def shop(phone):
    return phone.state()["apps"]["com.example.shop"]


def switches(phone):
    return phone.state()["apps"]["com.android.settings"]["switches"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def give(page, task):
    page.get_by_label("What should the phone do?").fill(task)
    page.keyboard.press("Enter")


def status(page):
    return expect(page.locator(".run .status"))


def click(page, twin, label):
    """Clicks the live picture where a twin of the phone has that label."""
    left, top, right, bottom = twin.find(label)[0].bounds
    picture = page.locator(".screen img")
    picture.wait_for()
    # Not by the picture's own size, which is 0 whenever the next capture is loading.
    scale = picture.bounding_box()["width"] / twin.phone.frame().size[0]
    with page.expect_response("**/api/inputs?*"):
        picture.click(position={"x": scale * (left + right) / 2, "y": scale * (top + bottom) / 2})
    twin.tap(label).wait(5)
