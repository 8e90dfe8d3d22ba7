"""Programs that read and change Android's own state."""

import re
import time
import zlib

from dejatap.sim.keys import CODES
from dejatap.sim.phone import Phone
from dejatap.sim.shell.call import Call, Program
from dejatap.sim.system import DENSITY, LATE_BINDING

# The phone is in China, whatever the host's time zone.
UTC_OFFSET = 8 * 3600


def properties(phone: Phone) -> dict[str, str]:
    profile = phone.profile
    return {
        "persist.sys.locale": profile.locale,
        "persist.sys.timezone": "Asia/Shanghai",
        "ro.build.characteristics": "nosdcard",
        "ro.build.version.release": profile.release,
        "ro.build.version.sdk": str(profile.sdk),
        "ro.product.brand": "dejatap",
        "ro.product.cpu.abi": "arm64-v8a",
        "ro.product.device": "sim",
        "ro.product.locale": profile.locale,
        "ro.product.manufacturer": "dejatap",
        "ro.product.model": "Virtual Phone",
        "ro.product.name": "dejatap_sim",
        "ro.serialno": phone.serial,
        "ro.sf.lcd_density": str(DENSITY),
        "sys.boot_completed": "1",
    }


def getprop(call: Call) -> int:
    known = properties(call.phone)
    if call.args:
        return call.say(known.get(call.args[0], "".join(call.args[1:2])))
    return call.say(*(f"[{name}]: [{value}]" for name, value in known.items()))


def settings(call: Call) -> int:
    verb, space, *rest = call.args[2:] if call.args[0] == "--user" else call.args
    table = call.phone.system.settings[space]
    match verb, rest:
        case "get", [name]:
            return call.say(table.get(name, "null"))
        case "put", [name, value, *_]:
            if space == "secure" and call.phone.profile.ime == "refused":
                return _refused(call)
            call.phone.put_setting(space, name, value)
            return 0
        case "delete", [name]:
            return call.say(f"Deleted {int(table.pop(name, None) is not None)} rows")
        case "list", []:
            return call.say(*(f"{name}={value}" for name, value in sorted(table.items())))
    raise ValueError


def _refused(call: Call) -> int:
    return call.fail(
        "",
        f"Exception occurred while executing '{call.args[0]}':",
        "java.lang.SecurityException: uid 2000 does not have "
        "android.permission.WRITE_SECURE_SETTINGS.",
        status=255,
    )


def ime(call: Call) -> int:
    system = call.phone.system
    verb, *rest = call.operands("--user")
    if call.phone.profile.ime == "refused":
        return _refused(call)
    if verb == "list":
        shown = system.imes if "a" in call.letters else system.enabled_imes
        return call.say(
            *(name if "s" in call.letters else f"{name}:\n  mId={name}" for name in shown)
        )
    name = rest[0]
    known = name in (system.enabled_imes if verb == "set" else system.imes)
    if verb == "enable" and system.ime_refusals:
        system.ime_refusals -= 1
        known = False
    done = {"set": "selected", "enable": "enabled", "disable": "disabled"}[verb]
    if not known:
        return call.fail(f"Unknown input method {name} cannot be {done} for user #0", status=255)
    if verb == "set":
        system.settings["secure"]["default_input_method"] = name
        system.ime_bound_at = time.monotonic() + LATE_BINDING * (call.phone.profile.ime == "late")
        return call.say(f"Input method {name} selected for user #0")
    already = (name in system.enabled_imes) == (verb == "enable")
    others = [other for other in system.enabled_imes if other != name]
    system.enabled_imes = [*others, name] if verb == "enable" else others
    return call.say(f"Input method {name}: {'already' if already else 'now'} {done} for user #0")


def wm(call: Call) -> int:
    physical = call.phone.profile.physical_size
    width, height = call.phone.natural_size()
    match call.args:
        case ["size"] if physical:
            overridden = f"Override size: {width}x{height}"
            return call.say(f"Physical size: {physical[0]}x{physical[1]}", overridden)
        case ["size"]:
            return call.say(f"Physical size: {width}x{height}")
        case ["density"] if physical:
            return call.say("Physical density: 560", f"Override density: {DENSITY}")
        case ["density"]:
            return call.say(f"Physical density: {DENSITY}")
        case ["dismiss-keyguard"]:
            if call.phone.frame().locked:
                call.phone.press("am", CODES["MENU"])
            return 0
    raise ValueError


def date(call: Call) -> int:
    now, utc = call.phone.now(), "u" in call.letters
    form = next((word[1:] for word in call.args if word[0] == "+"), "%a %b %d %H:%M:%S %Z %Y")
    if "I" in call.letters:
        form = "%FT%T" + ("+00:00" if utc else "+08:00") if "Is" in call.letters else "%F"
    # Filled in here because the host's strftime may lack them, or use its own zone.
    own = {
        "s": str(int(now)),
        "N": f"{int(now % 1 * 1e9):09d}",
        "z": "+0000" if utc else "+0800",
        "Z": "UTC" if utc else "CST",
        "F": "%Y-%m-%d",
        "T": "%H:%M:%S",
    }
    form = re.sub("%(.)", lambda match: own.get(match[1], match[0]), form)
    return call.say(time.strftime(form, time.gmtime(now + (0 if utc else UTC_OFFSET))))


def pid_of(package: str) -> int:
    return 2000 + zlib.crc32(package.encode()) % 6000


def _processes(phone: Phone) -> list[tuple[int, str, str, str]]:
    """Id, user, name and command line."""
    package = phone.frame().package
    return [
        (1, "root", "init", "init second_stage"),
        (pid_of(package), "u0_a123", package, package),
        *((pid, "shell", p.name, p.command) for pid, p in list(phone.system.processes.items())),
    ]


def ps(call: Call) -> int:
    if call.phone.profile.sdk < 26 and call.letters:
        return call.fail(f"bad pid '{call.args[0]}'")
    rows = _processes(call.phone)
    if columns := call.option("-o", "-Ao", "-eo").upper():
        names = columns.replace("=", "").split(",")
        table = [{"PID": str(p), "USER": u, "NAME": n, "COMM": n, "": c} for p, u, n, c in rows]
        lines = (" ".join(row.get(name, row[""]) for name in names) for row in table)
        return call.say(" ".join(names), *lines)
    if "f" in call.letters:
        lines = (f"{u:<12} {p:>5}     1 0 08:00:00 ?     00:00:01 {c}" for p, u, _, c in rows)
        return call.say("UID            PID  PPID C STIME TTY          TIME CMD", *lines)
    lines = (f"{u:<12} {p:>5}     1 1234567  65432 0    0 S {n}" for p, u, n, _ in rows)
    return call.say("USER           PID  PPID     VSZ    RSS WCHAN ADDR S NAME", *lines)


def _matching(call: Call) -> list[int]:
    pattern, whole = call.operands()[0], "f" in call.letters
    rows = _processes(call.phone)
    return [pid for pid, _, name, line in rows if re.search(pattern, line if whole else name)]


def _list(call: Call, pids: list[int]) -> int:
    return call.say(*map(str, pids)) or int(not pids)


def _end(call: Call, pids: list[int]) -> int:
    ours = [process for pid in pids if (process := call.phone.system.processes.get(pid))]
    for process in ours:
        process.end()
    return int(not ours)


def svc(call: Call) -> int:
    if call.args[0] == "wifi":
        call.phone.system.settings["global"]["wifi_on"] = str(int(call.args[1] == "enable"))
    elif call.args[:2] == ["power", "stayon"]:
        stay = "0" if call.args[2] == "false" else "7"
        call.phone.system.settings["global"]["stay_on_while_plugged_in"] = stay
    return 0


def sleep(call: Call) -> int:
    call.spend(float(call.args[0]))
    return 0


def _rest(call: Call) -> int:
    return call.run(call.args, call.console) if call.args else 0


PROGRAMS: dict[str, Program] = {
    "getprop": getprop,
    "settings": settings,
    "ime": ime,
    "wm": wm,
    "date": date,
    "ps": ps,
    "pgrep": lambda call: _list(call, _matching(call)),
    "pidof": lambda call: _list(call, _matching(call)),
    "pkill": lambda call: _end(call, _matching(call)),
    "killall": lambda call: _end(call, _matching(call)),
    "kill": lambda call: _end(call, [int(pid) for pid in call.operands()]),
    "svc": svc,
    "sleep": sleep,
    "toybox": _rest,
    "nohup": _rest,
    "exec": _rest,
    "timeout": lambda call: call.run(call.args[1:], call.console),
    "id": lambda call: call.say("uid=2000(shell) gid=2000(shell) groups=2000(shell),1004(input)"),
    "whoami": lambda call: call.say("shell"),
    "uname": lambda call: call.say("Linux"),
    "pwd": lambda call: call.say("/"),
    "ip": lambda call: call.say("    inet 127.0.0.1/8 scope host lo"),
    "ifconfig": lambda call: call.say("lo  Link encap:Local Loopback", "    inet addr:127.0.0.1"),
    "false": lambda call: 1,
    **dict.fromkeys(("true", ":", "export", "sync", "logcat"), lambda call: 0),
}
