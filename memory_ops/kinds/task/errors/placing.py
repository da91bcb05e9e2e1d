"""Telling the lessons that call for a tool that a run has found it gone."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.task.errors.lesson import TYPE
from memory_ops.kinds.task.errors.records import Observation
from memory_ops.ledger import contributions, memories
from memory_ops.memories.repeats import Prepared
from memory_ops.models.drafts import Draft

_LATEST_LESSONS = 500


def with_gone_tools_placed(
    db: Connection, workspace: str, prepared: Sequence[Prepared]
) -> list[Prepared]:
    """Each report gives way to one copy for each such lesson, stored or among the drafts."""
    reports = [each for each in prepared if _is_ours(each.draft) and not each.draft.repeat_key]
    if not reports:
        return list(prepared)
    kept = [each for each in prepared if all(each is not report for report in reports)]
    new = [each.draft for each in kept if _is_ours(each.draft)]
    stored = memories.composed_of_type(db, workspace, TYPE, _LATEST_LESSONS)
    for report in reports:
        gone = set(Observation.model_validate(report.draft.observed).missing)
        lessons = [draft for draft in new if gone.intersection(draft.tools[1:])]
        for row in stored:
            if gone.intersection(row.metadata.get("tools", ())[1:]):
                lessons += [c.draft for c in contributions.latest_live(db, workspace, row.id, 1)]
        its_run = report.draft.evidence[0].source_id
        told = {draft.repeat_key for draft in new if draft.evidence[0].source_id == its_run}
        keys = dict.fromkeys(draft.repeat_key for draft in lessons if _is_ours(draft))
        copies = (replace(report.draft, repeat_key=key) for key in keys if key not in told)
        kept += [replace(report, draft=draft) for draft in copies]
    return kept


def _is_ours(draft: Draft) -> bool:
    return bool(draft.observed) and draft.metadata.get("type") == TYPE
