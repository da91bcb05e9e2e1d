"""Erasing memories, and seeing to it that their sources can't teach them again."""

from collections.abc import Sequence

from memory_ops.jobs.sources import skip
from memory_ops.ledger import contributions, memories, sources
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.lessons import remove_contributions
from memory_ops.lifecycle.erasure.messages import empty_messages
from memory_ops.memories.kind import kinds_of
from memory_ops.models.errors import NotFound
from memory_ops.models.jobs import Skip

_UNKNOWN = Skip(reason="not_found", detail="One of the ids names no memory in this workspace.")
_RUN_KEPT = Skip(
    reason="source_kept",
    detail="The run that taught it is still stored, and is never learned again.",
)


def remove_memories(erasure: Erasure, ids: Sequence[str]) -> list[str]:
    """Returns those that there were."""
    db, workspace = erasure.db, erasure.workspace
    found = {row.memory.id for row in memories.load(db, workspace, ids)}
    if ids and not found:
        raise NotFound("there is no such memory in this workspace")
    erasure.skipped += [_UNKNOWN] * len(set(ids) - found)

    own = contributions.having(db, workspace, "memory_id", found)
    erased, uncued, notes = list(own), [], []
    origins = sources.states(db, workspace, sorted({stored.origin_id for stored in own}))
    for source in origins:
        if source.kind == "note":
            notes.append(source.id)
        elif source.kind == "conversation":
            from_it = [stored for stored in own if stored.origin_id == source.id]
            repeating, beside = empty_messages(erasure, source.id, from_it)
            erased += repeating
            uncued += beside
        else:
            sources.seal(db, workspace, [source.id])
            erasure.skipped.append(skip(_RUN_KEPT, source.id))

    for kind in kinds_of(erasure.engine):
        kind.erase_memories(erasure, found)

    erasure.delete_memories(found)
    remove_contributions(erasure, erased, uncued)
    erasure.delete_sources(notes)
    erasure.clear_jobs({source.job_id for source in origins if source.kind == "conversation"})
    erasure.drop_imports(found)
    return sorted(found)
