"""Rebuilding the index from the ledger: a new generation is built, caught up and swapped in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.index.base import IndexMissing, Point
from memory_ops.jobs.rebuild import submit_reindex, target_of
from memory_ops.jobs.work import ClaimLost, Commit, Deferred, Work
from memory_ops.ledger import index_state, memories, parts
from memory_ops.ledger.index_state import Generation
from memory_ops.ledger.parts import Part
from memory_ops.memories.generations import drop_obsolete, new_generation
from memory_ops.memories.indexing import copy_points, finish_pending
from memory_ops.memories.kind import kinds_of
from memory_ops.memories.vectors import points
from memory_ops.models.errors import Outage, PermanentError, RemqError, RetryableError
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobResult
from memory_ops.models.vectors import MemoryKey
from memory_ops.models.workspaces import WHOLE_STORE

_BATCH = 256
# Covers commits that were under way when we looked, and clocks that differ between hosts.
_MARGIN = timedelta(minutes=1)


def build(work: Work) -> Commit:
    _check_turn(work)
    try:
        new = _build(work)
    except Outage as error:
        if not work.engine.settings.index.previous.is_set:
            raise
        # An outage pauses the queue, and a store or model that isn't in use yet must not.
        raise RetryableError(str(error), code=error.code, retry_after=error.retry_after) from error

    def swap(db: Connection) -> JobResult:
        index_state.make_live(db, new.generation)
        return JobResult()

    return swap


def catch_up(engine: Engine, part: Part, result: JobResult) -> None:
    """After the swap only the old generation is left to go. If it can't yet, the sweeper tries."""
    with suppress(Outage):
        drop_obsolete(engine)


def mend_index(engine: Engine) -> None:
    try:
        finish_pending(engine)
    except IndexMissing:
        submit_reindex(engine)
    drop_obsolete(engine)


def _check_turn(work: Work) -> None:
    engine, part = work.engine, work.part
    asked, ours = part.input.get("target"), target_of(engine)
    if asked not in (None, ours):
        raise PermanentError(
            f"the index was to be built {asked}, but this worker would build it {ours}: give "
            "every process the same settings, then run `remq reindex` again",
            code="settings_differ",
        )
    with engine.ledger.read() as db:
        line = index_state.rebuilds(db)
    if line and line[0].job_id != part.job_id:
        raise Deferred(delay=engine.settings.jobs.sweep_seconds)


def _build(work: Work) -> Generation:
    """From the moment it is added, writers keep it current too, so the swap hides no write."""
    engine, part = work.engine, work.part
    for earlier_claim in range(1, part.token):
        engine.index.drop(index_state.built_by(part.id, earlier_claim))
    new = new_generation(engine, index_state.built_by(part.id, part.token))
    for kind in kinds_of(engine):
        kind.embed_again(work, new.dimensions)
    since = now() - _MARGIN
    with engine.ledger.read() as db:
        last_seq = index_state.last_seq(db)
    copied: dict[MemoryKey, int] = {}
    try:
        engine.index.build(new.generation, new.dimensions, every_point(work, new, since, copied))
        with engine.ledger.write(WHOLE_STORE) as db:
            if not parts.is_held(db, part):
                raise ClaimLost("the part is no longer ours")
            index_state.add(db, new)
        with engine.ledger.read() as db:
            changed = index_state.changed_since(db, since, last_seq)
        copy_points(engine, new, [key for key in changed if copied.get(key) != changed[key]])
    except RemqError:
        with suppress(RemqError):
            engine.index.drop(new.generation)
        raise
    return new


def every_point(
    work: Work, new: Generation, since: datetime, copied: dict[MemoryKey, int]
) -> Iterator[Point]:
    """Notes recent versions in `copied`: a point written again leaves Edge's HNSW graph."""
    position = 0
    while True:
        work.check_held()
        with work.engine.ledger.read() as db:
            rows, position = memories.scan_store(db, position, _BATCH)
        if not rows:
            return
        for memory in (row.memory for row in rows if row.memory.updated_at >= since):
            copied[MemoryKey(memory.workspace, memory.id)] = memory.version
        yield from points(work.engine, rows, new.dimensions)
