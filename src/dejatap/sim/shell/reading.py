"""Programs that read the display: `uiautomator`, `screencap` and the uiautomator2 server."""

import contextlib
from typing import Any

from dejatap.sim import dumps
from dejatap.sim.captures import CAST_PANEL, DARK_DISPLAY, LIT_DISPLAY, capture, cast_picture
from dejatap.sim.shell.call import Call, Console, Program, reader
from dejatap.sim.storage import write_file
from dejatap.sim.system import Listener, Process
from dejatap.sim.wire.automation import Automation, answer
from dejatap.sim.wire.http import serve_http
from dejatap.sim.wire.stream import Hangup

SERVER_CLASS = "com.wetest.uia2.Main"
IDLE_PATIENCE = 10.0
_ALREADY_REGISTERED = (
    "java.lang.IllegalStateException: UiAutomationService android.accessibilityservice."
    "IAccessibilityServiceClient$Stub$Proxy@5deffd5already registered!"
)
_MANY_DISPLAYS = (
    "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the "
    "first display found, however this default is not guaranteed to be consistent across "
    "captures. A display id should be specified.",
    "A display ID can be specified with the [-d display-id] option.",
    'See "dumpsys SurfaceFlinger --display-id" for valid display IDs.',
)


def uiautomator(call: Call) -> int:
    verb, path, *_ = [*call.operands(), "/sdcard/window_dump.xml"]
    phone = call.phone
    if verb != "dump":
        raise ValueError
    if not phone.claim_automation("uiautomator dump"):
        return call.fail("Killed", status=137)
    try:
        call.spend(phone.latency.shell_dump)
        with phone.lock:
            frame = phone.frame()
            if phone.mishaps.take("empty_dump"):
                error = "ERROR: null root node returned by UiTestAutomationBridge."
                return call.fail(error, status=0)
            restless = frame.moving or phone.mishaps.take("never_idle")
            xml = dumps.shell_dump(frame, "--compressed" in call.args).encode()
        if restless:
            call.spend(phone.latency.gesture * (IDLE_PATIENCE - phone.latency.shell_dump))
            return call.fail("ERROR: could not get idle state.", status=0)
    finally:
        phone.system.automation = None
    if path in ("/dev/tty", "/dev/stdout", "/proc/self/fd/1"):
        call.console.out(xml)
    with contextlib.suppress(OSError):
        write_file(phone, path, xml)
    return call.say(
        f"UI {'hierarchy' if phone.profile.sdk >= 35 else 'hierchary'} dumped to: {path}"
    )


def screencap(call: Call) -> int:
    phone, display, paths = call.phone, call.option("-d"), call.operands("-d")
    known = (DARK_DISPLAY, LIT_DISPLAY) if phone.profile.foldable else (LIT_DISPLAY, "0")
    if display == CAST_PANEL and phone.profile.second_display:
        call.console.out(cast_picture())
        return 0
    if display and display not in known:
        return call.fail(f"Failed to take screenshot. Display Id '{display}' is not valid.")
    if phone.profile.foldable and not display:
        call.say(*_MANY_DISPLAYS)
    png = "p" in call.letters or any(path.endswith(".png") for path in paths)
    dark = (display or known[0]) == DARK_DISPLAY
    data = capture(phone, "PNG" if png else "raw", phone.latency.screencap, dark)
    if paths:
        write_file(phone, paths[0], data)
    elif data:
        call.console.out(data)
    return int(not data)


def app_process(call: Call) -> int:
    phone, system = call.phone, call.phone.system
    has_jar = any(path.endswith(".jar") for path in list(system.files))
    if SERVER_CLASS not in call.args or not has_jar or not phone.profile.uiautomator2:
        return call.fail("Aborted", status=134)
    port, ended = int(call.option("-p") or 9008), Hangup()
    starting = "[server] INFO: [UiAutomator2Server] Starting Server"
    if not phone.claim_automation("uiautomator2"):
        return call.fail(starting, _ALREADY_REGISTERED, status=137)

    def end() -> None:
        if system.processes.pop(pid, None):
            system.stop_listening(port)
            system.automation = None
            ended.set()

    service = Automation(phone, ended, lambda command: _execute(call, command))
    system.ports[port] = Listener(
        "uiautomator2", lambda stream: serve_http(stream, lambda request: answer(service, request))
    )
    pid = system.spawn(Process("app_process", " ".join(["app_process", *call.args]), end))
    call.console.hangup.then(end)
    call.say(starting, f"[server] INFO: http server listening on *:{port}")
    ended.wait()
    return 137


def _execute(call: Call, command: str) -> dict[str, Any]:
    out: list[bytes] = []
    err: list[bytes] = []
    status = call.run(command, Console(reader(b""), out.append, err.append, call.console.hangup))
    stdout, stderr = (b"".join(parts).decode("utf-8", "replace") for parts in (out, err))
    return {"returnCode": status, "stdout": stdout, "stderr": stderr}


PROGRAMS: dict[str, Program] = {
    "uiautomator": uiautomator,
    "screencap": screencap,
    "app_process": app_process,
}
