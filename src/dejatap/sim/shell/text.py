"""Programs that print and filter text."""

import base64
import re
from dataclasses import replace
from itertools import groupby, pairwise

from dejatap.sim.shell.call import Call, Program
from dejatap.sim.storage import read_file

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


def _source(call: Call, paths: list[str]) -> bytes:
    return b"".join(read_file(call.phone, path) for path in paths) if paths else call.stdin()


def _lines(call: Call, paths: list[str]) -> list[str]:
    lines = _source(call, paths).decode("utf-8", "replace").split("\n")
    return lines if lines[-1] else lines[:-1]


def _write(call: Call, data: bytes) -> int:
    call.console.out(data)
    return 0


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


def echo(call: Call) -> int:
    flag = call.args[0] if call.args[:1] in (["-n"], ["-e"]) else ""
    text = _unescaped(" ".join(call.args[bool(flag) :]))
    return _write(call, text.encode() + (b"" if flag == "-n" else b"\n"))


def printf(call: Call) -> int:
    values = iter(call.args[1:])
    form = _unescaped(call.args[0])
    text = re.sub("%[sd%]", lambda match: "%" if match[0] == "%%" else next(values, ""), form)
    return _write(call, text.encode())


def grep(call: Call, extended: bool = False) -> int:
    # `-m1` and `-A3` are `-m 1` and `-A 3`.
    args = [p for w in call.args for p in ((w[:2], w[2:]) if re.match(r"-[mABC]\d", w) else (w,))]
    call = replace(call, args=args)
    operands, flags = call.operands("-e", "-m", "-A", "-B", "-C"), call.letters
    patterns = [word for flag, word in pairwise(args) if flag == "-e"] or [operands.pop(0)]
    if "F" in flags:
        patterns = [re.escape(pattern) for pattern in patterns]
    elif not extended and "E" not in flags:
        swapped = r"\\([|(){}+?])|([|(){}+?])"
        patterns = [re.sub(swapped, lambda m: m[1] or "\\" + m[2], text) for text in patterns]
    either = "|".join(patterns).replace("[:space:]", r"\s").replace("[:digit:]", r"\d")
    pattern = re.compile(rf"\b(?:{either})\b" if "w" in flags else either, re.I * ("i" in flags))
    lines = _lines(call, operands)
    hits = [n for n, line in enumerate(lines) if bool(pattern.search(line)) != ("v" in flags)]
    hits = hits[: int(call.option("-m") or len(hits))]
    if "c" in flags:
        call.say(str(len(hits)))
    elif "o" in flags:
        call.say(*(match[0] for n in hits for match in pattern.finditer(lines[n])))
    elif "q" not in flags:
        before, after = (int(call.option(flag, "-C") or 0) for flag in ("-B", "-A"))
        shown = {near for n in hits for near in range(n - before, n + after + 1)}
        call.say(*(line for n, line in enumerate(lines) if n in shown))
    return int(not hits)


def _count(call: Call) -> str:
    return call.option("-n") or re.sub(r"\D", "", call.letters) or "10"


def head(call: Call) -> int:
    if size := call.option("-c"):
        return _write(call, _source(call, call.operands("-c"))[: int(size)])
    return call.say(*_lines(call, call.operands("-n"))[: int(_count(call))])


def tail(call: Call) -> int:
    count = call.option("-c") or _count(call)
    start = int(count) - 1 if count[0] == "+" else -int(count)
    if call.option("-c"):
        return _write(call, _source(call, call.operands("-c"))[start:])
    return call.say(*_lines(call, call.operands("-n"))[start:])


def wc(call: Call) -> int:
    data = _source(call, call.operands())
    counts = {"l": data.count(b"\n"), "w": len(data.split()), "c": len(data)}
    return call.say(" ".join([*(str(counts[c]) for c in call.letters or "lwc"), *call.operands()]))


def cut(call: Call) -> int:
    args = [p for w in call.args for p in ((w[:2], w[2:]) if re.match("-[df].", w) else (w,))]
    call = replace(call, args=args)
    mark, (first, dash, last) = call.option("-d") or "\t", call.option("-f").partition("-")
    wanted = slice(int(first or 1) - 1, int(last) if last else None if dash else int(first))
    lines = _lines(call, call.operands("-d", "-f"))
    return call.say(*(mark.join(ln.split(mark)[wanted]) if mark in ln else ln for ln in lines))


def tr(call: Call) -> int:
    sets = [_unescaped(word).encode() for word in call.operands()]
    if "d" in call.letters:
        return _write(call, call.stdin().translate(None, sets[0]))
    table = bytes.maketrans(sets[0], sets[1].ljust(len(sets[0]), sets[1][-1:])[: len(sets[0])])
    return _write(call, call.stdin().translate(table))


def base64_(call: Call) -> int:
    data = _source(call, call.operands("-w"))
    if "d" in call.letters:
        return _write(call, base64.b64decode(data))
    unwrapped = "w" in call.letters
    return _write(call, base64.b64encode(data) if unwrapped else base64.encodebytes(data))


PROGRAMS: dict[str, Program] = {
    "echo": echo,
    "printf": printf,
    "cat": lambda call: _write(call, _source(call, call.operands())),
    "grep": grep,
    "egrep": lambda call: grep(call, extended=True),
    "head": head,
    "tail": tail,
    "wc": wc,
    "cut": cut,
    "tr": tr,
    "sort": lambda call: call.say(*sorted(_lines(call, call.operands()))),
    "uniq": lambda call: call.say(*(line for line, _ in groupby(_lines(call, call.operands())))),
    "seq": lambda call: call.say(
        *map(str, range(int(["1", *call.args][-2]), int(call.args[-1]) + 1)[:10_000])
    ),
    "base64": base64_,
}
