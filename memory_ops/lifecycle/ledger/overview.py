"""Queries on what a workspace has learned since some time."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, case, func, select

from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.ledger.tables import memories, memory_versions, sources
from memory_ops.models.overview import Harmful

_SORT = case(
    (memories.c.rule_for.is_not(None), "rule"),
    (memories.c.kind == "tool", "guide"),
    (and_(memories.c.kind == "personal", memories.c.author == "extractive"), "statement"),
    (memories.c.kind == "personal", "fact"),
    (memories.c.kind != "task", memories.c.kind),
    (memories.c.metadata["type"].as_string() == "playbook", "playbook"),
    else_="lesson",
)


def arrived(db: Connection, workspace: str, since: datetime) -> dict[str, int]:
    """A run counts once, whichever forms it came in, and not if it was reverted."""
    query = select(sources.c.kind, func.count()).where(
        sources.c.workspace == workspace,
        sources.c.created_at >= since,
        sources.c.grew_into.is_(None),
        sources.c.replaced_by.is_(None),
    )
    return dict(db.execute(query.group_by(sources.c.kind)).all())


def learned(db: Connection, workspace: str, since: datetime) -> dict[str, int]:
    new = select(_SORT.label("sort")).where(_active(workspace), memories.c.created_at >= since)
    sort = new.subquery().c.sort
    return dict(db.execute(select(sort, func.count()).group_by(sort)).all())


def changed(db: Connection, workspace: str, since: datetime) -> int:
    older = (memories.c.created_at < since, memories.c.updated_at >= since)
    return db.execute(select(func.count()).where(_active(workspace), *older)).scalar_one()


def best_supported(
    db: Connection, workspace: str, since: datetime, sort: str, limit: int
) -> list[str]:
    """Among the new and the changed, the new first."""
    query = select(memories.c.id).where(
        _active(workspace), memories.c.updated_at >= since, _SORT.in_([sort])
    )
    order = (memories.c.created_at < since, memories.c.support.desc(), memories.c.seq.desc())
    return list(db.scalars(query.order_by(*order).limit(limit)))


def on_trial(db: Connection, workspace: str) -> int:
    query = select(func.count()).where(
        _active(workspace),
        memory_outcomes.c.workspace == workspace,
        memory_outcomes.c.memory_id == memories.c.id,
        memory_outcomes.c.trial.is_not(None),
    )
    return db.execute(query).scalar_one()


def retired_because(db: Connection, workspace: str, reason: str) -> list[Harmful]:
    """The retired lessons whose last retirement has a reason that begins so."""
    versions = memory_versions.c
    query = select(memories.c.id, memories.c.when_to_use, versions.time, versions.reason).where(
        memories.c.workspace == workspace,
        memories.c.status == "retired",
        memories.c.kind == "task",
        versions.workspace == workspace,
        versions.memory_id == memories.c.id,
        versions.cause == "retired",
    )
    last = {row.id: row for row in db.execute(query.order_by(versions.version))}
    found = [Harmful(**r._mapping) for r in last.values() if (r.reason or "").startswith(reason)]
    return sorted(found, key=lambda lesson: lesson.time, reverse=True)


def _active(workspace: str) -> ColumnElement[bool]:
    return and_(memories.c.workspace == workspace, memories.c.status == "active")
