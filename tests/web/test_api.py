import io
import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image

from dejatap.errors import SetupError
from dejatap.settings import Settings
from dejatap.web.gate import STATIC
from dejatap.web.server import Server
from tests.support.console import BUY, WIFI, Client, shop, switches
from tests.support.rig import until


def events_of(response):
    pairs = re.findall(r"^data: (.*)\nid: (\d+)$", response.text, re.M)
    return [(int(place), json.loads(data)) for data, place in pairs]


def test_serve_prints_its_link_first_and_needs_nothing_but_the_virtual_phone(tmp_path):
    command = [sys.executable, "-m", "dejatap", "serve", "--port", "0", "--device", "sim"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as server:
        try:
            link = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", link)
            with Client(link) as client:
                assert [device["name"] for device in client.get("/devices").json()] == ["sim"]
                assert client.get("/screen").headers["content-type"].startswith("image/")
        finally:
            server.terminate()


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SetupError, match=f"port {port}.*--port"):
            Server(Settings.load(), port, print)


def test_every_route_wants_the_token(console):
    paths = console.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "1", path)) for path in paths for method in paths[path]]
    assert len(routes) > 15
    with httpx.Client(base_url=console.origin, trust_env=False) as stranger:
        for method, path in [*routes, ("get", "/"), ("get", "/api/openapi.json")]:
            assert stranger.request(method, path).status_code == 401
            assert stranger.request(method, path, params={"token": "错"}).status_code == 401


def test_another_host_or_origin_and_a_huge_body_are_refused(console, phone):
    home = {"do": "press", "key": "home"}
    for header in ({"Host": "shop.example"}, {"Origin": "http://shop.example"}, {"Origin": "null"}):
        assert console.post("/inputs", json=home, headers=header).status_code == 403
    huge = json.dumps({"task": "x" * 2**20}).encode()
    assert console.post("/runs", content=huge).status_code == 413
    assert console.post("/runs", content=iter([huge])).status_code == 413
    assert phone.inputs() == []


def test_bad_requests_are_told_what_is_wrong(console):
    for body, status, cause in [
        ({"task": " "}, 400, "empty"),
        ({}, 400, "either a task"),
        ({"task": "\ud800"}, 422, "task"),
        ({"task": WIFI, "max_spent": 5}, 422, "max_spent"),
        ({"task": WIFI, "secrets": ["UNSET_4711"]}, 400, "UNSET_4711"),
        ({"task": WIFI, "device": "another"}, 404, "no phone another"),
        ({"skill": "none"}, 404, "no skill none"),
    ]:
        headers = {"Content-Type": "application/json"}
        answer = console.post("/runs", content=json.dumps(body), headers=headers)
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True), answer.text
    assert console.get("/runs/none/events").status_code == 404
    assert console.get("/runs").json() == []


def test_a_run_is_streamed_kept_and_found_again(console, phone):
    run = console.start(WIFI)
    events = events_of(console.get(f"/runs/{run}/events"))
    assert switches(phone)["Wi-Fi"]
    assert {event["step"]["number"] for _, event in events if event["step"]} == {1, 2, 3}
    assert (events[-1][1]["kind"], events[-1][1]["text"]) == ("ended", "done")
    rest = console.get(f"/runs/{run}/events", headers={"Last-Event-ID": str(events[-2][0])})
    assert events_of(rest) == events[-1:]
    assert "Wi-Fi" in console.get(f"/runs/{run}/report").text
    skill = console.get(f"/runs/{run}").json()["skill"]
    for query, found in [
        ({"search": "wi-fi"}, 1),
        ({"search": "%"}, 0),
        ({"skill": skill}, 1),
        ({"skill": skill[:-1]}, 0),
    ]:
        assert len(console.get("/runs", params=query).json()) == found
    [settings] = console.get("/memory").json()["maps"]
    assert [way["action"] for way in settings["ways"]] == ["tap 「Network」"]


def test_retries_with_one_key_are_one_run(console):
    with ThreadPoolExecutor() as pool:
        [run] = set(pool.map(lambda _: console.start(WIFI, key="once"), range(3)))
    assert console.settled(run)["status"] == "done"
    assert console.start(WIFI, key="once") == run
    assert console.post("/runs", json={"task": BUY, "key": "once"}).status_code == 400


def test_an_approval_counts_only_for_the_question_that_it_names(console, phone):
    paused = console.run(BUY)
    run, old = paused["run"], paused["question"]["id"]
    console.post(f"/runs/{run}/resume").raise_for_status()
    new = console.settled(run)["question"]["id"]
    for reply, status in [({"approve": True}, 400), ({"approve": True, "question": old}, 409)]:
        assert console.post(f"/runs/{run}/resume", json=reply).status_code == status
    assert shop(phone)["orders"] == []

    def approve(_):
        return console.post(f"/runs/{run}/resume", json={"approve": True, "question": new})

    with ThreadPoolExecutor() as pool:
        assert sorted(answer.status_code for answer in pool.map(approve, range(2))) == [200, 409]
    console.settled(run)
    assert len(shop(phone)["orders"]) == 1


def test_i_did_it_myself_ends_a_paused_run_and_sends_nothing(console, phone):
    run, inputs = console.run(BUY)["run"], phone.inputs()
    console.post(f"/runs/{run}/resume", json={"done": True}).raise_for_status()
    assert (console.settled(run)["status"], phone.inputs()) == ("done", inputs)


@pytest.mark.parametrize(("verb", "then"), [("pause", "done"), ("stop", "stopped")])
def test_a_paused_run_goes_on_and_a_stopped_one_does_not(held, phone, monkeypatch, verb, then):
    monkeypatch.setattr("dejatap.web.phone.LETTING_GO", 0.2)
    run = held.start("Show the network settings")
    held.thinking.wait()
    before = phone.inputs()
    assert held.get("/screen").status_code == 200
    assert held.post("/inputs", json={"do": "press", "key": "home"}).status_code == 409
    assert held.post("/runs", json={"task": WIFI}).status_code == 409
    held.post(f"/runs/{run}/{verb}").raise_for_status()
    held.go.set()
    until(lambda: not held.get("/devices").json()[0]["busy"])
    assert phone.inputs() == before
    held.post(f"/runs/{run}/resume").raise_for_status()
    assert held.settled(run)["status"] == then


def test_a_secret_left_on_the_screen_is_blanked(console, phone, monkeypatch):
    def grey():
        picture = Image.open(io.BytesIO(console.get("/screen").content)).convert("RGB")
        return {colour: n for n, colour in picture.getcolors(2**24)}.get((128, 128, 128), 0)

    monkeypatch.setenv("CODE", "demo-pass-42")
    task = "Open Notes, tap New note, type {secret:CODE} into Title"
    run = console.run(task, secrets=["CODE"])["run"]
    assert any(line.get("text") == "demo-pass-42" for line in phone.inputs())
    assert "demo-pass-42" not in console.get(f"/runs/{run}/events").text
    assert grey() > 50_000
    console.post("/inputs", json={"do": "press", "key": "home"})
    until(lambda: grey() < 5_000)


def test_both_languages_have_every_word():
    def words(language):
        said = json.loads((STATIC / "words" / f"{language}.json").read_text(encoding="utf-8"))
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in said.items()}

    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
    assert words("en") == words("zh")
    assert set(re.findall(r'\bt\("([\w.]+)"', scripts)) <= set(words("en"))
