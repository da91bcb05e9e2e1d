"""Keeping clear of a disk's end.

Qdrant Edge writes through memory maps of sparse files, so on a full disk it gets no error to
report: the system kills the process. It is therefore stopped early, and new work earlier still,
which leaves room to finish what was accepted and to erase.
"""

import shutil
from pathlib import Path

from memory_ops.models.errors import Outage

_MB = 1024 * 1024
FOR_THE_INDEX = 64 * _MB
FOR_NEW_WORK = 128 * _MB


class DiskFull(Outage):
    """The ledger's or the index's disk has no room."""

    code = "disk_full"


def require_room(path: Path, needed: int) -> None:
    try:
        disk = shutil.disk_usage(path)
    except OSError:
        return  # whatever uses the path will say what is wrong with it
    if disk.total and disk.free < needed:  # some network file systems give no sizes
        raise DiskFull(
            f"the disk is full: {disk.free // _MB} MB are free, and this needs {needed // _MB} MB. "
            "Make room, and Remq goes on by itself"
        )
