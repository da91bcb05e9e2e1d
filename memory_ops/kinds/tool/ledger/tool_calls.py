"""Queries on tool calls. Add and remove them through record.py, which counts them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, bindparam, select, union_all

from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls
from memory_ops.ledger import quoted_blocks
from memory_ops.ledger.database import batches
from memory_ops.ledger.statements import bound_in
from memory_ops.ledger.tool_keys import search_keys
from memory_ops.ledger.write_behind import write
from memory_ops.models.ids import digest, new_id

Way = Literal["direct", "run"]

TEXTS = ("input", "output", "task", "error_class")
_REMOVED_AT_ONCE = 1_000
_RECENT_FORMS = 100


@dataclass(frozen=True, kw_only=True)
class Call:
    """A call as it is kept: redacted, and cut to size."""

    tool: str
    input: dict[str, Any] | str
    """Empty for a call with no arguments."""
    output: str
    """JSON text, if the tool returned something other than text."""
    success: bool
    error_class: str | None
    """Set for every failure, and for no success."""
    time: datetime
    task: str | None = None
    user: str | None = None
    seconds: float | None = None
    tokens: int | None = None
    version: str | None = None
    source_id: str | None = None
    given_id: str | None = None
    time_margin: float | None = None
    """How many seconds `time` may be out by. None if it is only when the call arrived."""
    repeat_key: str | None = None
    """Equal when the call arrives the same way again: resent, or in a history that has grown."""
    id: str = field(default_factory=new_id)

    @property
    def task_key(self) -> str | None:
        return self.task and digest(self.task)

    @property
    def way(self) -> Way:
        return "run" if self.source_id else "direct"


@dataclass(frozen=True, kw_only=True)
class Report(Call):
    """A call as one job brought it."""

    job_id: str


@dataclass(frozen=True, kw_only=True)
class StoredCall(Report):
    seq: int


COLUMNS = [tool_calls.c[its.name] for its in fields(StoredCall)]
_TOOLS_OF_RUNS = select(*tool_calls.c["source_id", "tool"]).where(
    tool_calls.c.workspace == bindparam("workspace"), tool_calls.c.source_id.in_(bindparam("runs"))
)
_KEYS_OF_RUNS = union_all(
    *(
        select(*table.c["id", "repeat_key"]).where(
            table.c.workspace == bindparam("workspace"),
            table.c.source_id.in_(bindparam("runs", expanding=True)),
            *unpaired,
        )
        for table, unpaired in ((tool_calls, [tool_calls.c.way.is_not(None)]), (paired_calls, []))
    )
)
_INSERT = tool_calls.insert()
_LATEST_FIRST = (tool_calls.c.time.desc(), tool_calls.c.seq.desc())


def insert(db: Connection, workspace: str, reports: Sequence[Report]) -> None:
    rows = [
        {**vars(its), **search_keys(vars(its)), "workspace": workspace, "task_key": its.task_key}
        for its in reports
    ]
    write(db, _INSERT, rows)


def recent(
    db: Connection, workspace: str, tool: str, limit: int, success: bool | None = None
) -> list[StoredCall]:
    """Latest first, by the time of the call."""
    outcome = [] if success is None else [tool_calls.c.success == success]
    return _latest(db, workspace, tool, limit, *outcome)


def with_error(
    db: Connection, workspace: str, tool: str, error_class: str, limit: int
) -> list[StoredCall]:
    return _latest(db, workspace, tool, limit, tool_calls.c.error_class == error_class)


def known(db: Connection, workspace: str, column: str, values: Sequence[str]) -> set[str]:
    """Those of `values` that some report has in `column`."""
    return {
        value
        for table in (tool_calls, paired_calls)
        for batch in batches(values)
        for value in db.scalars(
            select(table.c[column]).where(
                table.c.workspace == workspace, table.c[column].in_(batch)
            )
        )
    }


def tools_by_run(db: Connection, workspace: str, source_ids: Sequence[str]) -> dict[str, list[str]]:
    """The tool of each call, for those of these trajectories that have any."""
    found: dict[str, list[str]] = {}
    for source_id, tool in bound_in(db, _TOOLS_OF_RUNS, "runs", source_ids, workspace=workspace):
        found.setdefault(source_id, []).append(tool)
    return found


def has_own_calls(db: Connection, workspace: str, tool: str) -> bool:
    """Whether any call was sent as such, and not found in a trajectory."""
    query = select(tool_calls.c.seq).filter_by(workspace=workspace, tool=tool, source_id=None)
    return db.scalar(query.limit(1)) is not None


def last_through(db: Connection, workspace: str, tool: str, seq: int) -> str | None:
    query = select(tool_calls.c.id).filter_by(workspace=workspace, tool=tool)
    call_id: str | None = db.scalar(
        query.where(tool_calls.c.seq <= seq).order_by(tool_calls.c.seq.desc()).limit(1)
    )
    return call_id


def of_runs(db: Connection, workspace: str, source_ids: Sequence[str]) -> dict[str, str | None]:
    """The `repeat_key` of each report from these trajectories, by its id."""
    rows = bound_in(db, _KEYS_OF_RUNS, "runs", source_ids, workspace=workspace)
    return {row.id: row.repeat_key for row in rows}


def last_task(db: Connection, workspace: str, source_ids: Sequence[str]) -> str | None:
    """Of the calls of these trajectories, which are in order of arrival."""
    query = select(tool_calls.c.task).filter_by(workspace=workspace)
    latest = query.where(tool_calls.c.source_id.in_(source_ids[-_RECENT_FORMS:]))
    task: str | None = db.scalar(latest.order_by(tool_calls.c.seq.desc()).limit(1))
    return task


def move(db: Connection, workspace: str, source_ids: Sequence[str], to: str, job_id: str) -> None:
    """Make the calls of these trajectories those of another, which that job brought."""
    for table in (tool_calls, paired_calls):
        update = table.update().filter_by(workspace=workspace).values(source_id=to, job_id=job_id)
        for batch in batches(source_ids):
            db.execute(update.where(table.c.source_id.in_(batch)))


def hand_over(db: Connection, workspace: str, job_id: str, source_id: str, heir: str) -> None:
    for table in (tool_calls, paired_calls):
        its = table.update().filter_by(workspace=workspace, job_id=job_id, source_id=source_id)
        db.execute(its.values(job_id=heir))


def remove(
    db: Connection, workspace: str, column: str, values: Sequence[str]
) -> Iterator[list[StoredCall]]:
    """Delete the calls with one of `values` in `column`, and yield them a batch at a time."""
    for batch in batches(values):
        some = (
            select(tool_calls.c.seq)
            .where(tool_calls.c.workspace == workspace, tool_calls.c[column].in_(batch))
            .limit(_REMOVED_AT_ONCE)
        )
        delete = tool_calls.delete().where(tool_calls.c.seq.in_(some)).returning(*COLUMNS)
        while removed := [StoredCall(**row) for row in db.execute(delete).mappings()]:
            yield removed


def _latest(
    db: Connection, workspace: str, tool: str, limit: int, *conditions: ColumnElement[bool]
) -> list[StoredCall]:
    query = select(*COLUMNS).where(*_of_tool(workspace, tool), *conditions)
    rows = db.execute(query.order_by(*_LATEST_FIRST).limit(limit)).mappings()
    return [StoredCall(**row) for row in rows]


def _of_tool(workspace: str, tool: str) -> list[ColumnElement[bool]]:
    return [tool_calls.c.workspace == workspace, tool_calls.c.tool == tool]


def jobs_of_user(db: Connection, workspace: str, user: str) -> set[str]:
    theirs = select(tool_calls.c.job_id).filter_by(workspace=workspace, user=user)
    paired = select(paired_calls.c.job_id).where(
        paired_calls.c.workspace == workspace,
        paired_calls.c.call_id.in_(theirs.with_only_columns(tool_calls.c.id)),
    )
    return set(db.scalars(theirs.union(paired)))


def quoting(db: Connection, workspace: str) -> list[Report]:
    """Those that hold a block of recalled memory."""
    names = [column.name for column in COLUMNS]
    rows = quoted_blocks.rows(db, tool_calls, workspace, TEXTS, *names)
    return [StoredCall(**{name: row[name] for name in names}) for row in rows]
