"""Building an Edge shard in a child process.

Only `optimize()` builds the HNSW graph, and it holds the GIL for up to minutes.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory_ops.index.base import Point
from memory_ops.index.edge_shard import create_shard, upsert_points
from memory_ops.models.errors import RetryableError

_BATCH = 256
_PR_SET_PDEATHSIG = 1


class ShardBuilder:
    """The parent's end. The child runs until the `with` block ends."""

    def __init__(self, path: Path, dimensions: int) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by __exit__)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(path), str(dimensions), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def __enter__(self) -> "ShardBuilder":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        assert self._child.stdin is not None
        with suppress(BrokenPipeError):
            self._child.stdin.close()
        self._errors.close()

    def write(self, points: Iterable[Point]) -> None:
        """Send every point, and wait until the shard is optimized and closed."""
        assert self._child.stdin is not None
        remaining = iter(points)
        while True:
            batch = list(islice(remaining, _BATCH))
            try:
                # An empty batch marks the end, so a cut stream can't pass for a whole one.
                pickle.dump(batch, self._child.stdin)
                self._child.stdin.flush()
            except BrokenPipeError:
                break
            if not batch:
                break
        if status := self._child.wait():
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RetryableError(
                f"The process that builds the index ended with status {status}. {last_words}",
                code="index_build_failed",
            )

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()


def _end_with(parent: int) -> None:
    """No Python thread can watch the parent during `optimize()`, so the kernel is asked to.

    Where it can't be, the child ends at its next read, or when it has finished optimizing.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            sys.exit("The parent process has ended.")


def _build(path: Path, dimensions: int) -> None:
    shard = create_shard(path, dimensions)
    while batch := pickle.load(sys.stdin.buffer):
        upsert_points(shard, batch)
    shard.optimize()
    shard.flush()
    shard.close()


if __name__ == "__main__":
    _end_with(int(sys.argv[3]))
    _build(Path(sys.argv[1]), int(sys.argv[2]))
