import io
import re
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.devices.android import apk
from dejatap.devices.android.adb import bundled
from dejatap.devices.android.labels import RemoteFile


def chunk(kind, header, body):
    size = 8 + len(header)
    return struct.pack("<HHI", kind, size, size + len(body)) + header + body


def pool(strings):
    offsets, data = b"", b""
    for string in strings:
        offsets += struct.pack("<I", len(data))
        data += bytes([len(string), len(string.encode())]) + string.encode() + b"\0"
    return chunk(
        1, struct.pack("<5I", len(strings), 0, 0x100, 28 + len(offsets), 0), offsets + data
    )


def manifest(resource):
    label = struct.pack("<3IHBBI", 0, 0, 0, 8, 0, apk.REFERENCE, resource)
    tag = chunk(0x102, bytes(8), struct.pack("<2I6H", 0, 1, 20, 20, 1, 0, 0, 0) + label)
    ids = chunk(0x180, b"", struct.pack("<I", apk.LABEL))
    return chunk(3, b"", pool(["", "application"]) + ids + tag)


def table(texts, layout="dense"):
    """Resource 0x7f010001 in each language, as aapt2 writes it in each of its encodings."""
    flags, count, offsets = {
        "dense": (0, 2, struct.pack("<2I", 0xFFFFFFFF, 0)),
        "sparse": (apk.SPARSE, 1, struct.pack("<2H", 1, 0)),
        "compact": (apk.OFFSET16, 2, struct.pack("<2H", 0xFFFF, 0)),
    }[layout]
    variants = b""
    for index, language in enumerate(texts):
        entry = struct.pack("<HHIHBBI", 8, 0, 0, 8, 0, apk.STRING, index)
        if layout == "compact":
            entry = struct.pack("<HHI", 0, apk.STRING << 8 | apk.COMPACT, index)
        config = struct.pack("<II2s22x", 32, 0, language.encode())
        header = struct.pack("<BBHII", 1, flags, 0, count, 52 + len(offsets)) + config
        variants += chunk(0x201, header, offsets + entry)
    package = chunk(0x200, struct.pack("<I276x", 0x7F), variants)
    return chunk(2, struct.pack("<I", 1), pool(list(texts.values())) + package)


def packed(resources, xml=None, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("AndroidManifest.xml", xml or manifest(0x7F010001))
        archive.writestr("resources.arsc", resources)
    return file


def labels(files, languages=("en", "zh")):
    return apk.labels(files, languages).get("", [])


def test_a_language_with_a_code_of_three_letters_is_read():
    resources = table({"": "Maps", "??": "Mapa"}).replace(b"??", b"\xad\x05")
    assert labels([packed(resources)], ["fil"]) == ["Maps", "Mapa"]


def test_the_label_of_an_app_built_by_androids_own_tools_is_read():
    with bundled("uiautomator2", "assets", "app-uiautomator.apk").open("rb") as file:
        assert labels([file]) == ["ATX"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("layout", ["dense", "sparse", "compact"])
def test_labels_come_in_chinese_and_english_from_any_kind_of_table(layout, method):
    resources = table({"": "Maps", "fr": "Cartes", "zh": "地图"}, layout)
    assert labels([packed(resources, method=method)]) == ["Maps", "地图"]


def test_a_label_in_a_language_split_is_found():
    base, split = packed(table({"": "Maps"})), packed(table({"zh": "地图"}))
    assert labels([base, split]) == ["Maps", "地图"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data())
def test_a_damaged_apk_gives_fewer_labels_and_no_error(data):
    whole = bytearray(packed(table({"": "Maps", "zh": "地图"})).getvalue())
    for _ in range(3):
        whole[data.draw(st.integers(0, len(whole) - 1))] = data.draw(st.integers(0, 255))
    assert len(labels([io.BytesIO(whole)])) <= 2


class Shell:
    """Answers `stat` and `dd` for one file, and counts what it sends."""

    def __init__(self, data):
        self.data, self.sent = data, 0

    def shell(self, command):
        return str(len(self.data))

    def whole_output(self, command):
        size, skip, count = map(int, re.findall(r"=(\d+)", command))
        self.sent += size * count
        return self.data[size * skip : size * (skip + count)]


def test_only_a_little_of_a_large_apk_crosses_the_cable():
    file = packed(table({"": "Maps", "zh": "地图"}))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("classes.dex", bytes(20 << 20))
    phone = Shell(file.getvalue())
    assert labels([RemoteFile(phone, "/data/app/base.apk")]) == ["Maps", "地图"]
    assert phone.sent < 1 << 20
