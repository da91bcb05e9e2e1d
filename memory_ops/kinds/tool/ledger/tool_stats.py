"""Queries on the running totals of tool calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.kinds.tool.ledger.tool_tables import tool_tallies as tallies
from memory_ops.kinds.tool.tally import Tally
from memory_ops.ledger.database import batches
from memory_ops.ledger.pages import Paging
from memory_ops.ledger.statements import put
from memory_ops.models.tools import SeriesStep

Facet = Literal["all", "version", "error", "hour", "day"]
_FIELDS = [its.name for its in fields(Tally)]
_LAST_MOMENT = {"hour": timedelta(hours=1, microseconds=-1), "day": timedelta(1, microseconds=-1)}
_PLACES_AT_ONCE = 30  # each tool is looked up with each key
_AT_PLACES = select(tallies).where(
    tallies.c.workspace == bindparam("workspace"),
    tallies.c.facet.in_(bindparam("facets")),
    tallies.c.tool.in_(bindparam("tools")),
    tallies.c.key.in_(bindparam("keys")),
)


class _Place(NamedTuple):
    tool: str
    facet: Facet
    key: str


def count(db: Connection, workspace: str, calls: Sequence[Call], sign: Literal[1, -1]) -> None:
    """Add calls to their tallies, or take out calls that have just been deleted."""
    grouped: defaultdict[_Place, list[Call]] = defaultdict(list)
    for call in calls:
        for facet, key in _tallies_of(call):
            grouped[_Place(call.tool, facet, key)].append(call)

    stored, rows = _load(db, workspace, sorted(grouped)), []
    for place, its_calls in grouped.items():
        tally = stored.get(place) or Tally()
        for call in its_calls:
            tally.count(call, sign)
        if not tally.calls:
            db.execute(tallies.delete().filter_by(workspace=workspace, **place._asdict()))
            continue
        if sign < 0 and any(call.time == tally.last_at for call in its_calls):
            tally.last_at = _last_call_at(db, workspace, *place)
        rows.append({**vars(tally), "workspace": workspace, **place._asdict()})
    put(db, tallies, ("workspace", *_Place._fields), rows)


def overall(db: Connection, workspace: str, tool: str) -> Tally | None:
    place = _Place(tool, "all", "")
    return _load(db, workspace, [place]).get(place)


def top(
    db: Connection,
    workspace: str,
    tool: str,
    facet: Facet,
    by: Literal["calls", "last_at"],
    limit: int,
) -> dict[str, Tally]:
    query = select(tallies).where(*_these(workspace, facet, tool))
    rows = db.execute(query.order_by(tallies.c[by].desc(), tallies.c.key.desc()).limit(limit))
    return {row.key: _tally(row) for row in rows}


def periods(
    db: Connection,
    workspace: str,
    tool: str,
    step: SeriesStep,
    since: datetime | None,
    until: datetime | None,
    limit: int,
) -> dict[datetime, Tally]:
    """The latest periods, by their start, from the one that holds `since` to that of `until`."""
    query = select(tallies).where(*_these(workspace, step, tool))
    if since is not None:
        query = query.where(tallies.c.key >= _period(since, step))
    if until is not None:
        query = query.where(tallies.c.key <= _period(until, step))
    rows = db.execute(query.order_by(tallies.c.key.desc()).limit(limit)).all()
    return {datetime.fromisoformat(row.key): _tally(row) for row in reversed(rows)}


def tool_count(db: Connection, workspace: str) -> int:
    return db.execute(select(func.count()).where(*_tools(workspace))).scalar_one()


def names(db: Connection, workspace: str) -> list[str]:
    return sorted(db.scalars(select(tallies.c.tool).where(*_tools(workspace))))


def by_name(db: Connection, workspace: str, paging: Paging) -> dict[str, Tally]:
    """The tools whose names follow the cursor."""
    query = select(tallies).where(*_tools(workspace), tallies.c.tool > (paging.cursor or ""))
    rows = db.execute(query.order_by(tallies.c.tool).limit(paging.limit))
    return {row.tool: _tally(row) for row in rows}


def totals(
    db: Connection, workspace: str, tools: Sequence[str] | None, limit: int
) -> dict[str, tuple[int, int]]:
    """The calls and successes of these tools, or else of those called last."""
    query = select(*tallies.c["tool", "calls", "successes"]).where(*_tools(workspace))
    if tools is not None:
        query = query.where(tallies.c.tool.in_(tools))
    rows = db.execute(query.order_by(tallies.c.last_at.desc(), tallies.c.tool).limit(limit))
    return {row.tool: (row.calls, row.successes) for row in rows}


def _tallies_of(call: Call) -> Iterator[tuple[Facet, str]]:
    yield "all", ""
    yield "hour", _period(call.time, "hour")
    yield "day", _period(call.time, "day")
    if call.version is not None:
        yield "version", call.version
    if call.error_class is not None:
        yield "error", call.error_class


def _period(time: datetime, step: SeriesStep) -> str:
    start = time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    return (start.replace(hour=0) if step == "day" else start).isoformat()


def _last_call_at(db: Connection, workspace: str, tool: str, facet: Facet, key: str) -> datetime:
    calls = tool_calls.c
    query = select(calls.time).where(calls.workspace == workspace, calls.tool == tool)
    if facet in _LAST_MOMENT:
        query = query.where(calls.time <= datetime.fromisoformat(key) + _LAST_MOMENT[facet])
    elif facet != "all":
        query = query.where((calls.version if facet == "version" else calls.error_class) == key)
    time: datetime = db.execute(query.order_by(calls.time.desc()).limit(1)).scalar_one()
    return time


def _load(db: Connection, workspace: str, places: Sequence[_Place]) -> dict[_Place, Tally]:
    """It may return others too."""
    found = {}
    for batch in batches(places, _PLACES_AT_ONCE):
        tools, facets, keys = (sorted(set(values)) for values in zip(*batch, strict=True))
        asked = {"workspace": workspace, "tools": tools, "facets": facets, "keys": keys}
        for row in db.execute(_AT_PLACES, asked):
            found[_Place(row.tool, row.facet, row.key)] = _tally(row)
    return found


def _tools(workspace: str) -> list[ColumnElement[bool]]:
    return [tallies.c.workspace == workspace, tallies.c.facet == "all"]


def _these(workspace: str, facet: Facet, tool: str) -> list[ColumnElement[bool]]:
    return [tallies.c.workspace == workspace, tallies.c.facet == facet, tallies.c.tool == tool]


def _tally(row: Row[*tuple[Any, ...]]) -> Tally:
    return Tally(**{name: getattr(row, name) for name in _FIELDS})
