"""A private PostgreSQL server on loopback."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from tests.support.programs import program

PASSWORD = "pw-of-the-test-server"


def missing():
    """Why no server can be started here, or nothing."""
    if not (program("postgres") and program("initdb")):
        return "PostgreSQL is not installed, neither in .tools/services nor on PATH"
    if not find_spec("psycopg"):
        return "the postgres extra is not installed"
    return ""


class Postgres:
    """Entering it skips the test where PostgreSQL is missing. Keywords are server settings."""

    def __init__(self, **settings):
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "shared_buffers": "32MB",
            # Containers give /dev/shm little room, and a killed server leaves its segments there.
            "dynamic_shared_memory_type": "mmap",
        } | settings
        self._numbers = itertools.count(1)
        self._server = None

    def __enter__(self):
        if reason := missing():
            import pytest

            pytest.skip(reason)
        self.folder = Path(tempfile.mkdtemp(prefix="dejatap-postgres-"))
        self._as = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        # PostgreSQL refuses to run as root.
        if os.name == "posix" and os.geteuid() == 0:
            import pwd

            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = self._url("postgres")
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _url(self, database):
        return f"postgresql://dejatap:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def _create(self):
        password = self.folder / "password"
        password.write_text(PASSWORD, encoding="utf-8")
        password.chmod(0o644)
        options = "-D data -U dejatap -A scram-sha-256 --pwfile password -E UTF8 --locale C -N"
        made = subprocess.run(
            [program("initdb"), *options.split()], capture_output=True, text=True, **self._as
        )
        if made.returncode:
            raise RuntimeError(f"initdb failed: {made.stderr}")

    def start(self):
        """Returns once the server takes queries."""
        import psycopg

        if self._server:
            return
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        log = self.folder / "log"
        with log.open("ab") as output:
            self._server = subprocess.Popen(
                [program("postgres"), "-D", "data", "-p", str(self.port), *settings],
                stdout=output,
                stderr=output,
                **self._as,
            )
        deadline = time.monotonic() + 90
        while self._server.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError), psycopg.connect(self.url):
                return
            time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"PostgreSQL did not start: {log.read_text(encoding='utf-8')[-2000:]}")

    def stop(self):
        """As a crash would: every connection breaks, and the next start recovers from the log."""
        if server := self._server:
            self._server = None
            server.send_signal(getattr(signal, "SIGQUIT", signal.SIGTERM))
            server.wait()

    def restart(self):
        self.stop()
        self.start()

    def sql(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def has_pgvector(self):
        return bool(self.sql("select 1 from pg_available_extensions where name = 'vector'"))

    def new_database(self):
        name = f"store{next(self._numbers)}"
        self.sql(f"create database {name}")
        return self._url(name)
