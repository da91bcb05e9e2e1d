"""Erasing a workspace."""

from memory_ops.jobs.erased import LONGEST_RUN, mark_forms, mark_workspace
from memory_ops.ledger import sources, wipe
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.models.errors import NotFound
from memory_ops.models.ids import now
from memory_ops.models.jobs import Removed

_RECORDS = ("audit", "jobs", "parts")


def remove_workspace(erasure: Erasure) -> None:
    db, workspace = erasure.db, erasure.workspace
    since = now() - LONGEST_RUN
    mark_workspace(db, workspace, queries.open_runs(db, workspace, since))
    unscored = queries.unscored_runs(db, workspace, since)
    mark_forms(db, workspace, sources.states(db, workspace, unscored))
    lost = wipe.delete_rows(db, workspace, keep_job=erasure.job_id)
    existed = wipe.delete_name(db, workspace)
    if not existed and not any(count for table, count in lost.items() if table not in _RECORDS):
        raise NotFound("there is no such workspace")
    erasure.removed = removed_of(lost)


def removed_of(lost: dict[str, int]) -> Removed:
    return Removed(
        memories=lost["memories"],
        versions=lost["memory_versions"],
        sources=lost["sources"],
        tool_calls=lost["tool_calls"],
        retrievals=lost.get("runs", 0),
    )
