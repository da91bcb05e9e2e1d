"""Putting a backup in a SQLite ledger's place, in one transaction, while it is in use."""

import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Connection, func, select

from memory_ops.ledger import audit, index_state, jobs, parts, tables
from memory_ops.ledger.database import BUSY_SECONDS, Ledger, open_ledger
from memory_ops.ledger.index_state import REBUILD, Generation
from memory_ops.ledger.keys import api_keys
from memory_ops.ledger.migrate import upgrade
from memory_ops.ledger.outbox import webhooks
from memory_ops.ledger.parts import NewPart
from memory_ops.lifecycle.ledger.backup import copy_checked, file_errors, ledger_file
from memory_ops.models.errors import Conflict, NotFound, Outage, PermanentError
from memory_ops.models.ids import new_id, now
from memory_ops.models.workspaces import WHOLE_STORE
from memory_ops.settings import Settings

_SHARD = "[0-9a-f]" * 32 + "*/"


def restore(settings: Settings, backup: Path, *, replace: bool = False) -> str:
    """Returns the id of the job that rebuilds the index. After an error the ledger is as it was."""
    file = ledger_file(settings, "pg_restore")
    with file_errors(f"{backup} cannot be restored"):
        if not backup.is_file():
            raise NotFound(f"{backup} is not a file")
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".restore-") as scratch:
            copy = Path(scratch, "ledger.db")
            copy_checked(backup, copy, in_use=False)
            with closing(Ledger(URL.create("sqlite", database=str(copy)))) as incoming:
                with incoming.write(WHOLE_STORE) as db:
                    upgrade(db)
                job_id = new_id()
                with closing(_open_present(settings, file)) as present:

                    def prepare() -> None:
                        with present.read() as old, incoming.write(WHOLE_STORE) as new:
                            if not replace:
                                refuse_unless_empty(old, file)
                            _keep_keys(old, new)
                            _keep_webhooks(old, new)
                            _fence_off_workers(old, new)
                            _forget_outages(new)
                            _replace_index(old, new, settings.data_dir / "index", job_id)
                            audit.record(new, WHOLE_STORE, "ledger.restored", job_id)

                    _overwrite(file, copy, prepare)
    return job_id


def _open_present(settings: Settings, file: Path) -> Ledger:
    try:
        return open_ledger(settings)
    except PermanentError as error:
        raise PermanentError(
            f"{error}. To restore in its place, stop Remq and move {file}* elsewhere first",
            code=error.code,
        ) from None


def _overwrite(file: Path, copy: Path, prepare: Callable[[], None]) -> None:
    """`prepare` runs once writers are locked out, and may change `copy`, or raise to give up.

    SQLite holds the target's write lock from a backup's first step to its last, and starts over
    if the source changes in between. Readers see the old ledger until the end.
    """
    waiting = [prepare]

    def after_step(status: int, _remaining: int, _total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:
            raise Outage(f"{file} stayed locked for {BUSY_SECONDS} s", code="ledger_unavailable")
        if waiting:
            waiting.pop()()

    with (
        closing(sqlite3.connect(copy)) as source,
        closing(sqlite3.connect(file, timeout=BUSY_SECONDS)) as target,
    ):
        target.execute("PRAGMA synchronous=FULL")
        source.backup(target, pages=1, progress=after_step)


def refuse_unless_empty(old: Connection, file: Path) -> None:
    if held := old.scalar(select(func.count()).select_from(tables.workspaces)):
        raise Conflict(
            f"{file} holds {held:,} workspace(s), which a restore would destroy: pass --replace, "
            "or restore into another --data-dir"
        )


def _keep_keys(old: Connection, new: Connection) -> None:
    """A restore must not bring a revoked key back, or open a service that has been locked since."""
    if keys := old.execute(select(api_keys)).mappings().all():
        new.execute(api_keys.delete())
        new.execute(api_keys.insert(), [dict(key) for key in keys])


def _keep_webhooks(old: Connection, new: Connection) -> None:
    """Nor may it send to an address that was dropped since, or let a copy speak as the original."""
    off = {"enabled": False, "verdict": None, "claim": None, "last_error_at": now()}
    reason = "it came from a backup, which switched it off"
    present = old.execute(select(*webhooks.c["id", "url", "events", "enabled", "verdict"])).all()
    others = webhooks.update().where(webhooks.c.id.not_in([its.id for its in present]))
    new.execute(others.values(last_error=reason, **off))
    for its in present:
        new.execute(webhooks.update().filter_by(id=its.id).values(its._asdict()))


def _fence_off_workers(old: Connection, new: Connection) -> None:
    """A claim made before the restore must not pass for one made after it."""
    for part in parts.running(new, lease_ends_before=None):
        parts.put_back(new, part)
    token = tables.parts.c.token
    highest = old.scalar(select(func.max(token))) or 0
    unfinished = tables.parts.update().where(tables.parts.c.status != "succeeded")
    new.execute(unfinished.values(token=token + highest))


def _forget_outages(new: Connection) -> None:
    """Their deadlines are long past, so a part would fail as soon as it waits for the index."""
    new.execute(tables.outages.delete())
    waiting = tables.parts.c.outage_since.is_not(None)
    new.execute(tables.parts.update().where(waiting).values(outage_since=None))


def _replace_index(old: Connection, new: Connection, edge_folder: Path, job_id: str) -> None:
    """No index that exists fits the backup, so the live one is given a name that none has.

    Readers then wait for the rebuild. This ledger's generations are left to be dropped, and the
    backup's are forgotten: on a server, the service that it came from may still be using them.
    """
    live = index_state.live(new)
    new.execute(tables.index_generations.delete())
    # With the ledger lost, only the folder knows which shards there are.
    shards = (Generation(path.name, "", 0, "edge") for path in edge_folder.glob(_SHARD))
    named = index_state.generations(old)
    for generation in {each.generation: each for each in (*shards, *named)}.values():
        index_state.add(new, generation)
    if live:
        absent = live._replace(generation=new_id())
        index_state.add(new, absent)
        index_state.make_live(new, absent.generation)
    jobs.insert(new, job_id, WHOLE_STORE, "reindex", results=[None])
    parts.insert(new, WHOLE_STORE, job_id, [NewPart(REBUILD, "direct", {})])
