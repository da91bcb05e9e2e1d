"""Files that workers touch while they consume a queue, for a container's health check."""

import os
import tempfile
import time
from pathlib import Path

_STALE_SECONDS = 10


def beat(lane: str) -> None:
    _file(lane).touch()


def is_beating(lane: str) -> bool:
    return _file(lane).exists() and time.time() - _file(lane).stat().st_mtime < _STALE_SECONDS


def _file(lane: str) -> Path:
    return Path(tempfile.gettempdir()) / f"remq-worker-{os.getuid()}-{lane}.heartbeat"
