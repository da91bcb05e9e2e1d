"""Finding the files in a folder that may hold traces."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_ops.traces.files.json_records import BadRecord

_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj")


def files_in(folder: Path) -> Iterator[Path | BadRecord]:
    """At any depth, in the order of their names. Hidden files and folders are left out."""
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and name.lower().removesuffix(".gz").endswith(_ENDINGS):
                yield Path(parent, name)
    for error in errors:
        yield BadRecord(str(error.filename), f"cannot be read: {error.strerror}")
