"""One erasure, while its transaction is open."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.control import stop
from memory_ops.ledger import audit
from memory_ops.ledger.memories import Stored
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.lifecycle.ledger import import_chunks
from memory_ops.memories.derive import WORDED, derive_again
from memory_ops.models.jobs import JobResult, Removed, Skip
from memory_ops.outcomes import forget


@dataclass
class Erasure:
    engine: Engine
    db: Connection
    workspace: str
    job_id: str
    removed: Removed = field(default_factory=Removed)
    deleted: set[str] = field(default_factory=set)
    updated: set[str] = field(default_factory=set)
    skipped: list[Skip] = field(default_factory=list)
    to_relearn: set[str] = field(default_factory=set)
    """Runs that stay, and lost a lesson that may have held erased words."""

    def delete_memories(self, ids: Collection[str]) -> None:
        self.removed.versions += queries.delete_memories(self.db, self.workspace, sorted(ids))
        self.removed.memories += len(ids)
        self.deleted.update(ids)
        forget.forget_memories(self.db, self.workspace, sorted(ids))
        audit.drop_reasons(self.db, self.workspace, sorted(ids))

    def drop_text_edits(self, stored: Stored) -> None:
        """A person's edit started from the words that are being erased."""
        kept = {name: value for name, value in stored.edits.items() if name not in WORDED}
        if derive_again(self.db, replace(stored, edits=kept), job_id=self.job_id):
            self.updated.add(stored.memory.id)

    def cut_history(self, memory_id: str) -> None:
        self.removed.versions += queries.cut_history(self.db, self.workspace, memory_id)
        audit.drop_reasons(self.db, self.workspace, [memory_id])

    def delete_sources(self, ids: Collection[str]) -> None:
        self.removed.retrievals += forget.forget_sources(self.db, self.workspace, sorted(ids))
        self.clear_jobs(queries.delete_sources(self.db, self.workspace, sorted(ids)))
        self.removed.sources += len(ids)

    def clear_jobs(self, ids: Collection[str]) -> None:
        """The jobs that brought the data stay on record, with nothing that derives from it."""
        queries.drop_request_digests(self.db, sorted(ids))
        audit.drop_reasons(self.db, self.workspace, sorted(ids))

    def drop_imports(self, naming: Collection[str]) -> None:
        """A file that waits to be imported would bring the data back."""
        for upload_id, job_id in queries.uploads_naming(self.db, self.workspace, naming).items():
            import_chunks.drop(self.db, upload_id)
            if job_id:
                stop(self.db, job_id)
            detail = "An unfinished import held this data, and was dropped."
            self.skipped.append(Skip(reason="import_dropped", detail=detail))

    def result(self) -> JobResult:
        updated = sorted(self.updated - self.deleted)
        return JobResult(updated=updated, skipped=self.skipped, removed=self.removed)
