"""Traces whose spans are waiting to be learned, or are kept a while in case one more comes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKeyConstraint,
    Index,
    Table,
    Text,
    func,
    select,
)

from memory_ops.ledger.schema import Instant, Json, required, schema, seq
from memory_ops.ledger.statements import delete_in, put, where_in

traces = Table(
    "span_traces",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("trace", Text, primary_key=True),
    required("run_name", Text),
    required("began_at", Instant),
    required("last_at", Instant),
    Column("due_at", Instant),
    Column("user", Text),
    required("size", BigInteger),
    required("ended", Boolean),
    required("told_a_secret", Boolean),
    required("erased", Boolean),
    Index(None, "due_at"),
    Index(None, "last_at"),
)
spans = Table(
    "spans",
    schema,
    seq(),
    required("workspace", Text),
    required("trace", Text),
    required("key", Text),
    required("told", Json),
    ForeignKeyConstraint(
        ["workspace", "trace"],
        ["span_traces.workspace", "span_traces.trace"],
        ondelete="CASCADE",
        name="fk_spans_trace",
    ),
    Index(None, "workspace", "trace", "key", unique=True),
)


@dataclass
class WaitingTrace:
    workspace: str
    trace: str
    run_name: str
    began_at: datetime
    last_at: datetime
    """When something new last came."""
    due_at: datetime | None = None
    """None once all that has come is learned."""
    user: str | None = None
    size: int = 0
    ended: bool = False
    told_a_secret: bool = False
    erased: bool = False
    """The row stays, with no user, to keep the rest of the trace out."""


def load(db: Connection, workspace: str, ids: Collection[str]) -> dict[str, WaitingTrace]:
    rows = where_in(db, select(traces).filter_by(workspace=workspace), traces.c.trace, ids)
    return {row.trace: WaitingTrace(**row._asdict()) for row in rows}


def save(db: Connection, changed: Sequence[WaitingTrace]) -> None:
    put(db, traces, ("workspace", "trace"), [asdict(trace) for trace in changed])


def count_waiting(db: Connection, workspace: str) -> int:
    query = select(func.count()).where(
        traces.c.due_at.is_not(None), traces.c.workspace == workspace
    )
    return db.scalar(query) or 0


def keys_of(db: Connection, workspace: str, ids: Collection[str]) -> set[tuple[str, str]]:
    query = select(*spans.c["trace", "key"]).filter_by(workspace=workspace)
    return {(row.trace, row.key) for row in where_in(db, query, spans.c.trace, ids)}


def add_spans(db: Connection, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        db.execute(spans.insert(), rows)


def spans_of(db: Connection, workspace: str, trace: str) -> dict[str, Any]:
    query = select(*spans.c["key", "told"]).filter_by(workspace=workspace, trace=trace)
    return {row.key: row.told for row in db.execute(query.order_by(spans.c.seq))}


def replace_span(db: Connection, workspace: str, trace: str, key: str, told: Any) -> None:
    db.execute(spans.update().filter_by(workspace=workspace, trace=trace, key=key), {"told": told})


def due(db: Connection, time: datetime, limit: int) -> dict[str, list[str]]:
    return _by_workspace(db, traces.c.due_at <= time, traces.c.due_at, limit)


def mark_learned(db: Connection, workspace: str, ids: Collection[str], claim: datetime) -> None:
    """Unless a span has come since the claim, which gave its trace another time."""
    update = traces.update().filter_by(workspace=workspace, due_at=claim).values(due_at=None)
    where_in(db, update, traces.c.trace, ids)


def to_erase(
    db: Connection, workspace: str, run_names: Collection[str], user: str | None
) -> list[str]:
    query = select(traces.c.trace).filter_by(workspace=workspace, erased=False)
    theirs = db.scalars(query.filter_by(user=user)).all() if user else []
    return sorted({*theirs, *(r.trace for r in where_in(db, query, traces.c.run_name, run_names))})


def erase(db: Connection, workspace: str, ids: Collection[str]) -> None:
    delete_in(db, workspace, spans.c.trace, ids)
    update = traces.update().filter_by(workspace=workspace)
    where_in(db, update.values(erased=True, user=None, due_at=None, size=0), traces.c.trace, ids)


def _is_old(learned_before: datetime, any_before: datetime | None) -> ColumnElement[bool]:
    old = (traces.c.last_at < learned_before) & traces.c.due_at.is_(None)
    return old | (traces.c.last_at < any_before) if any_before else old


def old(
    db: Connection, learned_before: datetime, any_before: datetime | None, limit: int
) -> dict[str, list[str]]:
    return _by_workspace(db, _is_old(learned_before, any_before), traces.c.last_at, limit)


def delete_old(
    db: Connection,
    workspace: str,
    ids: Collection[str],
    learned_before: datetime,
    any_before: datetime | None,
) -> None:
    delete = traces.delete().filter_by(workspace=workspace)
    where_in(db, delete.where(_is_old(learned_before, any_before)), traces.c.trace, ids)


def _by_workspace(
    db: Connection, condition: ColumnElement[bool], order: Column[Any], limit: int
) -> dict[str, list[str]]:
    found = defaultdict(list)
    query = select(*traces.c["workspace", "trace"]).where(condition).order_by(order).limit(limit)
    for workspace, trace in db.execute(query):
        found[workspace].append(trace)
    return found
