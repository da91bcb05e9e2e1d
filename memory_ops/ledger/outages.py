"""Queries on outages, which pause a queue for every worker."""

from datetime import datetime

from sqlalchemy import Connection, select

from memory_ops.ledger.database import upsert
from memory_ops.ledger.parts import QueueName
from memory_ops.ledger.tables import outages
from memory_ops.models.jobs import JobError


def began(db: Connection, queue: QueueName) -> datetime | None:
    since: datetime | None = db.scalar(select(outages.c.since).where(outages.c.queue == queue))
    return since


def pause(
    db: Connection, queue: QueueName, since: datetime, until: datetime, error: JobError
) -> None:
    latest = {"paused_until": until, "error": error.model_dump()}
    db.execute(
        upsert(db, outages).on_conflict_do_update(index_elements=["queue"], set_=latest),
        {"queue": queue, "since": since, **latest},
    )


def clear(db: Connection, queue: QueueName, paused_until_before: datetime) -> None:
    db.execute(
        outages.delete().where(
            outages.c.queue == queue, outages.c.paused_until <= paused_until_before
        )
    )
