"""What is wrong with a command or its set-up is said in a sentence."""

import asyncio
import socket
import ssl
import subprocess
import sys

import pytest

from tests.support.programs import program
from tests.support.temporal import free_port

pytest.importorskip("temporalio", reason="the fleet extra is not installed")

from dejatap.fleet import queues
from dejatap.fleet.client import Fleet
from dejatap.fleet.connection import Unreachable, connect
from dejatap.settings import Settings


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("submit", " "), "empty"),
        (("submit", "x" * 30_000), "too long"),
        (("submit", "go", "--device", "a", "--label", "b"), "each choose"),
        (("submit", "go", "--device", "a", "--device", "b"), "one phone"),
        (("submit", "pay with 4242 4242 4242 4242"), "spells out"),
        (("submit", "go", "--label", "a b"), "--label"),
        (("submit", "go", "--label", "a,b,c,d,e,f"), "at most 5"),
        (("submit", "go", "--key", "a\nb"), "--key"),
        (("submit", "go", "--allow", "all"), "allow"),
        (("submit", "go", "--times", "0"), "one round"),
        (("submit", "go", "--cron", "often"), "refuses"),
        (("submit", "go", "--cron", "* * * * *", "--wait"), "no end"),
        (("status", "' OR 1=1"), "no task"),
        (("status", "x" * 5000), "no task"),
        (("approve", "nothing"), "no task"),
        (("approve", "nothing", "--deny", "--answer", "x"), "contradict"),
        (("cancel", "nothing"), "no task"),
    ],
    ids=lambda each: " ".join(each)[:40] if isinstance(each, tuple) else "",
)
def test_bad_input(fleet, words, cause):
    said = fleet(*words)
    assert said["exit"] == 2 and cause in said["error"]


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("ADDRESS", "http://user:word@host", "no address"),
        ("NAMESPACE", "absent", "no namespace absent"),
        ("TLS", "true", "Cannot reach Temporal"),
        ("API_KEY", "turns-tls-on", "Cannot reach Temporal"),
        ("API_KEY", "two\nlines", "no key has"),
        ("TLS_CA", "absent.pem", "Cannot read absent.pem"),
        ("TLS_CA", __file__.replace("test_set_up", "conftest"), "no certificate"),
    ],
)
def test_bad_settings(fleet, monkeypatch, setting, value, cause):
    monkeypatch.setenv(f"DEJATAP_TEMPORAL_{setting}", value)
    said = fleet("status", "any")
    assert said["exit"] == 2 and cause in said["error"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "Cannot reach Temporal at 127.0.0.1:"),
        (("--secret", "NOT_SET_ANYWHERE"), "is not set"),
        (("--device", "a", "--label", "b=c"), "not served"),
        (("--notify", "nothing://token"), "does not know"),
    ],
)
def test_a_worker_that_cannot_serve_says_why(cli, monkeypatch, words, cause):
    monkeypatch.setenv("DEJATAP_TEMPORAL_ADDRESS", f"127.0.0.1:{free_port()}")
    ran = cli("fleet", "worker", *words)
    assert ran.returncode == 2 and cause in ran.stderr


def test_a_server_that_never_answers_is_given_up_on(cli, monkeypatch):
    monkeypatch.setattr("dejatap.fleet.connection.CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DEJATAP_TEMPORAL_ADDRESS", f"127.0.0.1:{silent.getsockname()[1]}")
        ran = cli("fleet", "status")
    assert ran.returncode == 2 and "no answer" in ran.stderr


@pytest.mark.parametrize("words", [("worker",), ("submit", "go"), ("status",), ("cancel", "x")])
def test_without_the_extra(cli, monkeypatch, words):
    monkeypatch.setenv("DEJATAP_TEMPORAL_ADDRESS", f"127.0.0.1:{free_port()}")
    monkeypatch.setitem(sys.modules, "temporalio", None)
    ran = cli("fleet", *words)
    assert ran.returncode == 2 and "fleet extra" in ran.stderr


def test_phones_that_two_machines_may_call_alike_get_different_queues():
    for serial in ("emulator-5554", "127.0.0.1:5555", "0123456789ABCDEF"):
        assert queues.phone_name(serial, "one") != queues.phone_name(serial, "two")
    assert queues.phone_name("R5CT20ABCDE", "one") == queues.phone_name("R5CT20ABCDE", "two")


def test_a_task_from_a_newer_release_is_not_misread(fleet, temporal):
    async def start(fleet):
        handle = await fleet.client.start_workflow(
            "newer",
            id="dejatap/newer",
            task_queue="none",
            memo={"dejatap": {"version": 2, "task": "x"}},
        )
        await handle.terminate()

    temporal.call(start)
    assert fleet("status", "newer")["fix"] == "Upgrade dejatap."


def test_a_task_can_be_submitted_seen_and_cancelled_with_no_worker(fleet, monkeypatch):
    monkeypatch.setattr("dejatap.cli.fleet.CONFIRM_SECONDS", 0)
    name = fleet("submit", "open Settings", "--device", "nobody's")["id"]
    assert fleet("status", name)["status"] == "queued"
    assert "has yet to confirm" in fleet("cancel", name)["reason"]


@pytest.mark.skipif(not program("openssl"), reason="openssl makes the certificates")
def test_a_server_behind_mutual_tls_takes_the_right_certificate_only(temporal, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=lab"
    request += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false"
    command = [program("openssl"), *request.split(), "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=cert)
    tls.load_cert_chain(cert, key)
    tls.set_alpn_protocols(["h2"])
    tls.verify_mode = ssl.CERT_REQUIRED

    async def pour(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)

    async def relay(reader, writer):
        back_reader, back_writer = await asyncio.open_connection("127.0.0.1", temporal.port)
        pouring = pour(reader, back_writer), pour(back_reader, writer)
        await asyncio.gather(*pouring, return_exceptions=True)

    async def through_it():
        port = (await asyncio.start_server(relay, "127.0.0.1", 0, ssl=tls)).sockets[0].getsockname()
        trusting = {"temporal_address": f"127.0.0.1:{port[1]}", "temporal_tls_ca": cert}
        known = {"temporal_tls_cert": cert, "temporal_tls_key": key}
        assert await Fleet(await connect(Settings(**trusting, **known))).timetable("any") is None
        for partly in (trusting, trusting | known | {"temporal_tls_ca": None}):
            with pytest.raises(Unreachable):
                await connect(Settings(**partly))

    asyncio.run(through_it())
