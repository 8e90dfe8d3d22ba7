"""What a program on the phone is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dejatap.sim.phone import Phone
from dejatap.sim.wire.stream import Hangup, StreamClosed


@dataclass(frozen=True)
class Console:
    read: Callable[[], bytes]
    """The next piece of input; nothing at its end."""
    out: Callable[[bytes], None]
    err: Callable[[bytes], None]
    hangup: Hangup


def reader(data: bytes) -> Callable[[], bytes]:
    pieces = iter([data])
    return lambda: next(pieces, b"")


@dataclass(frozen=True)
class Call:
    phone: Phone
    args: list[str]
    console: Console
    run: Callable[[str | list[str], Console], int]
    """Runs a script, or one command's words, in a shell of its own."""

    def say(self, *lines: str) -> int:
        if lines:
            self.console.out(_encoded(lines))
        return 0

    def fail(self, *lines: str, status: int = 1) -> int:
        self.console.err(_encoded(lines))
        return status

    def stdin(self) -> bytes:
        return b"".join(iter(self.console.read, b""))

    def spend(self, seconds: float) -> None:
        if self.console.hangup.wait(seconds):
            raise StreamClosed

    def option(self, *names: str) -> str:
        """The word after the first of these flags."""
        pairs = zip(self.args, self.args[1:], strict=False)
        return next((value for flag, value in pairs if flag in names), "")

    def operands(self, *valued: str) -> list[str]:
        """The words that are neither flags nor the values of these flags."""
        pairs = zip(["", *self.args], self.args, strict=False)
        return [word for last, word in pairs if last not in valued and not word.startswith("-")]

    @property
    def letters(self) -> str:
        """The one-letter flags."""
        return "".join(word[1:] for word in self.args if word[:1] == "-" and word[:2] != "--")


Program = Callable[[Call], int]


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")
