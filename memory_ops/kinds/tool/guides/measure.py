"""All that code can say about a tool from its latest calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from memory_ops.kinds.tool.guides.arguments import Arguments, flatten
from memory_ops.kinds.tool.guides.errors import failure_lines
from memory_ops.kinds.tool.guides.findings import Trial, find
from memory_ops.kinds.tool.guides.lines import Line, counted
from memory_ops.kinds.tool.guides.sharing import Sharing
from memory_ops.kinds.tool.guides.successes import empty_lines, usage_lines
from memory_ops.kinds.tool.ledger import tool_calls, tool_stats
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.kinds.tool.statistics import statistics
from memory_ops.models.guides import Finding
from memory_ops.models.tools import ToolStatistics
from memory_ops.traces.commands import command_in

_LATEST_CALLS = 1_000


@dataclass(frozen=True)
class Record:
    statistics: ToolStatistics
    calls: list[StoredCall]
    """Latest first."""
    sharing: Sharing


@dataclass(frozen=True)
class Measured:
    calls: list[StoredCall]
    heading: str
    lines: list[Line]
    findings: list[Finding]
    single_user: bool


def record_of(db: Connection, workspace: str, tool: str) -> Record | None:
    calls = tool_calls.recent(db, workspace, tool, _LATEST_CALLS)
    if not calls or tool_stats.overall(db, workspace, tool) is None:
        return None
    return Record(statistics(db, workspace, tool), calls, Sharing.of(db, workspace, calls))


def measure(record: Record) -> Measured:
    sharing = record.sharing
    calls = sharing.as_shown(record.calls)
    found = find(list(_trials(calls, sharing)), sharing.single_user)
    worked = [call for call in calls if call.success]
    lines = [*failure_lines(calls, found), *empty_lines(worked)]
    lines += usage_lines(worked, sharing.senders(worked))
    findings = [each.finding for each in found]
    return Measured(record.calls, _heading(record), lines, findings, sharing.single_user)


def _trials(calls: Sequence[StoredCall], sharing: Sharing) -> Iterator[Trial]:
    """An agent that is stuck fails the same way many times over, and that is one observation."""
    seen = set()
    for call in calls:
        key = call.source_id or call.id, call.error_class
        yield Trial(_settings(call), call.error_class, sharing.origins[call.id], key in seen)
        seen.add(key)


def _settings(call: StoredCall) -> Arguments:
    """Its arguments but for a command or code, whose length and characters explain nothing."""
    tool, given = call.tool, call.input
    if command_in(tool, given) is None:
        return flatten(given)
    named = given if isinstance(given, dict) else {}
    return flatten({name: its for name, its in named.items() if not command_in(tool, {name: its})})


def _heading(record: Record) -> str:
    stats, recent = record.statistics, record.statistics.recent
    said = [f"`{stats.tool}` worked in {stats.successes:,} of {counted(stats.calls)}."]
    if stats.trend != "steady":
        said.append(
            f"It has got {stats.trend}: {recent.successes} of the latest {recent.calls} worked."
        )
    if seconds := stats.seconds:
        said.append(f"It takes {_figure(seconds.p50)} s (p95 {_figure(seconds.p95)} s).")
    if tokens := stats.tokens:
        said.append(f"It costs {tokens.p50:,.0f} tokens (p95 {tokens.p95:,.0f}).")
    if len(record.calls) == _LATEST_CALLS < stats.calls:
        said.append(f"Counts below are of the latest {_LATEST_CALLS:,}.")
    return " ".join(said)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
