"""Measures and wraps text from a table, so that a layout never loads the font."""

from functools import lru_cache

LINE_HEIGHT = 1.4
_EMS = {
    **dict.fromkeys("ijl.,:;'|! ", 0.28),
    **dict.fromkeys("ftrI()-/", 0.39),
    **dict.fromkeys("ABCDGHKNOPQRUVX&", 0.69),
    **dict.fromkeys("mwMW@%", 0.9),
}


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    return sum(
        _EMS.get(char, 0.59 if ord(char) < 0x250 and char not in "·×" else 1.0) for char in text
    )


@lru_cache(maxsize=4096)
def wrap(text: str, room: float, most: int) -> tuple[str, ...]:
    """At most `most` lines, each at most `room` ems wide."""
    lines: list[str] = []
    rest = text
    while rest and len(lines) < most:
        line, rest = _first_line(rest, room)
        lines.append(line)
    if rest:
        lines[-1] = lines[-1][:-1] + "…"
    return tuple(lines) or ("",)


def _first_line(text: str, room: float) -> tuple[str, str]:
    used = 0.0
    for at, char in enumerate(text):
        if char == "\n":
            return text[:at], text[at + 1 :]
        used += ems(char)
        if used > room + 0.01 and at:
            space = text.rfind(" ", 0, at + 1)
            if char.isascii() and space > 0 and text[space:at].isascii():
                return text[:space], text[space + 1 :]
            return text[:at], text[at:]
    return text, ""
