"""What follows the commit of an erasure: clearing the files and the index."""

from memory_ops.engine import Engine
from memory_ops.jobs.work import Deferred
from memory_ops.ledger import index_state, jobs
from memory_ops.ledger.parts import Part
from memory_ops.memories.compact import purge_erased
from memory_ops.memories.indexing import write_points
from memory_ops.models.jobs import JobResult
from memory_ops.models.vectors import MemoryKey

_ALL = 2**31 - 1


def clean_up(engine: Engine, part: Part, result: JobResult) -> None:
    with engine.ledger.read() as db:
        ids = index_state.pending_in(db, part.workspace, _ALL)
        deleted_at = jobs.get(db, part.job_id).created_at
    # The files first, so that an index that is down doesn't keep the text in them.
    is_clean = engine.ledger.scrub(deleted_at)
    write_points(engine, [MemoryKey(part.workspace, id_) for id_ in ids])
    if not is_clean:
        raise Deferred(delay=engine.settings.jobs.backoff_seconds)
    if part.input["rebuild"]:
        purge_erased(engine)
