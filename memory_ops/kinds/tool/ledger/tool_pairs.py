"""Queries on calls that arrive both ways: directly, and inside a trajectory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Executable, Text, bindparam, case, func, select

from memory_ops.kinds.tool.ledger.tool_calls import COLUMNS, Call, Report, StoredCall
from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls, tool_tallies
from memory_ops.ledger import export_rows
from memory_ops.ledger.database import batches
from memory_ops.ledger.statements import bound_in
from memory_ops.ledger.tool_keys import search_keys, span_of
from memory_ops.ledger.undo_tables import sealed_sources

_CANDIDATES = 20
_OTHER = {"direct": "run", "run": "direct"}
_REPORT = [its.name for its in fields(Report)]
_WAITING = [
    *(tool_calls.c[name] == bindparam(name) for name in ("workspace", "tool", "way")),
    tool_calls.c.not_after >= bindparam("not_before"),
]
_LATEST_WAITING = select(
    tool_tallies.c.tool,
    select(func.max(tool_calls.c.not_after))
    .where(tool_calls.c.workspace == tool_tallies.c.workspace)
    .where(tool_calls.c.tool == tool_tallies.c.tool, tool_calls.c.way == bindparam("way"))
    .scalar_subquery(),
).where(
    tool_tallies.c.workspace == bindparam("workspace"),
    tool_tallies.c.facet == "all",
    tool_tallies.c.tool.in_(bindparam("tools")),
)
_COMPLETE = tool_calls.update().where(tool_calls.c.seq == bindparam("row"))


def _sharing(*keys: str) -> Executable:
    calls, user = tool_calls.c, bindparam("user", type_=Text)
    query = select(*COLUMNS).where(
        *_WAITING,
        *(calls[key] == bindparam(key) for key in keys),
        calls.not_before <= bindparam("not_after"),
        user.is_(None) | calls.user.is_(None) | (calls.user == user),
    )
    return query.order_by(calls.not_after.desc()).limit(_CANDIDATES)


_SEARCHES = [
    _sharing("given_id", "input_key"),
    _sharing("input_key", "output_key"),
    _sharing("input_key"),
    _sharing("output_key"),
    _sharing("given_id"),
    _sharing(),
]


def candidates(db: Connection, workspace: str, call: Call) -> Iterator[list[StoredCall]]:
    """Calls from the other way whose user and time allow them to be this one, likeliest first."""
    asked = {**vars(call), **search_keys(vars(call))}
    asked.update(workspace=workspace, way=_OTHER[call.way])
    for query in _SEARCHES:
        yield [StoredCall(**row) for row in db.execute(query, asked).mappings()]


def tools_waiting_for(db: Connection, workspace: str, calls: Sequence[Call]) -> set[str]:
    """The tools for which any of these calls, which all came one way, may have candidates."""
    earliest: dict[str, datetime] = {}
    for call in calls:
        start, _ = span_of(call.time, call.time_margin)
        earliest[call.tool] = min(start, earliest.get(call.tool, start))
    asked = {"workspace": workspace, "way": _OTHER[calls[0].way]}
    latest = bound_in(db, _LATEST_WAITING, "tools", list(earliest), **asked)
    return {tool for tool, until in latest if until and until >= earliest[tool]}


def join(db: Connection, workspace: str, first: StoredCall, second: Report, both: Report) -> None:
    """`both` takes the row of `first`, so that verdicts and advice still cite it."""
    common = {"workspace": workspace, "call_id": first.id}
    db.execute(paired_calls.insert(), [_fields(its) | common for its in (first, second)])
    done = dict.fromkeys(search_keys(vars(both)))
    db.execute(_COMPLETE, {"row": first.seq, **_fields(both), **done, "task_key": both.task_key})


def part(db: Connection, workspace: str, column: str, values: Sequence[str]) -> list[list[Report]]:
    """Delete and return the pairs in which either report has one of `values` in `column`."""
    pairs, named = defaultdict(list), paired_calls.alias()
    for batch in batches(values):
        ids = select(named.c.call_id).where(
            named.c.workspace == workspace, named.c[column].in_(batch)
        )
        delete = paired_calls.delete().filter_by(workspace=workspace)
        rows = db.execute(delete.where(paired_calls.c.call_id.in_(ids)).returning(paired_calls))
        for row in rows.mappings():
            pairs[row["call_id"]].append(Report(**{name: row[name] for name in _REPORT}))
    return sorted(pairs.values(), key=lambda pair: min(report.time for report in pair))


def reports(db: Connection, workspace: str, names: Iterable[str]) -> Iterator[export_rows.Row]:
    """A call that arrived both ways gives its two reports, which an import pairs again."""
    columns = [name for name in names if name in paired_calls.c]
    its_reports = (paired_calls.c.workspace == tool_calls.c.workspace) & (
        paired_calls.c.call_id == tool_calls.c.id
    )
    is_single = paired_calls.c.id.is_(None)
    # The facts of any other run's calls can be worked out again.
    expired = select(sealed_sources.c.source_id).filter_by(workspace=workspace, expired=True)
    query = (
        select(
            case((tool_calls.c.source_id.in_(expired), tool_calls.c.facts)).label("facts"),
            *(
                case((is_single, tool_calls.c[n]), else_=paired_calls.c[n]).label(n)
                for n in columns
            ),
        )
        .outerjoin_from(tool_calls, paired_calls, its_reports)
        .where(tool_calls.c.workspace == workspace)
        .order_by(tool_calls.c.seq, paired_calls.c.id != tool_calls.c.id)
    )
    return export_rows.stream(db, query)


def _fields(report: Report) -> dict[str, Any]:
    return {name: getattr(report, name) for name in _REPORT}
