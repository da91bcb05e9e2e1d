"""Queries on the calls that checks stopped. Each belongs to a run, and goes when that does."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, RowMapping, literal, select

from memory_ops.ledger.outcome_tables import runs, stopped_calls
from memory_ops.ledger.pages import Paging, page
from memory_ops.models.base import Page
from memory_ops.models.checks import StoppedCall


class Stop(NamedTuple):
    """As it is stored: redacted, and cut to size."""

    tool: str
    input: dict[str, Any] | str
    rules: Sequence[str]
    time: datetime


_WITH_RUNS = select(stopped_calls, runs.c.user, runs.c.score).join_from(
    stopped_calls,
    runs,
    (runs.c.workspace == stopped_calls.c.workspace) & (runs.c.key == stopped_calls.c.run),
)


def add(db: Connection, workspace: str, by_run: Mapping[str, Sequence[Stop]]) -> None:
    rows = [
        {**stop._asdict(), "workspace": workspace, "run": key, "rules": " ".join(stop.rules)}
        for key, stops in by_run.items()
        for stop in stops
    ]
    if rows:
        db.execute(stopped_calls.insert(), sorted(rows, key=lambda row: row["time"]))


def list_page(
    db: Connection,
    workspace: str,
    paging: Paging,
    *,
    tool: str | None = None,
    rule: str | None = None,
    since: datetime | None = None,
) -> Page[StoppedCall]:
    stops = stopped_calls.c
    query = _WITH_RUNS.where(stops.workspace == workspace)
    if tool is not None:
        query = query.where(stops.tool == tool)
    if rule is not None:
        query = query.where(
            (literal(" ") + stops.rules + " ").contains(f" {rule} ", autoescape=True)
        )
    if since is not None:
        query = query.where(stops.time >= since)
    return page(db, query, stops.seq, paging, _stopped_call)


def _stopped_call(row: RowMapping) -> StoppedCall:
    return StoppedCall.model_validate({**row, "rules": row["rules"].split()})
