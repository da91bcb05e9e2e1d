"""Copying a SQLite ledger into one file, while it is in use."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memory_ops.ledger.database import BUSY_SECONDS, is_damage
from memory_ops.lifecycle.ledger.inspection import sqlite_file
from memory_ops.models.errors import CallerError, Conflict, NotFound, PermanentError, SettingsError
from memory_ops.settings import Settings


class NotWhole(PermanentError):
    """The file is damaged, or is not a ledger."""

    code = "ledger_damaged"


def back_up(settings: Settings, target: Path, *, replace: bool = False) -> None:
    """Write the ledger as it stands at one moment. `target` is whole, or as it was before."""
    ledger, target = ledger_file(settings, "pg_dump"), Path(os.path.realpath(target))
    with file_errors(f"{target} cannot be written"):
        if not ledger.is_file():
            raise NotFound(f"there is no ledger at {ledger}: name its folder with --data-dir")
        _check_target(target, ledger.resolve(), replace)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
            copy = Path(scratch, target.name)
            copy_checked(ledger, copy, in_use=True)
            copy.replace(target)
        _sync_folder(target.parent)


def ledger_file(settings: Settings, postgres_tool: str) -> Path:
    if file := sqlite_file(settings):
        return file
    raise SettingsError(
        f"the ledger is in PostgreSQL: use {postgres_tool}, as docs/operations.md shows"
    )


def copy_checked(source: Path, copy: Path, *, in_use: bool) -> None:
    """Raises `NotWhole` unless `source` is a sound ledger, of any schema."""
    # Opened as immutable, a file gets no -wal and -shm beside it, and may be on a read-only disk.
    is_still = not in_use and not Path(f"{source}-wal").exists()
    uri = f"{source.absolute().as_uri()}?{'immutable=1' if is_still else 'mode=rw'}"
    copy.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS)) as original,
            closing(sqlite3.connect(copy)) as db,
        ):
            # In one step: with several, it would start again at every write.
            original.backup(db)
            db.execute("PRAGMA journal_mode=DELETE")
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            is_ledger = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'remq_schema'")
            if verdict != "ok":
                raise NotWhole(f"{source} is damaged: {verdict.splitlines()[-1]}")
            if not is_ledger.fetchone():
                raise NotWhole(f"{source} is not a ledger of Remq's")
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise NotWhole(f"{source} is damaged, or not a ledger of Remq's: {error}") from None
        raise


@contextmanager
def file_errors(consequence: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PermanentError(f"{consequence}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise PermanentError(f"{consequence}: {error}") from None


def _check_target(target: Path, ledger: Path, replace: bool) -> None:
    if str(target) in (str(ledger), f"{ledger}-wal", f"{ledger}-shm"):
        raise CallerError(f"{target} is the ledger itself: name another file")
    if target.exists() and not target.is_file():
        raise CallerError(f"{target} is not a file: name the file to write")
    if target.exists() and not replace:
        raise Conflict(f"{target} exists: name another file, or pass --replace")


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
