"""ReMe's `dump`, `load` and `copy`. The first two name a folder on the server."""

import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_ops.engine import Engine
from memory_ops.ledger import workspaces
from memory_ops.lifecycle.transfer.export import as_line, export
from memory_ops.lifecycle.transfer.reme_format import reme_memories
from memory_ops.lifecycle.transfer.submit import submit_import
from memory_ops.models.errors import CallerError, Forbidden, NotFound
from memory_ops.models.jobs import Job
from memory_ops.models.workspaces import check_name
from memory_ops.settings import LOOPBACK_HOSTS, Settings

_BLOCK_BYTES = 256 * 1024


def dump(engine: Engine, workspace: str, path: str) -> int | None:
    """Write `<path>/<workspace>.jsonl` and count its memories; None with no such workspace."""
    file = _file_in(engine.settings, path, workspace)
    try:
        with engine.ledger.read() as db:
            workspaces.require(db, workspace)
    except NotFound:
        return None
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        # An earlier dump stays whole until this one is.
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".dump-") as scratch:
            written, count = Path(scratch, "dump"), 0
            with written.open("wb") as out:
                for memory in reme_memories(engine, workspace):
                    out.write(as_line(memory))
                    count += 1
                out.flush()
                os.fsync(out.fileno())
            written.replace(file)
    except OSError as error:
        raise CallerError(f"the dump cannot be written: {error.strerror}", field="path") from None
    return count


def submit_load(engine: Engine, workspace: str, path: str) -> Job:
    """Replace the workspace with `<path>/<workspace>.jsonl`, if all of that can be read."""
    file = _file_in(engine.settings, path, workspace)
    try:
        if not file.is_file():
            raise NotFound("that folder has no file named <workspace>.jsonl", field="path")
        with file.open("rb") as stream:
            blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
            return submit_import(engine, workspace, blocks, replace=True)
    except OSError as error:
        raise CallerError(f"the file cannot be read: {error.strerror}", field="path") from None


def submit_copy(engine: Engine, source: str, workspace: str) -> Job:
    """Merge all of `source` into `workspace`. Raises `NotFound` if there is no such source."""
    return submit_import(engine, workspace, export(engine, source), copy_of=source)


def for_the_network(engine: Engine) -> Engine:
    """With no default folder. Its own `host` may not be the one that a request came in by."""
    settings = engine.settings
    transfer = settings.transfer.model_copy(update={"folders": settings.transfer.folders or []})
    return replace(engine, settings=settings.model_copy(update={"transfer": transfer}))


def _file_in(settings: Settings, path: str, workspace: str) -> Path:
    try:
        file = Path(os.path.realpath(Path(path, f"{check_name(workspace)}.jsonl")))
    except ValueError:
        raise CallerError("is not a valid path", field="path") from None
    # After a link that loops, `realpath` leaves the remaining links as they are.
    is_resolved = os.path.realpath(file) == str(file)
    if not is_resolved or not any(folder in file.parents for folder in _allowed(settings)):
        raise Forbidden(
            "the path is outside the folders that this server may use (transfer.folders); "
            "`remq export` and `remq import` work with files of your own",
            code="path_not_allowed",
            field="path",
        )
    return file


def _allowed(settings: Settings) -> list[Path]:
    folders = settings.transfer.folders
    if folders is None:
        folders = [Path.cwd()] if settings.host in LOOPBACK_HOSTS else []
    return [folder.expanduser().resolve() for folder in folders]
