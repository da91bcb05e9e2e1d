"""Review in an export: the record that says that it is on."""

from collections.abc import Iterator, Sequence

from pydantic import AwareDatetime
from sqlalchemy import Connection

from memory_ops.ledger import tables, workspaces
from memory_ops.ledger.export_rows import Row
from memory_ops.lifecycle.review.decisions import turn_review
from memory_ops.memories.merge import Merge
from memory_ops.memories.record_type import Record, RecordType


class ReviewRecord(Record):
    workspace_created_at: AwareDatetime
    """It tells a workspace's own export from that of another with the same name."""


def _read(db: Connection, workspace: str) -> Iterator[Row]:
    if (settings := workspaces.settings(db, workspace)).review:
        yield {"workspace_created_at": settings.created_at}


def _merge(merge: Merge, records: Sequence[ReviewRecord]) -> None:
    """A workspace takes its own approvals back. An empty one becomes a copy, review and all."""
    settings = workspaces.settings(merge.db, merge.workspace)
    if any(record.workspace_created_at == settings.created_at for record in records):
        merge.needs_review = False
    elif not (settings.review or merge.had(tables.memories)):
        turn_review(merge.db, merge.workspace, on=True)


REVIEW = RecordType("review", ReviewRecord, tables.workspaces, _read, _merge)
