"""Runs parsed shell scripts, and records every command."""

import contextlib
import fnmatch
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace

from dejatap.sim.mishaps import LinkDropped
from dejatap.sim.phone import Phone
from dejatap.sim.shell.call import Call, Console, Program, reader
from dejatap.sim.shell.syntax import Command, Part, Pipeline, Script, ShellSyntaxError, Word, parse
from dejatap.sim.storage import read_file, write_file
from dejatap.sim.system import absolute
from dejatap.sim.wire.stream import Hangup, StreamClosed

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=", re.ASCII)
_ENVIRONMENT = {"PATH": "/system/bin", "EXTERNAL_STORAGE": "/sdcard", "$": "8999"}

# MIUI prints it as a Java program starts, which then does its work.
_HARMLESS = (
    "java.io.FileNotFoundException: /data/system/theme_config/theme_compatibility.xml",
    "\tat libcore.io.IoBridge.open(IoBridge.java:492)",
)


class _Exit(Exception):
    pass


class Shell:
    def __init__(
        self, phone: Phone, programs: Mapping[str, Program], variables: dict[str, str] | None = None
    ) -> None:
        self._phone = phone
        self._programs = programs
        self._variables = dict(variables or _ENVIRONMENT)
        self._status = 0

    def run(self, script: str | list[str] | Script, console: Console) -> int:
        with contextlib.suppress(_Exit):
            self._status = self._source(script, console)
        return self._status

    def _source(self, script: str | list[str] | Script, console: Console) -> int:
        if isinstance(script, str):
            try:
                return self._script(parse(script), console)
            except ShellSyntaxError as error:
                return _complain(console, f"syntax error: {error}", 1)
        if words := [word for word in script if isinstance(word, str)]:
            return self._program(words, console)
        return self._script([step for step in script if isinstance(step, Pipeline)], console)

    def _child(self) -> "Shell":
        child = Shell(self._phone, self._programs, self._variables)
        child._status = self._status
        return child

    def _script(self, script: Script, console: Console) -> int:
        joint = ";"
        for pipeline in script:
            if not (joint == "&&" and self._status) and not (joint == "||" and not self._status):
                run = self._in_background if pipeline.then == "&" else self._pipeline
                self._status = run(pipeline, console)
            joint = pipeline.then
        return self._status

    def _in_background(self, pipeline: Pipeline, console: Console) -> int:
        spoke = threading.Event()
        detached = Console(reader(b""), lambda _: spoke.set(), lambda _: spoke.set(), Hangup())

        def run() -> None:
            with contextlib.suppress(StreamClosed, LinkDropped):
                self._child().run([replace(pipeline, then=";")], detached)
            spoke.set()

        threading.Thread(target=run, daemon=True).start()
        # A head start, so that a quick job has acted before the host looks.
        spoke.wait(0.05)
        return 0

    def _pipeline(self, pipeline: Pipeline, console: Console) -> int:
        *feeders, last = pipeline.commands
        for command in feeders:
            piped: list[bytes] = []
            self._child().run([Pipeline([command], False, ";")], replace(console, out=piped.append))
            console = replace(console, read=reader(b"".join(piped)))
        status = self._command(last, console)
        return int(not status) if pipeline.negated else status

    def _command(self, command: Command, console: Console) -> int:
        words = [] if command.kind != "simple" else self._words(command.words, console)
        for operator, target in command.redirects:
            path = "".join(self._text(part, console) for part in target)
            try:
                console = self._redirected(console, operator, path)
            except OSError as error:
                verb = "open" if operator.endswith("<") else "create"
                return _complain(console, f"can't {verb} {path}: {error}", 1)
        match command.kind:
            case "(":
                return self._child().run(command.scripts[0], console)
            case "{":
                return self._script(command.scripts[0], console)
            case "if":
                return self._branch(command.scripts, console)
            case "for":
                for value in self._words(command.words[2:], console):
                    self._variables[command.words[0][0].text] = value
                    self._script(command.scripts[0], console)
                return self._status
        return self._program(words, console) if words else 0

    def _branch(self, scripts: list[Script], console: Console) -> int:
        for condition, body in zip(scripts[::2], scripts[1::2], strict=False):
            if self._script(condition, console) == 0:
                return self._script(body, console)
        return self._script(scripts[-1], console) if len(scripts) % 2 else 0

    def _redirected(self, console: Console, operator: str, path: str) -> Console:
        if operator.endswith("<"):
            return replace(console, read=reader(read_file(self._phone, path)))
        if operator.endswith(">&"):
            sink = console.err if path == "2" else console.out
        else:
            sink = self._file(path, append=operator.endswith(">>"), console=console)
        if operator[0] == "&":
            return replace(console, out=sink, err=sink)
        return replace(console, err=sink) if operator[0] == "2" else replace(console, out=sink)

    def _file(self, path: str, append: bool, console: Console) -> Callable[[bytes], None]:
        phone, kept = self._phone, b""
        if path in ("/dev/stdout", "/dev/tty"):
            return console.out
        if append:
            with contextlib.suppress(OSError):
                kept = read_file(phone, path)
        write_file(phone, path, kept)
        return lambda data: write_file(
            phone, path, phone.system.files.get(absolute(path), b"") + data
        )

    def _words(self, words: list[Word], console: Console) -> list[str]:
        expanded: list[str] = []
        for word in words:
            exported = expanded[:1] in ([], ["export"])
            if exported and not word[0].quoted and _ASSIGNMENT.match(word[0].text):
                name, _, value = "".join(self._text(part, console) for part in word).partition("=")
                self._variables[name] = value
            else:
                expanded += self._fields(word, console)
        return expanded

    def _fields(self, word: Word, console: Console) -> list[str]:
        """A word's text, split where an unquoted substitution holds blanks."""
        fields: list[str | None] = [None]
        for part in word:
            text = self._text(part, console)
            first, *rest = [text] if part.quoted or part.text else re.split(r"[ \t\n]+", text)
            if first or part.quoted:
                fields[-1] = (fields[-1] or "") + first
            fields += [piece or None for piece in rest]
        found = [field for field in fields if field is not None]
        if any("*" in part.text and not part.quoted for part in word):
            return [n for f in found for n in fnmatch.filter(self._phone.system.files, f) or [f]]
        return found

    def _text(self, part: Part, console: Console) -> str:
        if part.script is not None:
            output: list[bytes] = []
            self._child().run(part.script, replace(console, out=output.append))
            return b"".join(output).decode("utf-8", "replace").rstrip("\n")
        if part.variable == "?":
            return str(self._status)
        return self._variables.get(part.variable, "") if part.variable else part.text

    def _program(self, words: list[str], console: Console) -> int:
        self._phone.commands.append(words)
        name = words[0].removeprefix("/system/bin/")
        if name in ("exit", "sh"):
            return self._exit(words) if name == "exit" else self._child()._sh(words[1:], console)
        if name in ("which", "command", "type"):
            known = [w for w in words[1:] if w in self._programs or w == "sh"]
            console.out("".join(f"/system/bin/{word}\n" for word in known).encode())
            return int(not known)
        if (program := self._programs.get(name)) is None:
            missing = "inaccessible or not found" if self._phone.profile.sdk >= 29 else "not found"
            return _complain(console, f"{name}: {missing}", 127)
        call = Call(self._phone, words[1:], console, lambda what, to: self._child().run(what, to))
        if self._phone.profile.strange and name in ("am", "ime", "input"):
            call.fail(*_HARMLESS)
        if self._phone.profile.strange and name in ("date", "dumpsys", "wm"):
            return call.say("mWakefulness=? size: ? orientation=?")
        try:
            return program(call)
        except (ValueError, LookupError, OverflowError, re.error):
            return call.fail(f"{name}: bad arguments: {' '.join(words[1:])}")
        except OSError as error:
            return call.fail(f"{name}: {words[-1]}: {error}")

    def _exit(self, words: list[str]) -> int:
        if words[1:] and words[1].isdecimal():
            self._status = int(words[1])
        raise _Exit

    def _sh(self, args: list[str], console: Console) -> int:
        if args[:1] == ["-c"]:
            return self.run("".join(args[1:2]), console)
        pending, quiet = b"", replace(console, read=reader(b""))
        with contextlib.suppress(_Exit):
            for piece in iter(console.read, b""):
                lines, _, pending = (pending + piece).replace(b"\r", b"\n").rpartition(b"\n")
                self._status = self._source(lines.decode("utf-8", "replace"), quiet)
            self._status = self._source(pending.decode("utf-8", "replace"), quiet)
        return self._status


def _complain(console: Console, message: str, status: int) -> int:
    console.err(f"/system/bin/sh: {message}\n".encode("utf-8", "replace"))
    return status
