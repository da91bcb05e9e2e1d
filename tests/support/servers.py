"""Real Redis, PostgreSQL, PgBouncer and Chroma on loopback, which never outlive the test run."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

import httpx
import psycopg
import redis

from tests.support.programs import (
    chroma_command,
    pgbouncer_command,
    postgres_programs,
    redis_program,
    usable_without_root,
)

__all__ = [
    "ChromaServer",
    "PgBouncer",
    "PostgresServer",
    "RedisServer",
    "free_port",
    "redis_program",
]

_HOST = "127.0.0.1"
_WAIT_SECONDS = 60
# `read` returns when the pipe closes, which it does however the test process dies.
_WATCHDOG = 'read _; kill -s QUIT "$1"; sleep 1; kill -s KILL "$1"; rm -rf "$2"'


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((_HOST, 0))
        return listener.getsockname()[1]


class _Server(ABC):
    """A server that keeps its port and its folder across restarts."""

    _stop_signal: signal.Signals

    def __init__(self) -> None:
        self.port = free_port()
        self._process: subprocess.Popen | None = None
        temp = Path(tempfile.gettempdir())
        self._folder = Path(
            tempfile.mkdtemp(prefix="remq-test-", dir=temp if usable_without_root(temp) else "/tmp")
        )

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        """Returns once the server answers. Does nothing to one that is running."""
        if self._process is not None:
            return
        log = self._folder / "server.log"
        with log.open("ab") as output:
            self._process = self._launch(
                stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=self._folder
            )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "watchdog", str(self._process.pid), self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )
        deadline = time.monotonic() + _WAIT_SECONDS
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.02)

    def stop(self) -> None:
        """Drops every client and closes the port. Does nothing to one that is stopped."""
        if self._process is None:
            return
        self._process.send_signal(self._stop_signal)
        self._process.wait(_WAIT_SECONDS)
        self._process = None
        self._watchdog.kill()
        self._watchdog.communicate()

    def restart(self) -> None:
        self.stop()
        self.start()

    @abstractmethod
    def _launch(self, **options) -> subprocess.Popen: ...

    @abstractmethod
    def _answers(self) -> bool: ...


class RedisServer(_Server):
    """Keeps nothing on disk, so a restart loses the queue."""

    _stop_signal = signal.SIGKILL

    def __init__(self, *arguments: object) -> None:
        self._program, self._arguments = redis_program(), list(map(str, arguments))
        super().__init__()
        self.url = f"redis://{_HOST}:{self.port}/0"

    def flush(self) -> None:
        with self._client() as client:
            client.flushall()

    def _launch(self, **options) -> subprocess.Popen:
        arguments = ["--bind", _HOST, "--port", str(self.port), "--save", "", "--appendonly", "no"]
        return subprocess.Popen(
            [self._program, *arguments, *self._arguments], env=_plain_locale(), **options
        )

    def _answers(self) -> bool:
        try:
            with self._client() as client:
                return client.info("server")["process_id"] == self._process.pid
        except (redis.ConnectionError, redis.TimeoutError):
            return False

    def _client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, socket_timeout=10)


class PostgresServer(_Server):
    """Keeps its databases across a restart."""

    _stop_signal = signal.SIGINT  # PostgreSQL's "fast" shutdown, which doesn't wait for clients

    def __init__(self, **settings: object) -> None:
        self._programs, self._settings = postgres_programs(), settings
        super().__init__()
        self._data = self._folder / "data"
        self._account = _other_than_root(self._folder)

    def standby(self) -> "PostgresServer":
        """A streaming replica, not yet started. Every commit here waits for it from now on."""
        replica = PostgresServer()
        copy = ["--dbname", self._url("postgres"), "--write-recovery-conf", "--checkpoint=fast"]
        replica._run("pg_basebackup", *copy, "--no-sync")
        self.execute("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()")
        return replica

    def promote(self) -> None:
        self.execute("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()")
        self.execute("SELECT pg_promote()")

    def crash(self) -> None:
        """Stops with no checkpoint, and sends a standby nothing more."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(_WAIT_SECONDS)
        self.stop()

    def execute(self, *statements: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def new_database(self, copy_of: str = "template1") -> str:
        """The URL of a new database: an empty one, unless given another's URL."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self._url(name)

    def _launch(self, **options) -> subprocess.Popen:
        if not self._data.exists():
            self._run("initdb", "--username=remq", "--auth=trust", "--encoding=UTF8", "--no-sync")
        settings = {
            "listen_addresses": _HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 200,
            "fsync": "off",
            "full_page_writes": "off",
            **self._settings,
        }
        arguments = [f"--{name}={value}" for name, value in settings.items()]
        return subprocess.Popen(
            [self._programs / "postgres", "-D", self._data, *arguments],
            env=_plain_locale(),
            **self._account,
            **options,
        )

    def _run(self, program: str, *arguments: str) -> None:
        result = subprocess.run(
            [self._programs / program, "-D", self._data, *arguments],
            capture_output=True,
            text=True,
            cwd=self._folder,
            env=_plain_locale(),
            **self._account,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{program} failed:\n{result.stderr}")

    def _answers(self) -> bool:
        try:
            with psycopg.connect(self._url("postgres"), connect_timeout=10) as connection:
                (folder,) = connection.execute("SHOW data_directory").fetchone()
        except psycopg.OperationalError:
            return False
        return folder == str(self._data)

    def _url(self, database: str) -> str:
        return f"postgresql://remq@{_HOST}:{self.port}/{database}"


class PgBouncer(_Server):
    """In transaction mode, with few server connections that change hands at every turn."""

    _stop_signal = signal.SIGKILL

    def __init__(self, server: PostgresServer, pool_size: int = 3) -> None:
        self._command, self._pool_size = pgbouncer_command(), pool_size
        super().__init__()
        self._account = _other_than_root(self._folder)
        self.point_at(server)

    def in_front_of(self, url: str) -> str:
        return f"postgresql://remq@{_HOST}:{self.port}/{url.rpartition('/')[2]}"

    def point_at(self, server: PostgresServer) -> None:
        settings = {
            "listen_addr": _HOST,
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": "transaction",
            "default_pool_size": self._pool_size,
            "server_round_robin": 1,
            "server_login_retry": 1,
        }
        lines = ["[databases]", f"* = host={_HOST} port={server.port} user=remq", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (self._folder / "pgbouncer.ini").write_text("\n".join([*lines, ""]))
        (self._folder / "pgbouncer.ini").chmod(0o644)
        if self._process:
            self._process.send_signal(signal.SIGHUP)

    def _launch(self, **options) -> subprocess.Popen:
        return subprocess.Popen([*self._command, "pgbouncer.ini"], **self._account, **options)

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.in_front_of("postgres"), connect_timeout=10).close()
        except psycopg.OperationalError:
            return False
        return True


class ChromaServer(_Server):
    """`chroma run`. Keeps its collections across a restart."""

    _stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        self._command = chroma_command()
        super().__init__()
        self.url = f"http://{_HOST}:{self.port}"

    def _launch(self, **options) -> subprocess.Popen:
        arguments = ["run", "--path", "data", "--host", _HOST, "--port", str(self.port)]
        quiet = {"ANONYMIZED_TELEMETRY": "False"}
        return subprocess.Popen([*self._command, *arguments], env=quiet, **options)

    def _answers(self) -> bool:
        try:
            return httpx.get(f"{self.url}/api/v2/heartbeat", verify=False).is_success
        except httpx.TransportError:
            return False


def _other_than_root(folder: Path) -> dict[str, object]:
    """Popen's options for a program that refuses to run as root, and is to own `folder`."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _plain_locale() -> dict[str, str]:
    """Both servers refuse to start in a locale that the machine doesn't have."""
    return {**os.environ, "LC_ALL": "C"}
