"""Programs that work on the phone's files."""

import hashlib
import io
import operator
import posixpath
import zipfile

from dejatap.sim.shell.call import Call, Program
from dejatap.sim.storage import is_folder, list_folder, make_folder, read_file, write_file
from dejatap.sim.system import absolute

_COMPARISONS = {"-eq": operator.eq, "-ne": operator.ne, "-gt": operator.gt, "-lt": operator.lt}


def _size(call: Call, path: str) -> int | None:
    try:
        return 4096 if is_folder(call.phone, path) else len(read_file(call.phone, path))
    except OSError:
        return None


def ls(call: Call) -> int:
    for path in call.operands() or ["/"]:
        if _size(call, path) is None:
            return call.fail(f"ls: {path}: No such file or directory")
        folder = path if is_folder(call.phone, path) else ""
        for name in list_folder(call.phone, path) if folder else [path]:
            size = _size(call, posixpath.join(folder, name))
            details = f"-rw-rw---- 1 shell shell {size} 2024-01-01 08:00 "
            call.say(details + name if "l" in call.letters else name)
    return 0


def rm(call: Call) -> int:
    status, files = 0, call.phone.system.files
    for path in map(absolute, call.operands()):
        inside = [name for name in files if "r" in call.letters and name.startswith(path + "/")]
        gone = [files.pop(name, None) for name in (path, *inside)]
        if gone == [None] and "f" not in call.letters:
            status = call.fail(f"rm: {path}: No such file or directory")
    return status


def cp(call: Call) -> int:
    source, target = call.operands()
    if is_folder(call.phone, target):
        target = posixpath.join(target, posixpath.basename(source))
    write_file(call.phone, target, read_file(call.phone, source))
    return 0


def mv(call: Call) -> int:
    cp(call)
    call.phone.system.files.pop(absolute(call.operands()[0]), None)
    return 0


def touch(call: Call) -> int:
    for path in call.operands():
        if _size(call, path) is None:
            write_file(call.phone, path, b"")
    return 0


def mkdir(call: Call) -> int:
    for path in call.operands():
        make_folder(call.phone, path)
    return 0


def _digest(name: str) -> Program:
    def program(call: Call) -> int:
        for path in call.operands() or ["-"]:
            data = call.stdin() if path == "-" else read_file(call.phone, path)
            call.say(f"{hashlib.new(name, data, usedforsecurity=False).hexdigest()}  {path}")
        return 0

    return program


def stat(call: Call) -> int:
    for path in call.operands("-c"):
        size = str(len(read_file(call.phone, path)))
        call.say(
            (call.option("-c") or "  File: %n\n  Size: %s").replace("%s", size).replace("%n", path)
        )
    return 0


def dd(call: Call) -> int:
    given = dict(word.split("=", 1) for word in call.args)
    data = read_file(call.phone, given["if"]) if "if" in given else call.stdin()
    block = int(given.get("bs", 512))
    data = data[block * int(given.get("skip", 0)) :][: block * int(given.get("count", len(data)))]
    if "of" in given:
        write_file(call.phone, given["of"], data)
    else:
        call.console.out(data)
    return call.fail(f"{len(data)} bytes copied", status=0)


def unzip(call: Call) -> int:
    if call.phone.profile.sdk < 28:
        return call.fail("/system/bin/sh: unzip: not found", status=127)
    path, *wanted = call.operands()
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_file(call.phone, path)))
    except zipfile.BadZipFile:
        return call.fail(f"unzip: couldn't open {path}: Invalid file")
    names = [name for name in archive.namelist() if name in wanted or not wanted]
    if "p" not in call.letters:
        return call.say(
            *(f"{archive.getinfo(n).file_size:9}  2024-01-01 08:00   {n}" for n in names)
        )
    call.console.out(b"".join(map(archive.read, names)))
    return 0


def _holds(call: Call, words: list[str]) -> bool:
    match words:
        case ["!", *rest]:
            return not _holds(call, rest)
        case ["-z" | "-n" as flag, text]:
            return bool(text) == (flag == "-n")
        case ["-d", path]:
            return is_folder(call.phone, path)
        case [flag, path]:
            return bool(_size(call, path)) if flag == "-s" else _size(call, path) is not None
        case [left, "=" | "==" | "!=" as sign, right]:
            return (left == right) == (sign != "!=")
        case [left, sign, right]:
            return bool(_COMPARISONS[sign](int(left), int(right)))
    return any(words)


PROGRAMS: dict[str, Program] = {
    "ls": ls,
    "rm": rm,
    "cp": cp,
    "mv": mv,
    "touch": touch,
    "mkdir": mkdir,
    "chmod": lambda call: int(_size(call, call.args[-1]) is None),
    "stat": stat,
    "dd": dd,
    "unzip": unzip,
    "md5sum": _digest("md5"),
    "sha1sum": _digest("sha1"),
    "sha256sum": _digest("sha256"),
    "test": lambda call: int(not _holds(call, call.args)),
    "[": lambda call: int(not _holds(call, call.args[:-1])),
}
