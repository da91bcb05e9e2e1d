"""Connections and transactions, on SQLite and on PostgreSQL.

There is one locking rule: whoever changes a workspace first takes that workspace's lock, and
holds it until the commit. So a check made in a write transaction still holds at its end, and
no two writers can deadlock.

Bookkeeping does without it, in single statements that hold no row while they wait for another: a
part's claim, end and lease, a vector, the index's marks, and when a guide is next looked at. So a
transaction that needs a part or a job to keep its status locks that row.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from sqlalchemy import (
    URL,
    Connection,
    Table,
    Text,
    bindparam,
    create_engine,
    event,
    exc,
    func,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from memory_ops.ledger import postgres, write_behind
from memory_ops.ledger.migrate import upgrade
from memory_ops.models import disk
from memory_ops.models.errors import Outage, PermanentError, SettingsError
from memory_ops.models.ids import now
from memory_ops.settings import Settings

T = TypeVar("T")
_MIGRATION_LOCK = "/migration"
_MAX_BOUND_VALUES = 1_000
_SQLITE_CONNECTIONS = 48  # one for each of the gateway's threads, opened as they are needed
BUSY_SECONDS = 60
_READERS_SECONDS = 1
WAL_BYTES_KEPT = 16 * 1024 * 1024
PLACE_IN_LINE = "5s"
_LOCK_NOT_AVAILABLE = "55P03"
_POSTGRES_DISK_FULL = "53100"
# All for this transaction only: behind a pooler, the session is someone else's next.
_LOCK = select(
    func.set_config("idle_in_transaction_session_timeout", "30s", True),
    func.set_config("lock_timeout", PLACE_IN_LINE, True),
    func.pg_advisory_xact_lock(func.hashtextextended(bindparam("workspace", type_=Text), 0)),
    func.set_config("lock_timeout", "0", True),
)


class Ledger:
    def __init__(self, url: URL) -> None:
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._file = Path(url.database or "") if self._is_sqlite else None
        self._pool = create_engine(
            url,
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
            # Reads need no transaction; `write` opens its own.
            isolation_level="AUTOCOMMIT",
            pool_size=_SQLITE_CONNECTIONS if self._is_sqlite else 8,
            pool_use_lifo=True,  # the connection that was used last has the warmest cache
            max_overflow=-1 if self._is_sqlite else 8,
            connect_args={"timeout": BUSY_SECONDS} if self._is_sqlite else {},
        )
        # SQLite makes a second writer sleep and poll; a lock hands over at once.
        self._sqlite_writer = threading.Lock()
        self._rewritten_at: datetime | None = None
        self._held = threading.local()
        if self._is_sqlite:
            event.listen(self._pool, "connect", _configure_sqlite)
        else:
            postgres.configure(self._pool)
            write_behind.configure(self._pool)

    @contextmanager
    def one_connection(self) -> Iterator[None]:
        """This thread's reads share a connection, since taking one costs more than a small query.

        Each still sees the latest commit. PostgreSQL's are too few to hold while a model answers.
        """
        outer = getattr(self._held, "db", None)
        with self.read() if self._is_sqlite else nullcontext() as self._held.db:
            try:
                yield
            finally:
                self._held.db = outer

    @contextmanager
    def read(self, *, apart: bool = False) -> Iterator[Connection]:
        held = None if apart else getattr(self._held, "db", None)
        try:
            with nullcontext(held) if held else self._pool.connect() as db:
                yield db
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise _outage(getattr(error, "orig", error)) from error
        except exc.DatabaseError as error:
            if error.connection_invalidated:  # after a frozen writer, or a read-only server
                raise _outage(error.orig) from error
            if not is_damage(error.orig):
                raise
            raise PermanentError(
                f"the ledger cannot be read: {error.orig}", code="ledger_damaged"
            ) from error

    @contextmanager
    def write(self, workspace: str) -> Iterator[Connection]:
        """A transaction that holds the workspace's lock. Never call a model inside one."""
        if self._is_sqlite:
            with self._sqlite_writer, self.read(apart=True) as db, db.begin():
                db.exec_driver_sql("BEGIN IMMEDIATE")
                yield db
            return
        while True:
            with self.read() as db, db.execution_options(isolation_level="READ COMMITTED").begin():
                if _lock(db, workspace):
                    with write_behind.writing_behind(db):
                        yield db
                    return

    def write_row(self, workspace: str) -> AbstractContextManager[Connection]:
        """For one statement of bookkeeping, which on PostgreSQL needs no lock."""
        return self.write(workspace) if self._is_sqlite else self.read()

    def require_writable(self) -> None:
        """Ask the ledger for a write that changes nothing and waits for no one."""
        if not self._is_sqlite:
            with self.read() as db:
                db.exec_driver_sql("UPDATE remq_schema SET version_num = version_num WHERE false")

    def require_room(self) -> None:
        """For new work, which is refused before the disk is quite full."""
        if self._file:
            disk.require_room(self._file, disk.FOR_NEW_WORK)

    def scrub(self, deleted_at: datetime) -> bool:
        """Clear SQLite's files of rows deleted by then. False while a reader holds the old pages.

        `secure_delete` misses the copies that are left when rows move between pages, so the file
        is rewritten, once for all the erasures that are waiting. Then the WAL is emptied.
        """
        if not self._is_sqlite:
            return True
        with self._sqlite_writer, self.read() as db:
            if self._rewritten_at is None or self._rewritten_at <= deleted_at:
                db.exec_driver_sql("VACUUM")
                self._rewritten_at = now()
            # Writers wait as long as this does, so it must not sit out a long read.
            db.exec_driver_sql(f"PRAGMA busy_timeout={_READERS_SECONDS * 1_000}")
            try:
                return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy
            finally:
                db.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1_000}")

    def close(self) -> None:
        self._pool.dispose()


def open_ledger(settings: Settings) -> Ledger:
    """Connect, and bring the schema up to date if nobody has yet."""
    ledger = Ledger(ledger_url(settings))
    try:
        with ledger.write(_MIGRATION_LOCK) as db:
            upgrade(db)
    except BaseException:
        ledger.close()
        raise
    return ledger


def upsert(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def batches(items: Sequence[T], size: int = _MAX_BOUND_VALUES) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def ledger_url(settings: Settings) -> URL:
    if settings.database_url is None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.data_dir / "ledger.db"))
    try:
        url = postgres.parse_url(settings.database_url.get_secret_value())
    except (exc.ArgumentError, ValueError):
        raise SettingsError("database_url is not a URL") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return postgres.completed(url)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise SettingsError("database_url must be postgresql://HOST/NAME or sqlite:///FILE")


def is_damage(error: BaseException | None) -> bool:
    return _sqlite_name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _outage(error: BaseException | None) -> Outage:
    # The second is what SQLite says when it has no room for the WAL's index.
    is_full = _sqlite_name(error) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
    if is_full or postgres.sqlstate(error) == _POSTGRES_DISK_FULL:
        return disk.DiskFull("the ledger's disk is full. Make room, and Remq goes on by itself")
    if postgres.sqlstate(error) == postgres.READ_ONLY:
        return Outage(
            "the ledger is read-only, as during a failover. If that lasts, point database_url at "
            "the primary",
            code="ledger_read_only",
        )
    reason = str(error).partition("\n")[0]
    if "certificate verify failed" in reason:
        reason += ". Name its CA's file in database_url, as sslrootcert="
    return Outage(f"the ledger cannot be used: {reason}", code="ledger_unavailable")


def _sqlite_name(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", None) or ""


def _lock(db: Connection, workspace: str) -> bool:
    """A frozen process loses the lock after 30 s, and its waiting threads their places in line."""
    try:
        db.execute(_LOCK, {"workspace": workspace})
    except exc.OperationalError as error:
        if postgres.sqlstate(error.orig) != _LOCK_NOT_AVAILABLE:
            raise
        return False
    return True


# Of connections that turn a new file to WAL together, all but one fail without waiting.
@retry(
    retry=retry_if_exception(lambda error: _sqlite_name(error).startswith("SQLITE_BUSY")),
    wait=wait_random(0, 0.05),
    stop=stop_after_delay(BUSY_SECONDS),
    reraise=True,
)
def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # FULL, because a 202 promises that the job survives a power cut.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # Or the WAL would stay as large as the largest import.
    connection.execute(f"PRAGMA journal_size_limit={WAL_BYTES_KEPT}")
