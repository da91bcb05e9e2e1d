"""Queries on profiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from memory_ops.kinds.personal.ledger.personal_tables import profile_versions, profiles
from memory_ops.ledger.database import batches, upsert
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.tables import jobs, memories
from memory_ops.ledger.tables import profile_pending as pending
from memory_ops.models.ids import now
from memory_ops.models.personal import ProfileChange, ProfileEdit


@dataclass(frozen=True)
class Line:
    id: str
    topic: str
    text: str
    facts: dict[str, str]
    """For each fact's id, a digest of the words that it had when the line was written."""


@dataclass(frozen=True)
class StoredProfile:
    version: int
    updated_at: datetime
    lines: list[Line]


RETRY_AFTER = timedelta(hours=6)

_LINES = TypeAdapter(list[Line])


def get(db: Connection, workspace: str, user: str) -> StoredProfile | None:
    row = db.execute(select(profiles).where(*_of(profiles, workspace, user))).first()
    if row is None:
        return None
    return StoredProfile(row.version, row.updated_at, [Line(**line) for line in row.lines])


def save(
    db: Connection,
    workspace: str,
    user: str,
    profile: StoredProfile,
    job_id: str,
    edits: Sequence[ProfileEdit],
) -> None:
    key = {"workspace": workspace, "user": user}
    values = {**vars(profile), "lines": _LINES.dump_python(profile.lines)}
    db.execute(
        upsert(db, profiles)
        .values({**key, **values})
        .on_conflict_do_update(index_elements=list(key), set_=values)
    )
    change = ProfileChange(
        version=profile.version, job_id=job_id, time=profile.updated_at, edits=list(edits)
    )
    db.execute(profile_versions.insert(), {**key, **change.model_dump()})


def history(db: Connection, workspace: str, user: str, limit: int) -> list[ProfileChange]:
    query = select(profile_versions).where(*_of(profile_versions, workspace, user))
    rows = db.execute(query.order_by(profile_versions.c.version.desc()).limit(limit))
    return [ProfileChange.model_validate(row) for row in rows.mappings()]


def active_contents(db: Connection, workspace: str, ids: Sequence[str]) -> dict[str, str]:
    query = select(*memories.c["id", "content", "status"]).where(memories.c.workspace == workspace)
    return {
        row.id: row.content
        for batch in batches(ids)
        for row in db.execute(query.where(memories.c.id.in_(batch)))
        if row.status == "active"
    }


def due(db: Connection, facts: int, quiet_since: datetime, limit: int) -> list[tuple[str, str]]:
    """The workspaces and users with enough new facts, or none lately, and no job under way."""
    gathered = (
        select(pending.c.workspace, pending.c.user)
        .where(_is_waiting())
        .group_by(pending.c.workspace, pending.c.user)
        .having((func.count() >= facts) | (func.max(pending.c.since) <= quiet_since))
        .subquery()
    )
    query = select(gathered).where(~_under_way(gathered.c.workspace, gathered.c.user))
    return [(row.workspace, row.user) for row in db.execute(query.limit(limit))]


def hand_over(db: Connection, workspace: str, user: str, job_id: str) -> bool:
    """Give a job the user's marks, unless another process was quicker."""
    theirs = _of(pending, workspace, user)
    waiting = exists().where(*theirs, _is_waiting())
    if not db.scalar(select(waiting & ~_under_way(workspace, user))):
        return False
    db.execute(pending.update().where(*theirs).values(job_id=job_id))
    return True


def user_of(db: Connection, job_id: str) -> str | None:
    user: str | None = db.scalar(select(pending.c.user).where(pending.c.job_id == job_id).limit(1))
    return user


def marked(db: Connection, workspace: str, user: str, limit: int) -> dict[str, datetime]:
    """The oldest marks."""
    query = select(pending.c.memory_id, pending.c.since).where(*_of(pending, workspace, user))
    rows = db.execute(query.order_by(pending.c.since, pending.c.memory_id).limit(limit))
    return {row.memory_id: row.since for row in rows}


def unmark(db: Connection, workspace: str, user: str, seen: Mapping[str, datetime]) -> None:
    """Clear the marks that weren't set again meanwhile, and leave the rest to the next job."""
    theirs = _of(pending, workspace, user)
    for memory_id, since in seen.items():
        this = (pending.c.memory_id == memory_id, pending.c.since == since)
        db.execute(pending.delete().where(*theirs, *this))
    db.execute(pending.update().where(*theirs).values(job_id=None))


def _is_waiting() -> ColumnElement[bool]:
    """A mark is new, or its job failed a while ago."""
    failed = (jobs.c.status == "failed") & (jobs.c.finished_at <= now() - RETRY_AFTER)
    return pending.c.job_id.is_(None) | exists().where(jobs.c.id == pending.c.job_id, failed)


def _under_way(workspace: object, user: object) -> ColumnElement[bool]:
    taken = pending.alias("taken")
    return exists().where(
        taken.c.workspace == workspace,
        taken.c.user == user,
        jobs.c.id == taken.c.job_id,
        jobs.c.status.in_(UNFINISHED),
    )


def _of(table: Table, workspace: str, user: str) -> list[ColumnElement[bool]]:
    return [table.c.workspace == workspace, table.c.user == user]


def delete_history(db: Connection, workspace: str, user: str) -> None:
    db.execute(profile_versions.delete().filter_by(workspace=workspace, user=user))


def delete(db: Connection, workspace: str, user: str) -> None:
    for table in (profiles, profile_versions, pending):
        db.execute(table.delete().filter_by(workspace=workspace, user=user))
