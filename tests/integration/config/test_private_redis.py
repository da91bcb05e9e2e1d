"""The Redis of a data folder never outlives the process that started it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import redis

from remq._runtime.private_redis import PrivateRedis
from tests.support.processes import is_alive
from tests.support.rig import eventually
from tests.support.servers import redis_program

OWNER = """
import pathlib, sys
from remq._runtime.private_redis import PrivateRedis
held = PrivateRedis(sys.argv[1], pathlib.Path(sys.argv[2]))
print(flush=True)
input()
"""


@pytest.fixture
def socket():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        yield Path(folder, "redis.sock")


def test_it_ends_when_its_owner_is_killed(socket):
    command = [sys.executable, "-c", OWNER, redis_program(), socket]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        started = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()

    assert started
    eventually(lambda: not any(map(is_alive, started)))


def test_it_ends_when_the_client_crashes_at_the_start(socket, monkeypatch):
    before, started = set(psutil.Process().children(recursive=True)), set()

    def ping(_):
        started.update(set(psutil.Process().children(recursive=True)) - before)
        raise ValueError("as redis-py 8.0.0 does on a Unix socket")

    monkeypatch.setattr(redis.Redis, "ping", ping)
    with pytest.raises(ValueError, match="Unix socket"):
        PrivateRedis(str(redis_program()), socket)

    assert started
    eventually(lambda: not any(map(is_alive, started)))
