"""Queries on the tasks that tools were called for."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    bindparam,
    exists,
    func,
    select,
    true,
    tuple_,
)

from memory_ops.kinds.tool.ledger.tool_tables import tool_calls, tool_tallies, tool_tasks
from memory_ops.ledger.database import batches
from memory_ops.ledger.memories import Embedded, vector_columns
from memory_ops.ledger.statements import Upsert
from memory_ops.models.ids import now
from memory_ops.models.vectors import packed_size

_ITS_CALLS = (
    tool_calls.c.workspace == tool_tasks.c.workspace,
    tool_calls.c.task_key == tool_tasks.c.key,
)


_ADD = Upsert(
    tool_tasks,
    lambda new: new.on_conflict_do_update(
        index_elements=tool_tasks.primary_key,
        set_={name: new.excluded[name] for name in ("embedded_with", "vector")},
        where=new.excluded.embedded_with.is_not(None),
    ),
)


class Outcome(NamedTuple):
    tool: str
    task_key: str | None
    success: bool


class StoredTask(NamedTuple):
    key: str
    is_old: bool
    terms: bytes
    embedded_with: str | None
    vector: bytes | None


def add(
    db: Connection, workspace: str, terms: Mapping[str, bytes], made: Mapping[str, Embedded]
) -> None:
    """`made` has the vectors that are ready."""
    common = {"workspace": workspace, "created_at": now()}
    rows = [
        {**common, "key": key, "terms": its, **vector_columns(made.get(key))}
        for key, its in terms.items()
    ]
    _ADD.run(db, rows)


def drop_unused(db: Connection, workspace: str, keys: Sequence[str]) -> None:
    for batch in batches(keys):
        db.execute(
            tool_tasks.delete().where(*_these(workspace, batch), ~exists().where(*_ITS_CALLS))
        )


def not_embedded(db: Connection, workspace: str, keys: Sequence[str], model: str) -> list[str]:
    query = select(tool_tasks.c.key).where(tool_tasks.c.embedded_with.is_distinct_from(model))
    return [
        key for batch in batches(keys) for key in db.scalars(query.where(*_these(workspace, batch)))
    ]


def unfit(
    db: Connection, model: str, dimensions: int, after: tuple[str, str], limit: int
) -> list[tuple[str, str]]:
    """The workspace and key of the next tasks that lack a vector of this model and width."""
    place = tool_tasks.c["workspace", "key"]
    query = select(*place).where(
        tuple_(*place) > after,
        tool_tasks.c.embedded_with.is_distinct_from(model)
        | (func.length(tool_tasks.c.vector) != packed_size(dimensions)),
    )
    return [(workspace, key) for workspace, key in db.execute(query.order_by(*place).limit(limit))]


def texts(db: Connection, workspace: str, keys: Sequence[str]) -> dict[str, str]:
    text = select(tool_calls.c.task).where(*_ITS_CALLS).limit(1).scalar_subquery()
    rows = db.execute(select(tool_tasks.c.key, text.label("text")).where(*_these(workspace, keys)))
    return {row.key: row.text for row in rows}


def save_vectors(db: Connection, workspace: str, made: Mapping[str, Embedded]) -> None:
    """A task that was withdrawn meanwhile stays gone."""
    rows = [{"task": key, **vector_columns(its)} for key, its in made.items()]
    if rows:
        this = (tool_tasks.c.workspace == workspace, tool_tasks.c.key == bindparam("task"))
        db.execute(tool_tasks.update().where(*this), rows)


def load(db: Connection, workspace: str, keys: Sequence[str], old_by: datetime) -> list[StoredTask]:
    query = select(
        tool_tasks.c.key,
        tool_tasks.c.created_at < old_by,
        *tool_tasks.c["terms", "embedded_with", "vector"],
    ).where(
        tool_tasks.c.workspace == workspace, tool_tasks.c.key.in_(bindparam("keys", expanding=True))
    )
    return [
        StoredTask(*row)
        for batch in batches(keys)
        for row in db.execute(query, {"keys": batch}).all()
    ]


def latest_outcomes(
    db: Connection, workspace: str, tools: Sequence[str], each: int
) -> list[Outcome]:
    """The latest calls of each tool, latest first, in one query that reads no others."""
    named, inner = tool_tallies.c, tool_calls.alias()
    latest = (
        select(inner.c.seq)
        .where(inner.c.workspace == named.workspace, inner.c.tool == named.tool)
        .order_by(inner.c.time.desc(), inner.c.seq.desc())
        .limit(each)
        .correlate(tool_tallies)
    )
    # SQLite has no LATERAL, and PostgreSQL would test the IN against every call.
    calls: FromClause
    if db.dialect.name == "sqlite":
        calls = tool_calls
        joined = tool_tallies.join(calls, calls.c.seq.in_(latest))
    else:
        calls = latest.add_columns(*inner.c["time", "task_key", "success"]).lateral()
        joined = tool_tallies.join(calls, true())
    rows = db.execute(
        select(named.tool, calls.c.task_key, calls.c.success)
        .select_from(joined)
        .where(named.workspace == workspace, named.facet == "all", named.tool.in_(tools))
        .order_by(calls.c.time.desc(), calls.c.seq.desc())
    )
    return [Outcome(*row) for row in rows.all()]


def _these(workspace: str, keys: Sequence[str]) -> list[ColumnElement[bool]]:
    return [tool_tasks.c.workspace == workspace, tool_tasks.c.key.in_(keys)]
