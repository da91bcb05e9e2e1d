"""An import's last part: one transaction, so a reader finds the old workspace or the new one."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.parts import Part
from memory_ops.lifecycle.ledger import import_chunks, import_rows, import_turns
from memory_ops.lifecycle.ledger.import_chunks import Chunk
from memory_ops.lifecycle.transfer import merge_memories, merge_tools
from memory_ops.lifecycle.transfer.merge import Merge
from memory_ops.lifecycle.transfer.merge_lessons import add_lessons
from memory_ops.lifecycle.transfer.prepare import load_chunk, prepared_columns
from memory_ops.lifecycle.transfer.records import STAGED
from memory_ops.lifecycle.transfer.replace import make_way, scrub_replaced
from memory_ops.memories.generations import writable_generation
from memory_ops.memories.indexing import write_points
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import JobResult, Removed
from memory_ops.models.vectors import MemoryKey

_WAIT_SECONDS = 0.25
_INDEXED_AT_ONCE = 1_024
_STEPS: dict[str, Callable[[Merge, Sequence[Any]], None]] = {
    "source": merge_memories.add_sources,
    "seal": merge_memories.add_seals,
    "message": merge_memories.add_messages,
    "tool_call": merge_tools.add_calls,
    "guide": merge_tools.add_guides,
    "guide_verdict": merge_tools.add_verdicts,
    "guide_edit": merge_tools.add_advice,
    "former_call": merge_tools.add_former_calls,
    "memory": merge_memories.add_memories,
    "memory_version": merge_memories.add_versions,
    "contribution": merge_memories.add_contributions,
    "outcomes": merge_memories.add_outcomes,
    "profile": merge_memories.add_profiles,
    "profile_version": merge_memories.add_profile_versions,
    "unprofiled_fact": merge_memories.add_unprofiled,
    "lesson": add_lessons,
}


def apply_import(work: Work) -> Commit:
    part = work.part
    with work.engine.ledger.read() as db:
        others = import_chunks.other_statuses(db, part.job_id, part.id)
        is_early = import_turns.follows_another(db, part.workspace, part.job_id)
    if is_early or others & set(UNFINISHED):
        raise Deferred(delay=_WAIT_SECONDS)
    if others - {"succeeded"}:
        raise PermanentError("nothing was imported, as a part failed", code="import_incomplete")
    writable_generation(work.engine)  # the old memories stay if the new ones can't be indexed

    def commit(db: Connection) -> JobResult:
        removed = make_way(db, part) if part.input["replace"] else None
        merge = Merge(db, part)
        for number in range(part.input["chunks"]):
            _apply(merge, load_chunk(db, part.input["upload"], number))
        import_chunks.drop(db, part.input["upload"])
        return merge.finish().model_copy(update={"removed": removed})

    return commit


def finish_import(engine: Engine, part: Part, result: JobResult) -> None:
    _index(engine, part)
    if result.removed not in (None, Removed()):
        scrub_replaced(engine, part)


def _index(engine: Engine, part: Part) -> None:
    """By the marks, which cover what was replaced too. The result lists only so many ids."""
    after = ""
    while True:
        with engine.ledger.read() as db:
            ids = import_rows.unindexed(db, part.workspace, after, _INDEXED_AT_ONCE)
        if not ids:
            return
        write_points(engine, [MemoryKey(part.workspace, id_) for id_ in ids])
        after = ids[-1]


def _apply(merge: Merge, chunk: Chunk) -> None:
    for kind, run in groupby(enumerate(chunk.records), lambda pair: pair[1].pop("record")):
        records = {at: STAGED[kind].model_validate(fields) for at, fields in run}
        if kind in ("memory", "lesson"):
            rows = [r.model_dump() | prepared_columns(chunk, at) for at, r in records.items()]
            _STEPS[kind](merge, rows)
        else:
            _STEPS[kind](merge, list(records.values()))
