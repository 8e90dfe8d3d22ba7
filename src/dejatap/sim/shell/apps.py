"""Programs that list, install, start and stop apps."""

import zlib
from dataclasses import replace

from dejatap.sim import keys
from dejatap.sim.apk import package_of, version_code
from dejatap.sim.display import Installed
from dejatap.sim.inputs import Input
from dejatap.sim.shell.broadcasts import broadcast
from dejatap.sim.shell.call import Call, Program
from dejatap.sim.storage import apk_path, read_file
from dejatap.sim.system import PORTAL_VERSION

_INTENT_FLAGS = ("-a", "-c", "-d", "-n", "-p", "-f", "-t", "--user")
_RESOLVED = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=true"
_HANDLERS = {"android.settings.SETTINGS": "com.android.settings"}
_HOME = "android.intent.category.HOME"
_VIEW = "android.intent.action.VIEW"
# What every invented app's manifest asks for.
_REQUESTED = {
    f"android.permission.{name}"
    for name in ("CAMERA", "ACCESS_FINE_LOCATION", "POST_NOTIFICATIONS")
}


def component(package: str, activity: str) -> str:
    inside = activity.startswith(package + ".")
    return f"{package}/{activity.removeprefix(package) if inside else activity}"


def _launchable(call: Call) -> dict[str, Installed]:
    return {name: app for name, app in call.phone.installed().items() if app.activity}


def am(call: Call) -> int:
    match call.args[0]:
        case "start" | "start-activity" if call.option("-a") == _VIEW and not call.option("-n"):
            return _view(call)
        case "start" | "start-activity":
            return _start(call)
        case "force-stop" | "kill":
            call.phone.deliver(Input("stop", "am", package=call.args[-1]))
            return 0
        case "broadcast":
            return broadcast(call)
        case "get-current-user":
            return call.say("0")
    return call.fail(f"Unknown command: {call.args[0]}", status=255)


def _view(call: Call) -> int:
    url, only = call.option("-d"), call.option("-p")
    intent = f"Intent {{ act={_VIEW} dat={url}{f' pkg={only}' * bool(only)} }}"
    call.say(f"Starting: {intent}")
    for package, app in _launchable(call).items():
        if app.scheme and url.startswith(f"{app.scheme}:") and only in ("", package):
            call.phone.deliver(Input("link", "am", package=package, link=url))
            return 0
    return call.fail(f"Error: Activity not started, unable to resolve {intent}", status=0)


def _start(call: Call) -> int:
    target = call.option("-n", "-p") or "".join(call.operands(*_INTENT_FLAGS)[1:2])
    package, _, activity = target.partition("/")
    intent = f"cmp={target}" if activity else f"act={call.option('-a')}"
    call.say(f"Starting: Intent {{ {intent} }}")
    if call.option("-c") == _HOME:
        call.phone.press("am", keys.CODES["HOME"])
        return 0
    package = package or _HANDLERS.get(call.option("-a"), "")
    app = _launchable(call).get(package)
    name = component(package, app.activity) if app else ""
    icons = [component(package, each) for each in app.activities] if app else []
    if activity and (name := component(package, activity)) not in icons:
        return call.fail(
            "Error type 3", f"Error: Activity class {{{target}}} does not exist.", status=0
        )
    if app is None:
        error = f"Error: Activity not started, unable to resolve Intent {{ {intent} }}"
        return call.fail(error, status=0)
    if "-S" in call.args:
        call.phone.deliver(Input("stop", "am", package=package))
    in_front = call.phone.frame().package == package
    other = activity if name != icons[0] else ""
    call.phone.deliver(Input("launch", "am", package=package, activity=other))
    if in_front:
        call.fail("Warning: Activity not started, its current task has been brought to the front")
    if "-W" in call.args:
        seconds = 0 if in_front else call.phone.latency.launch
        call.spend(seconds)
        call.say(
            *("Status: ok", f"LaunchState: {'HOT' if in_front else 'COLD'}", f"Activity: {name}"),
            *(
                f"TotalTime: {seconds * 1000:.0f}",
                f"WaitTime: {seconds * 1000 + 3:.0f}",
                "Complete",
            ),
        )
    return 0


def monkey(call: Call) -> int:
    package = call.option("-p")
    call.say(f"  bash arg: -p\n  bash arg: {package}")
    if not call.phone.profile.monkey:
        return call.fail("** SYS_KEYS has no physical keys but with factor 2.0%.", status=251)
    if package not in _launchable(call):
        return call.fail("** No activities found to run, monkey aborted.", status=252)
    call.phone.system.settings["system"]["accelerometer_rotation"] = "1"
    call.phone.deliver(Input("launch", "monkey", package=package))
    return call.say("Events injected: 1", "## Network stats: elapsed time=12ms")


def pm(call: Call) -> int:
    apps, package = call.phone.installed(), call.args[-1]
    match call.args[0]:
        case "list" if call.args[1] == "packages":
            return _list(call, list(apps.values()))
        case "path":
            return call.say(f"package:{apk_path(apps[package])}") if package in apps else 1
        case "resolve-activity" | "query-activities":
            return _resolve(call)
        case "install":
            return _install(call)
        case "uninstall" if package in apps and not apps[package].system:
            call.phone.system.removed.add(package)
            call.phone.system.tools.pop(package, None)
            call.phone.system.enabled_imes = call.phone.system.enabled_imes
            return call.say("Success")
        case "uninstall":
            return call.fail("Failure [DELETE_FAILED_INTERNAL_ERROR]")
        case "clear":
            return _clear(call, package)
        case "grant" | "revoke":
            return _permit(call, *call.args[-2:])
    return call.fail(f"Unknown command: {call.args[0]}", status=255)


def _clear(call: Call, package: str) -> int:
    if package not in call.phone.installed():
        return call.fail("Failed")
    call.phone.deliver(Input("clear", "am", package=package))
    call.phone.system.permissions.pop(package, None)
    return call.say("Success")


def _permit(call: Call, package: str, permission: str) -> int:
    verb, system = call.args[0], call.phone.system
    thrown = ""
    if package not in call.phone.installed():
        thrown = f"IllegalArgumentException: Unknown package: {package}"
    elif permission not in _REQUESTED and package not in system.tools:
        thrown = f"SecurityException: Package {package} has not requested permission {permission}"
    if thrown:
        heading = f"Exception occurred while executing '{verb}':"
        return call.fail("", heading, f"java.lang.{thrown}", status=255)
    held = system.permissions.setdefault(package, set())
    if verb == "grant":
        held.add(permission)
    elif permission in held:
        held.remove(permission)
        # Android kills an app that loses a permission.
        call.phone.deliver(Input("stop", "am", package=package))
    return 0


def _list(call: Call, apps: list[Installed]) -> int:
    part, flags = "".join(call.operands("--user")[2:3]), call.letters
    if call.phone.profile.second_user and not call.option("--user"):
        refusal = "java.lang.SecurityException: Shell does not have permission to access user 150"
        return call.fail("", "Exception occurred while executing 'list':", refusal, status=255)
    # A phone lists its packages in no useful order.
    for app in sorted(apps, key=lambda app: zlib.crc32(app.package.encode())):
        if part in app.package and ("3" if app.system else "s") not in flags and "d" not in flags:
            path = f"{apk_path(app)}=" if "f" in flags else ""
            code = f" versionCode:{version_code(app)}" if "--show-versioncode" in call.args else ""
            call.say(f"package:{path}{app.package}{code}")
    return 0


def _resolve(call: Call) -> int:
    wanted = call.option("-p") or "".join(call.operands(*_INTENT_FLAGS)[1:2])
    apps = _launchable(call)
    names = [component(p, icon) for p in apps if wanted in ("", p) for icon in apps[p].activities]
    if call.option("-c") == _HOME:
        names = [component(call.phone.launcher.package, call.phone.launcher.activity)]
    elif call.option("-a") not in ("", "android.intent.action.MAIN"):
        names = [n for n in names if n.startswith(_HANDLERS.get(call.option("-a"), "?") + "/")]
    header = [] if "--components" in call.args else [_RESOLVED]
    if call.args[0] == "resolve-activity":
        return call.say(*header, names[0]) if names else call.say("No activity found")
    if not names or not header:
        return call.say(*names or ["No activities found"])
    entries = (f"  Activity #{n}:\n    {_RESOLVED}\n    {name}" for n, name in enumerate(names))
    return call.say(f"{len(names)} activities found:", *entries)


def _install(call: Call) -> int:
    if size := int(call.option("-S") or 0):
        data = b""
        while len(data) < size and (piece := call.console.read()):
            data += piece
    else:
        data = read_file(call.phone, call.args[-1])
    if not (package := package_of(data)):
        return call.fail("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse the file]")
    system = call.phone.system
    system.installs.append(package)
    system.removed.discard(package)
    if package not in call.phone.installed():
        system.add_tool(package, package, PORTAL_VERSION if "portal" in package else "1.0")
    return call.say("Success")


def cmd(call: Call) -> int:
    service, *rest = call.args
    inner = replace(call, args=rest)
    if service in ("package", "activity"):
        return pm(inner) if service == "package" else am(inner)
    program = {"input": "input", "settings": "settings", "window": "wm", "input_method": "ime"}
    if service in program and call.phone.profile.sdk >= 31:
        return call.run([program[service], *rest[rest[:1] == ["ime"] :]], call.console)
    if service in ("clipboard", "statusbar"):
        return call.fail("No shell command implementation.", status=0)
    return call.fail(f"cmd: Can't find service: {service}", status=20)


PROGRAMS: dict[str, Program] = {"am": am, "pm": pm, "monkey": monkey, "cmd": cmd}
