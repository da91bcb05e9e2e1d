"""Queries on what is kept beside rules, and on the calls that they are learned from."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from memory_ops.kinds.tool.ledger.rule_tables import tool_rules
from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.ledger.statements import bound_in, delete_in, put
from memory_ops.ledger.tables import sources


class Backing(NamedTuple):
    rule: dict[str, Any] | None = None
    failed: int = 0
    of: int = 0
    calls: Sequence[str] = ()
    other_calls: Sequence[str] = ()
    approved: dict[str, Any] | None = None

    @property
    def kept(self) -> set[str]:
        return {*self.calls, *self.other_calls}


class CallRow(NamedTuple):
    id: str
    seq: int
    time: datetime
    job_id: str
    tool: str
    input: dict[str, Any] | str
    error_class: str | None
    source_id: str | None
    user: str | None
    task: str | None
    facts: dict[str, Any] | None
    task_id: str | None
    score: float | None


_BACKINGS = select(tool_rules.c.memory_id, *tool_rules.c[Backing._fields]).where(
    tool_rules.c.workspace == bindparam("workspace"), tool_rules.c.memory_id.in_(bindparam("ids"))
)
_CALLS = (
    select(
        *tool_calls.c[CallRow._fields[:-2]],
        sources.c.task_id,
        func.coalesce(sources.c.score, sources.c.judged_score),
    )
    .outerjoin_from(
        tool_calls,
        sources,
        (sources.c.workspace == tool_calls.c.workspace) & (sources.c.id == tool_calls.c.source_id),
    )
    .where(tool_calls.c.workspace == bindparam("workspace"))
)
_LATEST_CALLS = (
    _CALLS.where(tool_calls.c.tool == bindparam("tool"))
    .order_by(tool_calls.c.time.desc(), tool_calls.c.seq.desc())
    .limit(bindparam("most"))
)
_SAVE_FACTS = tool_calls.update().where(
    tool_calls.c.workspace == bindparam("of"), tool_calls.c.id == bindparam("call")
)


def backings(db: Connection, workspace: str, ids: Sequence[str]) -> dict[str, Backing]:
    rows = bound_in(db, _BACKINGS, "ids", ids, workspace=workspace)
    return dict.fromkeys(ids, Backing()) | {id_: Backing(*rest) for id_, *rest in rows}


def save(db: Connection, workspace: str, memory_id: str, backing: Backing) -> None:
    row = {"workspace": workspace, "memory_id": memory_id, **backing._asdict()}
    put(db, tool_rules, ("workspace", "memory_id"), [row])


def delete(db: Connection, workspace: str, ids: Sequence[str]) -> None:
    delete_in(db, workspace, tool_rules.c.memory_id, ids)


def latest_calls(db: Connection, workspace: str, tool: str, limit: int) -> list[CallRow]:
    """Oldest first."""
    rows = db.execute(_LATEST_CALLS, {"workspace": workspace, "tool": tool, "most": limit}).all()
    return [CallRow._make(row) for row in reversed(rows)]


def calls_with(db: Connection, workspace: str, column: str, values: Sequence[str]) -> list[CallRow]:
    """Oldest first."""
    query = _CALLS.where(tool_calls.c[column].in_(bindparam("values")))
    rows = bound_in(db, query, "values", values, workspace=workspace)
    return sorted(map(CallRow._make, rows), key=lambda call: (call.time, call.seq))


def save_facts(db: Connection, workspace: str, facts: Mapping[str, dict[str, Any]]) -> None:
    if facts:
        rows = [{"of": workspace, "call": id_, "facts": its} for id_, its in facts.items()]
        db.execute(_SAVE_FACTS, rows)
