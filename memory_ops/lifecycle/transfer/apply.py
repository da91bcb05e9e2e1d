"""An import's last part: one transaction, so a reader finds the old workspace or the new one."""

from collections.abc import Mapping
from itertools import groupby

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.ledger import contributions, import_rows, tables
from memory_ops.ledger.database import batches
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.parts import Part
from memory_ops.lifecycle.ledger import import_chunks, import_turns
from memory_ops.lifecycle.ledger.import_chunks import Chunk
from memory_ops.lifecycle.rewording import reword
from memory_ops.lifecycle.transfer.merge_lessons import add_lessons
from memory_ops.lifecycle.transfer.prepare import load_chunk, prepared_columns
from memory_ops.lifecycle.transfer.readable.merge_sections import add_sections, note_outside
from memory_ops.lifecycle.transfer.readable.sections import Outside, Section
from memory_ops.lifecycle.transfer.record_types import record_types
from memory_ops.lifecycle.transfer.records import Lesson
from memory_ops.lifecycle.transfer.replace import make_way, scrub_replaced
from memory_ops.memories.generations import writable_generation
from memory_ops.memories.indexing import write_points
from memory_ops.memories.kind import catch_up, derive_memories
from memory_ops.memories.merge import Merge
from memory_ops.memories.record_type import RecordType
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import JobResult, Removed
from memory_ops.models.vectors import MemoryKey

_WAIT_SECONDS = 0.25
_INDEXED_AT_ONCE = 1_024
_OF_OTHER_FORMATS = (
    RecordType("lesson", Lesson, tables.memories, merger=add_lessons),
    RecordType("section", Section, tables.memories, merger=add_sections),
    RecordType("outside", Outside, tables.memories, merger=note_outside),
)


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
        merge = Merge(work.engine, db, part)
        types = record_types(work.engine) | {its.name: its for its in _OF_OTHER_FORMATS}
        for number in range(part.input["chunks"]):
            chunk = load_chunk(db, part.input["upload"], number)
            import_chunks.drop_chunk(db, part.input["upload"], number)  # its rows take its room
            _apply(merge, types, chunk)
        import_chunks.drop(db, part.input["upload"])
        _settle(merge)
        return merge.result().model_copy(update={"removed": removed})

    return commit


def finish_import(engine: Engine, part: Part, result: JobResult) -> None:
    _index(engine, part)
    catch_up(engine, part)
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


def _apply(merge: Merge, types: Mapping[str, RecordType], chunk: Chunk) -> None:
    for name, run in groupby(enumerate(chunk.records), lambda pair: pair[1].pop("record")):
        records = {at: types[name].model.model_validate(fields) for at, fields in run}
        if name in ("memory", "lesson"):
            rows = [r.model_dump() | prepared_columns(chunk, at) for at, r in records.items()]
            types[name].merge(merge, rows)
        else:
            types[name].merge(merge, list(records.values()))


def _settle(merge: Merge) -> None:
    engine = merge.engine
    for batch in batches(sorted(merge.outdated)):
        lost = contributions.withdraw(merge.db, merge.job_id, learned_from=[], citing=batch)
        merge.unsettled.update(lost)
    # The file may be an earlier release's, or that of a workspace with other settings.
    for batch in batches(sorted(merge.learned)):
        reword(engine, merge.db, merge.workspace, batch)
    while merge.unsettled:
        some = [merge.unsettled.pop() for _ in range(min(len(merge.unsettled), 500))]
        merge.note(derive_memories(engine, merge.db, merge.workspace, some, merge.job_id))
