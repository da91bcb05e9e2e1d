"""`remq flower`, alone or as a child of `remq serve`."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memory_ops.models.errors import SettingsError
from memory_ops.settings import LOOPBACK_HOSTS, Settings
from remq._runtime.service import configured_broker
from remq._runtime.wiring import IN_PROCESS, Broker, run_flower


def flower(settings: Settings) -> None:
    broker = _on_redis(configured_broker(settings), "set broker_url, or use `remq serve --flower`")
    run_flower(broker, settings.host, settings.flower.port, _basic_auth(settings))


@contextmanager
def flower_beside(settings: Settings, broker: Broker | None) -> Iterator[None]:
    if broker is None:
        raise SettingsError("--flower needs the data folder to itself: stop its other process")
    broker = _on_redis(broker, "install redis-server or valkey-server, or set broker_url")
    arguments = [broker.url, settings.host, settings.flower.port, _basic_auth(settings)]
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as child:
        print(json.dumps(arguments), file=child.stdin, flush=True)
        yield


def _on_redis(broker: Broker | None, advice: str) -> Broker:
    if broker is None or broker.url == IN_PROCESS:
        raise SettingsError(f"Flower needs Redis: {advice}")
    return broker


def _basic_auth(settings: Settings) -> str | None:
    """Flower can shut workers down, so it is never open to a network."""
    given = settings.flower.basic_auth and settings.flower.basic_auth.get_secret_value()
    if not given and settings.host in LOOPBACK_HOSTS:
        return None
    user, _, password = (given or "").partition(":")
    if not (user and password) or "," in f"{user}{password}":
        raise SettingsError("Flower needs flower.basic_auth here: user:password, without commas")
    return f"{user}:{password}"


def _run_as_child() -> None:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # the pipe closes when the parent ends, even by kill -9
        os.kill(os.getpid(), signal.SIGTERM)

    url, host, port, basic_auth = json.loads(sys.stdin.readline())
    threading.Thread(target=end_with_parent, daemon=True).start()
    run_flower(Broker(url), host, port, basic_auth)


if __name__ == "__main__":
    _run_as_child()
