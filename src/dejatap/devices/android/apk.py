"""An app's labels, read from its APK a few small ranges at a time.

No shell command resolves a label. The libraries that do need the whole resource table, which in a
large app is tens of megabytes over the cable.
"""

import struct
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Protocol

POOL, RESOURCE_MAP, START_TAG, PACKAGE, TYPE = 0x1, 0x180, 0x102, 0x200, 0x201
LABEL, NAME = 0x01010001, 0x01010003
REFERENCE, STRING = 0x01, 0x03
UTF8 = 0x100
SPARSE, OFFSET16 = 0x01, 0x02
COMPLEX, COMPACT = 0x01, 0x08
LAUNCHER = "android.intent.category.LAUNCHER"
MOST_REFERENCES = 4
# Well above the table of any real app, and a bound on what a hostile one can make us unpack.
MOST_BYTES = 128 << 20
_DAMAGED = (
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
    LookupError,
    ValueError,
    EOFError,
    NotImplementedError,
    OSError,
)

Value = str | int
"""A text, or the id of the resource that holds it."""


class Ranged(Protocol):
    def __getitem__(self, span: slice, /) -> bytes: ...


def labels(apks: Sequence[IO[bytes]], languages: Collection[str]) -> dict[str, list[str]]:
    """The names under each of an app's icons, by its activity, and the app's own under "".

    They come in the default language, then in these, from its base APK and its language splits.
    """
    found: dict[str, list[str]] = {}
    codes = {_packed(language) for language in ("", *languages)}
    with suppress(*_DAMAGED):
        named = _manifest_labels(_member(apks[0], "AndroidManifest.xml"))
        tables: list[Ranged] = []
        for apk in apks if any(isinstance(value, int) for value in named.values()) else ():
            with suppress(*_DAMAGED):
                tables.append(_member(apk, "resources.arsc"))
        for activity, label in named.items():
            texts = (text.strip() for text in _texts(label, tables, codes))
            found[activity] = list(dict.fromkeys(filter(None, texts)))
    return {activity: texts for activity, texts in found.items() if texts}


def _texts(label: Value, tables: list[Ranged], codes: set[bytes]) -> Iterator[str]:
    values = [label]
    for _ in range(MOST_REFERENCES):
        yield from (value for value in values if isinstance(value, str))
        ids = dict.fromkeys(value for value in values if isinstance(value, int))
        values = [value for id_ in ids for table in tables for value in _resolve(table, id_, codes)]


def _packed(language: str) -> bytes:
    """As a table has it, where three letters take five bits each."""
    if len(language) < 3:
        return language.encode().ljust(2, b"\0")
    first, second, third = (ord(letter) - ord("a") for letter in language)
    return struct.pack(">H", 0x8000 | third << 10 | second << 5 | first)


@dataclass(frozen=True)
class _Stored:
    """A member that is not compressed, read in place."""

    file: IO[bytes]
    start: int

    def __getitem__(self, span: slice, /) -> bytes:
        self.file.seek(self.start + span.start)
        return self.file.read(span.stop - span.start)


def _member(apk: IO[bytes], name: str) -> Ranged:
    # Read by hand: zipfile refuses the false encryption flag that packers set and Android ignores.
    with zipfile.ZipFile(apk) as archive:
        info = archive.getinfo(name)
    lengths = _unpack(_Stored(apk, info.header_offset), "<26xHH", 0)
    member = _Stored(apk, info.header_offset + 30 + sum(lengths))
    if info.compress_type == zipfile.ZIP_STORED:
        return member
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(
        member[0 : info.compress_size], MOST_BYTES
    )


def _unpack(data: Ranged, layout: str, at: int) -> tuple[int, ...]:
    return struct.unpack(layout, data[at : at + struct.calcsize(layout)])


@dataclass(frozen=True)
class _Chunk:
    data: Ranged
    kind: int
    start: int
    body: int
    end: int

    @classmethod
    def at(cls, data: Ranged, start: int) -> "_Chunk":
        kind, header, size = _unpack(data, "<HHI", start)
        if not 8 <= header <= size:
            raise ValueError("a chunk is smaller than its header")
        return cls(data, kind, start, start + header, start + size)

    def children(self) -> Iterator["_Chunk"]:
        start = self.body
        while start < self.end:
            child = _Chunk.at(self.data, start)
            yield child
            start = child.end

    def string(self, index: int) -> str:
        flags, strings = _unpack(self.data, "<II", self.start + 16)
        at = self.start + strings + _unpack(self.data, "<I", self.body + 4 * index)[0]
        if flags & UTF8:
            # Two lengths, of characters and of bytes, each in one byte or two.
            at += 2 if _unpack(self.data, "B", at)[0] & 0x80 else 1
            first, second = _unpack(self.data, "BB", at)
            at, size = (at + 2, (first & 0x7F) << 8 | second) if first & 0x80 else (at + 1, first)
            return self.data[at : at + size].decode("utf-8", "replace")
        size = _unpack(self.data, "<H", at)[0] & 0x7FFF
        return self.data[at + 2 : at + 2 + 2 * size].decode("utf-16-le", "replace")

    def value(self, kind: int, data: int) -> Value | None:
        return self.string(data) if kind == STRING else data if kind == REFERENCE else None


def _manifest_labels(manifest: Ranged) -> dict[str, Value]:
    """An icon with no label of its own has the application's."""
    found: dict[str, Value | None] = {}
    activity: dict[int, Value | None] = {}
    for tag, attributes in _tags(manifest):
        if tag == "application":
            found[""] = attributes.get(LABEL)
        elif tag in ("activity", "activity-alias"):
            activity = attributes
        elif tag == "category" and attributes.get(NAME) == LAUNCHER:
            found[str(activity.get(NAME))] = activity.get(LABEL) or found.get("")
    return {name: label for name, label in found.items() if label}


def _tags(manifest: Ranged) -> Iterator[tuple[str, dict[int, Value | None]]]:
    """Each tag with its label and name. Attributes go by id, since packers strip their names."""
    pool = None
    ids: tuple[int, ...] = ()
    for chunk in _Chunk.at(manifest, 0).children():
        if chunk.kind == POOL:
            pool = chunk
        elif chunk.kind == RESOURCE_MAP:
            ids = _unpack(manifest, f"<{(chunk.end - chunk.body) // 4}I", chunk.body)
        elif chunk.kind == START_TAG and pool:
            tag, first, size, count = _unpack(manifest, "<4xIHHH", chunk.body)
            attributes = {}
            for index in range(count):
                name, kind, data = _unpack(manifest, "<4xI7xBI", chunk.body + first + index * size)
                if name < len(ids) and ids[name] in (LABEL, NAME):
                    attributes[ids[name]] = pool.value(kind, data)
            yield pool.string(tag), attributes


def _resolve(table: Ranged, resource: int, codes: set[bytes]) -> Iterator[Value]:
    """A resource's value in each of the languages."""
    pool = None
    for chunk in _Chunk.at(table, 0).children():
        if chunk.kind == POOL:
            pool = chunk
        elif chunk.kind == PACKAGE and pool:
            if _unpack(table, "<I", chunk.start + 8)[0] != resource >> 24:
                continue
            for variant in _variants(chunk, resource >> 16 & 0xFF, codes):
                entry = _entry(variant, resource & 0xFFFF)
                if entry and (value := pool.value(*entry)):
                    yield value


def _variants(package: _Chunk, type_id: int, codes: set[bytes]) -> Iterator[_Chunk]:
    seen = False
    for chunk in package.children():
        if chunk.kind != TYPE:
            continue
        if _unpack(chunk.data, "B", chunk.start + 8)[0] == type_id:
            seen = True
            locale = chunk.data[chunk.start + 28 : chunk.start + 32]
            # The regions XA to XC hold garbled text for testing layouts.
            if locale[:2] in codes and locale[2:3] != b"X":
                yield chunk
        elif seen:
            return


def _entry(variant: _Chunk, index: int) -> tuple[int, int] | None:
    """The kind and the data of one entry, if this language has it."""
    offset = _offset(variant, index)
    if offset is None:
        return None
    at = variant.start + _unpack(variant.data, "<I", variant.start + 16)[0] + offset
    size, flags, data = _unpack(variant.data, "<HHI", at)
    if flags & COMPACT:
        return flags >> 8, data
    if flags & COMPLEX:
        return None
    kind, data = _unpack(variant.data, "<3xBI", at + size)
    return kind, data


def _offset(variant: _Chunk, index: int) -> int | None:
    flags, count = _unpack(variant.data, "<B2xI", variant.start + 9)
    if flags & SPARSE:
        pairs = struct.iter_unpack("<HH", variant.data[variant.body : variant.body + 4 * count])
        return next((offset * 4 for entry, offset in pairs if entry == index), None)
    if index >= count:
        return None
    if flags & OFFSET16:
        offset = _unpack(variant.data, "<H", variant.body + 2 * index)[0]
        return None if offset == 0xFFFF else offset * 4
    offset = _unpack(variant.data, "<I", variant.body + 4 * index)[0]
    return None if offset == 0xFFFFFFFF else offset
