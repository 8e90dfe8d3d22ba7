"""`adb push` and `adb pull`."""

import stat
import struct

from dejatap.sim.phone import Phone
from dejatap.sim.storage import is_folder, list_folder, read_file, write_file
from dejatap.sim.wire.stream import Stream

REQUEST = struct.Struct("<4sI")
CHUNK = 64 * 1024


def serve_sync(phone: Phone, stream: Stream) -> None:
    stream.accept()
    while True:
        kind, length = REQUEST.unpack(stream.read(REQUEST.size))
        path = stream.read(length).decode("utf-8", "replace")
        try:
            if kind == b"STAT":
                stream.write(b"STAT" + _stat(phone, path))
            elif kind == b"LIST":
                stream.write(_listing(phone, path))
            elif kind == b"SEND":
                write_file(phone, path.rpartition(",")[0], _receive(stream))
                stream.write(_reply(b"OKAY"))
            elif kind == b"RECV":
                data = read_file(phone, path)
                chunks = (data[start : start + CHUNK] for start in range(0, len(data), CHUNK))
                stream.write(b"".join(_reply(b"DATA", c) for c in chunks) + _reply(b"DONE"))
            else:
                return
        except OSError as error:
            stream.write(_reply(b"FAIL", f"open failed: {error}".encode()))
            return


def _reply(kind: bytes, data: bytes = b"") -> bytes:
    return REQUEST.pack(kind, len(data)) + data


def _stat(phone: Phone, path: str) -> bytes:
    if is_folder(phone, path):
        return struct.pack("<3I", stat.S_IFDIR | 0o771, 4096, int(phone.now()))
    try:
        size = len(read_file(phone, path))
    except OSError:
        return bytes(12)
    return struct.pack("<3I", stat.S_IFREG | 0o644, size, int(phone.now()))


def _listing(phone: Phone, path: str) -> bytes:
    entries = [
        b"DENT" + _stat(phone, f"{path}/{name}") + _reply(b"", name.encode())[4:]
        for name in list_folder(phone, path)
    ]
    return b"".join(entries) + b"DONE" + bytes(16)


def _receive(stream: Stream) -> bytes:
    chunks = []
    while (request := REQUEST.unpack(stream.read(REQUEST.size)))[0] == b"DATA":
        chunks.append(stream.read(request[1]))
    return b"".join(chunks)
