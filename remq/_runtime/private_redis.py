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
            self._process = self._start()

    def close(self) -> None:
        self._process.terminate()
        self._process.wait(_WAIT_SECONDS)

    def _start(self) -> subprocess.Popen[bytes]:
        end_leftover(self._socket)
        options = {"port": "0", "unixsocket": str(self._socket), "save": "", "appendonly": "no"}
        process = subprocess.Popen(
            [self._program, *(word for k, v in options.items() for word in (f"--{k}", v))],
            cwd=self._socket.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must not reach it before the workers have stopped
        )
        give_up_at = time.monotonic() + _WAIT_SECONDS
        while process.poll() is None and time.monotonic() < give_up_at:
            with suppress(redis.RedisError), _client(self._socket) as client:
                client.ping()
                return process
            time.sleep(0.01)
        process.kill()
        process.wait()
        raise Outage(f"{self._program} did not start", code="broker_unavailable")


def end_leftover(socket: Path) -> None:
    """End the Redis that an owner killed with -9 left behind, if there is one."""
    with suppress(redis.RedisError), _client(socket) as client:
        client.shutdown(nosave=True)


def _client(socket: Path) -> redis.Redis:
    return redis.Redis(unix_socket_path=str(socket), socket_timeout=2, retry=Retry(NoBackoff(), 0))
