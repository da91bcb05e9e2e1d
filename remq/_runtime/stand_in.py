"""A fresh process that runs the engine for a forked one, which can't run it safely itself."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from memory_ops.models.errors import Outage, RemqError
from memory_ops.settings import Settings
from remq._runtime.signals import stop_requests


class StandIn:
    """The forked process's end. The other ends when this one does, however that happens."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            bufsize=0,
        )
        assert self._process.stdin is not None
        self._pipe = self._process.stdin
        with suppress(BrokenPipeError):  # `check` says so
            pickle.dump((settings, folder), self._pipe)

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            raise Outage(
                f"the process that runs Remq for this forked one ended with status {status}",
                code="unreachable",
            )

    def close(self) -> None:
        self._pipe.close()
        self._process.terminate()  # a further fork may be holding the pipe open
        self._process.wait()


def _main() -> None:
    from remq._runtime.host import Host

    def await_the_end() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    settings, folder = pickle.load(sys.stdin.buffer)
    try:
        with stop_requests() as stop, closing(Host(settings, folder)):
            threading.Thread(target=await_the_end, daemon=True).start()
            stop.wait()
    except RemqError as error:
        sys.exit(f"remq: {error}")


if __name__ == "__main__":
    _main()
