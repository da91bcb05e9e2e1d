"""Testing that the index agrees with the ledger, and making it agree."""

from collections.abc import Iterator, Mapping, Sequence

from memory_ops.engine import Engine
from memory_ops.index.base import IndexMissing
from memory_ops.jobs.intake import Plan, accept
from memory_ops.jobs.rebuild import submit_reindex
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.ledger.index_state import Generation
from memory_ops.ledger.parts import NewPart
from memory_ops.lifecycle.ledger import index_check
from memory_ops.lifecycle.ledger.index_check import Expected
from memory_ops.memories.generations import live_generation
from memory_ops.memories.indexing import write_points
from memory_ops.models.jobs import Checked, Job, JobResult
from memory_ops.models.vectors import MemoryKey
from memory_ops.models.workspaces import WHOLE_STORE

CHECK = "check"
_BATCH = 500


def submit_check(engine: Engine, *, repair: bool, idempotency_key: str | None = None) -> Job:
    plan = Plan([NewPart(CHECK, "direct", {"repair": repair})])
    return accept(engine, WHOLE_STORE, CHECK, lambda db, job_id: plan, idempotency_key, repair)


def check(work: Work) -> Commit:
    engine, repair = work.engine, work.part.input["repair"]
    live = live_generation(engine)
    try:
        found = _compare(work, live, repair=repair)
        needs_rebuild = found.stray > 0  # a point names no workspace, so it can't be singled out
    except IndexMissing:
        if live_generation(engine) != live:
            raise Deferred from None  # a rebuild has swapped it out
        found, needs_rebuild = _compare(work, None, repair=False), True
    if repair and needs_rebuild:
        found.rebuild_job_id = submit_reindex(engine).id
    return lambda db: JobResult(checked=found)


def _compare(work: Work, live: Generation | None, *, repair: bool) -> Checked:
    """With no generation, it compares the ledger with an empty index."""
    engine, found = work.engine, Checked()
    points_before, accounted_for = _points(engine, live), 0
    for after_seq, rows in _pages(work):
        keys = [row.key for row in rows]
        held = engine.index.versions(live.generation, keys) if live else {}
        accounted_for += len(held)
        found.memories += sum(row.active for row in rows)
        found.pending += sum(row.pending for row in rows)
        wrong = _wrong(engine, after_seq, rows, held)
        found.missing += sum(key not in held for key in wrong)
        found.stale += sum(key in held for key in wrong)
        if repair and wrong:
            write_points(engine, wrong)
            mended = engine.index.versions(live.generation, wrong) if live else {}
            # A point that is made or deleted here changes the count that we began with.
            change = len(mended) - sum(key in held for key in wrong)
            points_before, accounted_for = points_before + change, accounted_for + change
    # Points made meanwhile swell only the later count, and points deleted only the earlier.
    found.stray = max(min(points_before, _points(engine, live)) - accounted_for, 0)
    return found


def _points(engine: Engine, live: Generation | None) -> int:
    """Less those that an erasure is about to delete."""
    with engine.ledger.read() as db:
        leaving = index_check.pending_deletions(db)
    return engine.index.count(live.generation) - leaving if live else 0


def _pages(work: Work) -> Iterator[tuple[int, list[Expected]]]:
    after_seq = 0
    while True:
        work.check_held()
        with work.engine.ledger.read() as db:
            rows = index_check.expected_after(db, after_seq, _BATCH)
        if not rows:
            return
        yield after_seq, rows
        after_seq = rows[-1].seq


def _wrong(
    engine: Engine, after_seq: int, rows: Sequence[Expected], held: Mapping[MemoryKey, int]
) -> list[MemoryKey]:
    """A memory counts only if nobody was writing it, either before the index was read or after."""
    differing = [
        row
        for row in rows
        if not row.pending and held.get(row.key) != (row.version if row.active else None)
    ]
    if not differing:
        return []
    with engine.ledger.read() as db:
        now = set(index_check.expected_after(db, after_seq, _BATCH))
    return [row.key for row in differing if row in now]
