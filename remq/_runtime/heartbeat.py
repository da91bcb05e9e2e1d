"""Files that workers touch while they consume a queue, for a container's health check."""

import os
import tempfile
import time
from pathlib import Path

_STALE_SECONDS = 10


def beat(queue: str) -> None:
    _file(queue).touch()


def is_beating(queue: str) -> bool:
    return _file(queue).exists() and time.time() - _file(queue).stat().st_mtime < _STALE_SECONDS


def _file(queue: str) -> Path:
    return Path(tempfile.gettempdir()) / f"remq-worker-{os.getuid()}-{queue}.heartbeat"
