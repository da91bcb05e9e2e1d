"""Looking at a ledger without creating, migrating or checkpointing it."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import URL, Connection, exc, select

from memory_ops.ledger import index_state, migrate, parts
from memory_ops.ledger.database import Ledger, ledger_url
from memory_ops.ledger.index_state import Generation
from memory_ops.ledger.parts import Depth, QueueName
from memory_ops.ledger.tables import outages
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import JobError
from memory_ops.settings import Settings


@dataclass(frozen=True)
class LedgerState:
    """Only a ledger whose schema is the latest is read beyond that."""

    schema: str | None = None
    live: Generation | None = None
    queues: dict[QueueName, Depth] = field(default_factory=dict)
    outages: dict[QueueName, JobError] = field(default_factory=dict)


def sqlite_file(settings: Settings) -> Path | None:
    if settings.database_url is None:
        return settings.data_dir / "ledger.db"
    url = ledger_url(settings)
    return Path(url.database or "").absolute() if url.get_backend_name() == "sqlite" else None


def latest_schema() -> str:
    return migrate.known_revisions()[-1]


def inspect_ledger(settings: Settings) -> LedgerState:
    file = sqlite_file(settings)
    if file and not (file.exists() and file.stat().st_size):
        return LedgerState()
    ledger = Ledger(_read_only(file) if file else ledger_url(settings))
    try:
        with closing(ledger), ledger.read() as db:
            return _state(db)
    except exc.DatabaseError as error:
        reason = str(error.orig).partition("\n")[0]
        raise PermanentError(f"the ledger cannot be read: {reason}") from error


def _state(db: Connection) -> LedgerState:
    schema = migrate.revision(db)
    if schema != latest_schema():
        return LedgerState(schema)
    paused = db.execute(select(outages.c.queue, outages.c.error))
    return LedgerState(
        schema,
        index_state.live(db),
        {queue: parts.depth(db, queue) for queue in parts.QUEUES},
        {queue: JobError(**error) for queue, error in paused},
    )


def _read_only(file: Path) -> URL:
    # A reader would leave a log file behind where there was none.
    mode = {"mode": "ro"} if Path(f"{file}-wal").exists() else {"immutable": "1"}
    return URL.create("sqlite", database=f"file:{quote(str(file))}", query={"uri": "true", **mode})
