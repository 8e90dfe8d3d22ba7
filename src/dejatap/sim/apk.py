"""Small APKs in Android's binary formats, whose label is a resource as in real ones."""

import functools
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator

from dejatap.sim.display import Installed

LABEL_ID = 0x7F010000
NONE = 0xFFFFFFFF
POOL, TABLE, XML, RESOURCE_MAP = 0x0001, 0x0002, 0x0003, 0x0180
START_NAMESPACE, END_NAMESPACE, START_TAG, END_TAG = range(0x0100, 0x0104)
PACKAGE, TYPE, TYPE_SPEC = range(0x0200, 0x0203)
REFERENCE, STRING, INTEGER = 0x01, 0x03, 0x10
UTF8_FLAG = 0x100
ANDROID = "http://schemas.android.com/apk/res/android"
# In the order of their ids, which is the order that Android wants attributes in.
ATTRIBUTE_IDS = {
    "label": 0x01010001,
    "name": 0x01010003,
    "versionCode": 0x0101021B,
    "versionName": 0x0101021C,
}
Tag = tuple[str, dict[str, str | int], list["Tag"]]


def version_code(app: Installed) -> int:
    numbers = [int(part) for part in app.version.split(".") if part.isdecimal()]
    return sum(number * scale for number, scale in zip(numbers, (10000, 100, 1), strict=False))


@functools.lru_cache(maxsize=64)
def build_apk(app: Installed) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        manifest = zipfile.ZipInfo("AndroidManifest.xml")
        archive.writestr(manifest, _manifest(app), zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("resources.arsc"), _resources(app))
    return data.getvalue()


def package_of(apk: bytes) -> str:
    """The package that an APK declares; empty if it is no APK."""
    try:
        chunks = list(_chunks(zipfile.ZipFile(io.BytesIO(apk)).read("AndroidManifest.xml")[8:]))
        pool = next(chunk for kind, chunk in chunks if kind == POOL)
        root = next(chunk for kind, chunk in chunks if kind == START_TAG)
        start, size, count = struct.unpack_from("<3H", root, 24)
        pairs = [struct.unpack_from("<2I", root, 20 + start + n * size) for n in range(count)]
        return next(_string(pool, raw) for name, raw in pairs if _string(pool, name) == "package")
    except (zipfile.BadZipFile, zlib.error, struct.error, LookupError, ValueError, StopIteration):
        return ""


def _chunks(data: bytes) -> Iterator[tuple[int, bytes]]:
    while data:
        kind, _, size = struct.unpack_from("<HHI", data)
        yield kind, data[:size]
        data = data[max(size, 8) :]


def _string(pool: bytes, index: int) -> str:
    flags, start = struct.unpack_from("<2I", pool, 16)
    at = start + struct.unpack_from("<I", pool, 28 + 4 * index)[0]
    if flags & UTF8_FLAG:
        return pool[at + 2 : at + 2 + pool[at + 1]].decode()
    return pool[at + 2 : at + 2 + 2 * struct.unpack_from("<H", pool, at)[0]].decode("utf-16-le")


def _chunk(kind: int, header: bytes, body: bytes) -> bytes:
    return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header) + len(body)) + header + body


def _pool(strings: list[str], utf8: bool = False) -> bytes:
    offsets, data = b"", b""
    for text in strings:
        offsets += struct.pack("<I", len(data))
        wide, narrow = text.encode("utf-16-le"), text.encode()
        if utf8:
            data += _short(len(wide) // 2) + _short(len(narrow)) + narrow + b"\0"
        else:
            data += struct.pack("<H", len(wide) // 2) + wide + b"\0\0"
    header = struct.pack("<5I", len(strings), 0, UTF8_FLAG * utf8, 28 + len(offsets), 0)
    return _chunk(POOL, header, offsets + data + bytes(-len(data) % 4))


def _short(length: int) -> bytes:
    return bytes([length]) if length < 0x80 else struct.pack(">H", length | 0x8000)


def _manifest(app: Installed) -> bytes:
    strings = list(ATTRIBUTE_IDS)

    def index(text: str) -> int:
        if text not in strings:
            strings.append(text)
        return strings.index(text)

    def node(kind: int, body: bytes) -> bytes:
        return _chunk(kind, struct.pack("<2I", 1, NONE), body)

    def attribute(name: str, value: str | int) -> bytes:
        space = index(ANDROID) if name in ATTRIBUTE_IDS else NONE
        if isinstance(value, str):
            raw, kind, data = index(value), STRING, index(value)
        else:
            raw, kind, data = NONE, REFERENCE if name == "label" else INTEGER, value
        return struct.pack("<3IHBBI", space, index(name), raw, 8, 0, kind, data)

    def element(tag: Tag) -> bytes:
        name, attributes, children = tag
        title = struct.pack("<2I", NONE, index(name))
        start = title + struct.pack("<6H", 20, 20, len(attributes), 0, 0, 0)
        start += b"".join(attribute(*pair) for pair in attributes.items())
        return node(START_TAG, start) + b"".join(map(element, children)) + node(END_TAG, title)

    space = struct.pack("<2I", index("android"), index(ANDROID))
    body = node(START_NAMESPACE, space) + element(_tags(app)) + node(END_NAMESPACE, space)
    ids = _chunk(RESOURCE_MAP, b"", struct.pack("<4I", *ATTRIBUTE_IDS.values()))
    return _chunk(XML, b"", _pool(strings) + ids + body)


def _tags(app: Installed) -> Tag:
    launcher: list[Tag] = [
        ("action", {"name": "android.intent.action.MAIN"}, []),
        ("category", {"name": "android.intent.category.LAUNCHER"}, []),
    ]
    activity: Tag = ("activity", {"name": app.activity}, [("intent-filter", {}, launcher)])
    icons = [activity] if app.activity else []
    for name, label in app.more_icons:
        icons.append(("activity-alias", {"label": label, "name": name}, activity[2]))
    application: Tag = ("application", {"label": LABEL_ID}, icons)
    about: dict[str, str | int] = {"versionCode": version_code(app), "versionName": app.version}
    return "manifest", about | {"package": app.package}, [application]


def _resources(app: Installed) -> bytes:
    # Locale, as language and country; the default one is all zeros.
    labels = {b"": app.english_label, b"zhCN": app.label} if app.english_label else {b"": app.label}
    labels |= {b"de": app.german_label} if app.german_label else {}
    types, keys = _pool(["string"]), _pool(["app_name"], utf8=True)
    body = types + keys
    body += _chunk(TYPE_SPEC, struct.pack("<BBHI", 1, 0, 0, 1), struct.pack("<I", 0x4))
    for number, locale in enumerate(labels):
        config = struct.pack("<II4s52x", 64, 0, locale)
        header = struct.pack("<BBHII", 1, 0, 0, 1, 20 + len(config) + 4) + config
        body += _chunk(TYPE, header, struct.pack("<IHHIHBBI", 0, 8, 0, 0, 8, 0, STRING, number))
    name = app.package.encode("utf-16-le")
    header = struct.pack("<I256s5I", LABEL_ID >> 24, name, 288, 1, 288 + len(types), 1, 0)
    values = _pool(list(labels.values()), utf8=True)
    return _chunk(TABLE, struct.pack("<I", 1), values + _chunk(PACKAGE, header, body))
