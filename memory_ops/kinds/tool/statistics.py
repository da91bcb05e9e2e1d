"""A tool's statistics. Each read takes a bounded number of rows, however many calls there are."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from memory_ops.kinds.tool.checks.stored import rules_of
from memory_ops.kinds.tool.ledger import tool_calls, tool_stats
from memory_ops.kinds.tool.proportions import trend, wilson
from memory_ops.kinds.tool.tally import MICROSECONDS, Histogram, Tally, percentile
from memory_ops.ledger.pages import Paging
from memory_ops.models.base import Page
from memory_ops.models.errors import NotFound
from memory_ops.models.tools import (
    ErrorClass,
    ErrorExample,
    Performance,
    SeriesPoint,
    SeriesStep,
    Spread,
    ToolSeries,
    ToolStatistics,
    ToolSummary,
    VersionPerformance,
)

_RECENT_CALLS = 50
_ERROR_CLASSES = 10
_EXAMPLES = 3
_VERSIONS = 20


def statistics(db: Connection, workspace: str, tool: str) -> ToolStatistics:
    """Raises `NotFound` if the tool has no calls."""
    overall, recent = _overall(db, workspace, tool), Tally()
    for call in tool_calls.recent(db, workspace, tool, _RECENT_CALLS):
        recent.count(call)
    if not recent.calls:  # withdrawn since the line above
        raise _no_such_tool()
    errors = [
        ErrorClass(error=error, calls=tally.calls, examples=_examples(db, workspace, tool, error))
        for error, tally in tool_stats.top(
            db, workspace, tool, "error", "calls", _ERROR_CLASSES
        ).items()
    ]
    versions = tool_stats.top(db, workspace, tool, "version", "last_at", _VERSIONS)
    earlier = overall.successes - recent.successes, overall.calls - recent.calls
    return ToolStatistics(
        **dict(_summary(tool, overall)),
        recent=Performance(**_performance(recent)),
        trend=trend(recent.successes, recent.calls, *earlier),
        errors=errors,
        other_errors=max(overall.calls - overall.successes - sum(e.calls for e in errors), 0),
        versions=[
            VersionPerformance(version=version, last_called_at=tally.last_at, **_performance(tally))
            for version, tally in versions.items()
        ],
    )


def summaries(db: Connection, workspace: str, paging: Paging) -> Page[ToolSummary]:
    found = tool_stats.by_name(db, workspace, replace(paging, limit=paging.limit + 1))
    shown = [_summary(tool, tally) for tool, tally in found.items()][: paging.limit]
    return Page(
        items=shown,
        total=tool_stats.tool_count(db, workspace),
        next_cursor=shown[-1].tool if len(found) > len(shown) else None,
    )


def series(
    db: Connection,
    workspace: str,
    tool: str,
    step: SeriesStep,
    since: datetime | None,
    until: datetime | None,
    limit: int,
) -> ToolSeries:
    if not rules_of(db, workspace, [tool]):
        _overall(db, workspace, tool)
    periods = tool_stats.periods(db, workspace, tool, step, since, until, limit)
    points = [SeriesPoint(start=start, **_performance(tally)) for start, tally in periods.items()]
    return ToolSeries(tool=tool, step=step, points=points)


def _overall(db: Connection, workspace: str, tool: str) -> Tally:
    tally = tool_stats.overall(db, workspace, tool)
    if tally is None:
        raise _no_such_tool()
    return tally


def _no_such_tool() -> NotFound:
    return NotFound("this workspace has no calls of that tool")


def _examples(db: Connection, workspace: str, tool: str, error: str) -> list[ErrorExample]:
    return [
        ErrorExample(call_id=call.id, input=call.input, output=call.output, time=call.time)
        for call in tool_calls.with_error(db, workspace, tool, error, _EXAMPLES)
    ]


def _summary(tool: str, tally: Tally) -> ToolSummary:
    return ToolSummary(tool=tool, last_called_at=tally.last_at, **_performance(tally))


def _performance(tally: Tally) -> dict[str, Any]:
    rate = tally.successes / tally.calls
    return {
        "calls": tally.calls,
        "successes": tally.successes,
        "success_rate": rate,
        "interval": wilson(rate, tally.calls),
        "seconds": _spread(tally.microseconds, MICROSECONDS),
        "tokens": _spread(tally.tokens, 1),
    }


def _spread(histogram: Histogram, unit: int) -> Spread | None:
    if not histogram:
        return None
    count, total = map(sum, zip(*histogram.values(), strict=True))
    return Spread(
        count=count,
        mean=round(total / count / unit, 6),
        p50=round(percentile(histogram, 50) / unit, 6),
        p95=round(percentile(histogram, 95) / unit, 6),
    )
