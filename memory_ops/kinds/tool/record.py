"""Adding calls and taking them back, with all that follows from them, in one transaction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from sqlalchemy import Connection

from memory_ops.kinds.tool.ledger import (
    rule_schedule,
    tool_calls,
    tool_pairs,
    tool_stats,
    tool_tasks,
)
from memory_ops.kinds.tool.ledger.guide_schedule import calls_changed
from memory_ops.kinds.tool.ledger.rule_schedule import URGENT
from memory_ops.kinds.tool.ledger.tool_calls import Call, Report
from memory_ops.kinds.tool.likeness import packed_terms
from memory_ops.kinds.tool.pairing import combined, other_report
from memory_ops.ledger.memories import Embedded


def record(
    db: Connection,
    workspace: str,
    job_id: str,
    calls: Sequence[Call],
    vectors: Mapping[str, Embedded] | None = None,
    *,
    went_well: bool = False,
) -> None:
    """A call that has already arrived the other way is completed, and not counted again.

    `vectors` are those of their tasks. `went_well` says that they are of a run that succeeded.
    """
    reports = [Report(**vars(call), job_id=job_id) for call in calls]
    _add(db, workspace, reports, vectors or {}, went_well)


def withdraw(
    db: Connection,
    workspace: str,
    *,
    job_id: str | None = None,
    source_ids: Sequence[str] = (),
    user: str | None = None,
    tools: Sequence[str] = (),
    ids: Sequence[str] = (),
) -> dict[str, int]:
    """Delete the calls of that job, those sources, that user and those tools, as if never sent.

    A call that also arrived another way stays as that told it, unless it is the user's.
    Returns how many calls each tool lost, which is 0 if its calls only changed.
    """
    named = {
        "job_id": {job_id} if job_id else set(),
        "source_id": set(source_ids),
        "user": {user} if user else set(),
        "tool": set(tools),
        "id": set(ids),
    }
    parted = [
        pair
        for column, values in named.items()
        for pair in tool_pairs.part(db, workspace, column, sorted(values))
    ]
    staying = [
        # It is still known whose call it was, or erasing them would miss it.
        replace(report, user=pair[0].user or pair[1].user)
        for pair in parted
        if not any(its.user in named["user"] for its in pair)
        for report in pair
        if not any(getattr(report, column) in values for column, values in named.items())
    ]
    named["id"].update(report.id for pair in parted for report in pair)

    lost: Counter[str] = Counter()
    tasks: set[str] = set()
    for column, values in named.items():
        for calls in tool_calls.remove(db, workspace, column, sorted(values)):
            tool_stats.count(db, workspace, calls, -1)
            tasks.update(tasks_of(calls))
            lost.update(call.tool for call in calls)
    if lost:
        calls_changed(db, workspace, lost)
        rule_schedule.note_changes(db, workspace, dict.fromkeys(lost, URGENT))
    lost.subtract(call.tool for call in _add(db, workspace, staying, {}, False))
    tool_tasks.drop_unused(db, workspace, sorted(tasks))
    return dict(lost)


def _add(
    db: Connection,
    workspace: str,
    reports: Sequence[Report],
    vectors: Mapping[str, Embedded],
    went_well: bool,
) -> list[Report]:
    """Returns those that were new calls."""
    new = []
    # In the order given, and so that the two reports of one call meet even within an import.
    for _, same_way in groupby(reports, lambda report: report.way):
        batch = list(same_way)
        waiting = tool_pairs.tools_waiting_for(db, workspace, batch)
        single, before, after = [], [], []
        for report in batch:
            if report.tool in waiting and (first := other_report(db, workspace, report)):
                before.append(first)
                after.append(combined(first, report))
                tool_pairs.join(db, workspace, first, report, after[-1])
            else:
                single.append(report)
        counted = [*single, *after]
        tool_stats.count(db, workspace, counted, +1)
        tool_calls.insert(db, workspace, single)
        tool_stats.count(db, workspace, before, -1)
        changes = Counter(call.tool for call in counted)
        calls_changed(db, workspace, changes)
        failing = {call.tool: URGENT for call in counted if not call.success}
        doubted = {c.tool for c in counted if not c.success or (c.source_id and not went_well)}
        rule_schedule.note_changes(db, workspace, {**changes, **failing}, changes.keys() - doubted)
        terms = {key: packed_terms(task) for key, task in tasks_of(counted).items()}
        tool_tasks.add(db, workspace, terms, vectors)
        tool_tasks.drop_unused(db, workspace, list(tasks_of(before)))
        new += single
    return new


def tasks_of(calls: Sequence[Call]) -> dict[str, str]:
    """The distinct tasks, by their keys."""
    return {key: call.task for call in calls if call.task and (key := call.task_key)}
