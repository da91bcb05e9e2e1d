"""Imports that wait to be applied. They are here because gateways and workers share no disk."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, exists, func, select

from memory_ops.ledger.database import upsert
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.schema import Instant, Json, required, schema
from memory_ops.ledger.tables import jobs, parts
from memory_ops.models.ids import now

uploads = Table(
    "import_uploads",
    schema,
    Column("id", Text, primary_key=True),
    required("workspace", Text),
    Column("job_id", Text),  # null until the whole file has been read
    required("touched_at", Instant),
)

chunks = Table(
    "import_chunks",
    schema,
    Column("upload_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    required("workspace", Text),
    required("records", Json),
    Column("prepared", Json),  # the keys and vectors of its memories
)

upload_users = Table(
    "import_users",
    schema,
    Column(
        "upload_id",
        Text,
        ForeignKey("import_uploads.id", ondelete="CASCADE", name="fk_import_users_upload"),
        primary_key=True,
    ),
    Column("user", Text, primary_key=True),
)
waiting_users = select(uploads.c.workspace, upload_users.c.user).join(upload_users).subquery()


class Chunk(NamedTuple):
    records: list[dict[str, Any]]
    prepared: dict[str, Any] | None


def begin(db: Connection, workspace: str, upload_id: str) -> None:
    db.execute(uploads.insert(), {"id": upload_id, "workspace": workspace, "touched_at": now()})


def touch(db: Connection, upload_id: str, job_id: str | None = None) -> bool:
    """False if the upload has been dropped meanwhile."""
    update = uploads.update().where(uploads.c.id == upload_id)
    return bool(db.execute(update.values(touched_at=now(), job_id=job_id)).rowcount)


def add(
    db: Connection, workspace: str, upload_id: str, number: int, records: list[dict[str, Any]]
) -> None:
    place = {"workspace": workspace, "upload_id": upload_id, "number": number}
    db.execute(chunks.insert(), {**place, "records": records})
    if users := {record["user"] for record in records if record.get("user")}:
        rows = [{"upload_id": upload_id, "user": user} for user in users]
        db.execute(upsert(db, upload_users).on_conflict_do_nothing(), rows)


def load(db: Connection, upload_id: str, number: int) -> Chunk | None:
    query = select(chunks.c.records, chunks.c.prepared)
    row = db.execute(query.filter_by(upload_id=upload_id, number=number)).first()
    return Chunk(*row) if row else None


def save_prepared(db: Connection, upload_id: str, number: int, prepared: dict[str, Any]) -> None:
    this = chunks.update().filter_by(upload_id=upload_id, number=number)
    db.execute(this.values(prepared=prepared))


def other_statuses(db: Connection, job_id: str, part_id: str) -> set[str]:
    others = select(parts.c.status).where(parts.c.job_id == job_id, parts.c.id != part_id)
    return set(db.scalars(others.distinct()))


def is_claimed(db: Connection, upload_id: str) -> bool:
    return db.scalar(select(uploads.c.job_id).where(uploads.c.id == upload_id)) is not None


def drop_chunk(db: Connection, upload_id: str, number: int) -> None:
    db.execute(chunks.delete().filter_by(upload_id=upload_id, number=number))


def drop(db: Connection, upload_id: str) -> None:
    db.execute(chunks.delete().where(chunks.c.upload_id == upload_id))
    db.execute(uploads.delete().where(uploads.c.id == upload_id))


def abandoned(db: Connection, before: datetime) -> list[tuple[str, str]]:
    """The workspaces and ids of uploads that were cut off, or whose jobs ended long ago."""
    wanted = exists().where(
        jobs.c.id == uploads.c.job_id,
        jobs.c.status.in_(UNFINISHED) | (func.coalesce(jobs.c.finished_at, before) > before),
    )
    query = select(uploads.c.workspace, uploads.c.id).where(uploads.c.touched_at < before, ~wanted)
    return [(row.workspace, row.id) for row in db.execute(query)]
