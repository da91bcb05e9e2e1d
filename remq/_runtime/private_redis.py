"""A Redis that belongs to one data folder, and listens only on a socket there."""

import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from memory_ops.models.errors import Outage

_WAIT_SECONDS = 10
# `read` returns when our end of the pipe closes, which it does however this process dies.
_ENDS_WITH_US = 'exec 3<&0 </dev/null; (read _ <&3; kill 0) & exec "$@"'


def redis_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


class PrivateRedis:
    """It saves nothing, since the ledger can replace all that it holds."""

    def __init__(self, program: str, socket: Path) -> None:
        self.url = f"unix://{quote(str(socket))}"
        self._program, self._socket = program, socket
        self._process = self._start()

    def revive(self) -> None:
        if self._process.poll() is not None:
            _end(self._process)
            self._process = self._start()

    def close(self) -> None:
        _end(self._process)

    def _start(self) -> subprocess.Popen[bytes]:
        end_leftover(self._socket)
        options = {"port": "0", "unixsocket": str(self._socket), "save": "", "appendonly": "no"}
        arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
        process = subprocess.Popen(
            ["/bin/sh", "-c", _ENDS_WITH_US, "remq-redis", self._program, *arguments],
            cwd=self._socket.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must not reach it before the workers have stopped
        )
        try:
            self._wait_for(process)
        except BaseException:
            _end(process)
            raise
        return process

    def _wait_for(self, process: subprocess.Popen[bytes]) -> None:
        give_up_at = time.monotonic() + _WAIT_SECONDS
        while process.poll() is None and time.monotonic() < give_up_at:
            with suppress(redis.RedisError), _client(self._socket) as client:
                client.ping()
                return
            time.sleep(0.01)
        raise Outage(f"{self._program} did not start", code="broker_unavailable")


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.communicate(timeout=_WAIT_SECONDS)  # this closes the pipe
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def end_leftover(socket: Path) -> None:
    """End the Redis of a dead owner, which lives on while a fork of that owner holds its pipe."""
    with suppress(redis.RedisError), _client(socket) as client:
        client.shutdown(nosave=True)


def _client(socket: Path) -> redis.Redis:
    return redis.Redis(unix_socket_path=str(socket), socket_timeout=2, retry=Retry(NoBackoff(), 0))
