"""Composing a memory after the commits that added to it, without the workspace's lock.

Under load many parts add to one playbook. Each only marks it, and whoever ends a job composes it
once for them all. Whatever takes a contribution away derives the memory at once, under the lock,
which removes the mark. So words that were read before an erasure are never saved after it.
"""

import threading
from collections.abc import Sequence
from datetime import timedelta

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import compose_pending, memories
from memory_ops.ledger.compose_pending import Waiting
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import Part
from memory_ops.memories.composers import is_composed
from memory_ops.memories.derive import Teaching, derive_again, teaching_of
from memory_ops.memories.indexing import write_points
from memory_ops.models.errors import RemqError
from memory_ops.models.ids import now
from memory_ops.models.vectors import MemoryKey

log = structlog.get_logger()

_ESTABLISHED = 20
"""With less support, one more run may change which runs belong to it."""
_SWEEPS_TO_WAIT = 5
_MOST_IN_A_SWEEP = 100
# So that threads that wait for the same memory share one composition.
_composing = [threading.Lock() for _ in range(64)]


def may_wait(part: Part, stored: Stored) -> bool:
    """A reviewer must approve what they saw, so a memory under review never waits."""
    memory = stored.memory
    is_settled = memory.status == "active" and memory.support >= _ESTABLISHED and not stored.review
    return part.among_others and is_settled and is_composed(memory.metadata)


def compose_for_job(engine: Engine, part: Part) -> None:
    with engine.ledger.read() as db:
        waiting = compose_pending.of_job(db, part.workspace, part.job_id)
    for each in waiting:
        _compose(engine, each)


def compose_now(db: Connection, part: Part, source_ids: Sequence[str]) -> None:
    """For sources that are sent again, whose first job may never have got to its end."""
    ids = {id_ for _, id_ in compose_pending.taught_by(db, part.workspace, source_ids)}
    for stored in memories.load(db, part.workspace, sorted(ids)):
        derive_again(db, stored, job_id=part.job_id)


def compose_overdue(engine: Engine) -> None:
    """For a long job, and one that never got to its end."""
    since = now() - timedelta(seconds=_SWEEPS_TO_WAIT * engine.settings.jobs.sweep_seconds)
    with engine.ledger.read() as db:
        waiting = compose_pending.overdue(db, since, _MOST_IN_A_SWEEP)
    for each in waiting:
        try:
            _compose(engine, each)
            write_points(engine, [MemoryKey(each.workspace, each.memory_id)])
        except RemqError:
            raise
        except Exception:  # one odd memory must not hold up the others
            log.exception("memory_not_composed", memory=each.memory_id)
            with engine.ledger.write(each.workspace) as db:
                compose_pending.put_off(db, each.workspace, each.memory_id)


def _compose(engine: Engine, waiting: Waiting) -> None:
    workspace, memory_id, last = waiting
    with _composing[hash(memory_id) % len(_composing)]:
        while True:  # again if someone got in between, who may have read less
            with engine.ledger.read() as db:
                first = compose_pending.first(db, workspace, memory_id)
                if first is None or first > last:
                    return
                teaching = teaching_of(db, workspace, memory_id)
            with engine.ledger.write(workspace) as db:
                if _save(db, workspace, memory_id, first, teaching):
                    return


def _save(db: Connection, workspace: str, memory_id: str, first: int, teaching: Teaching) -> bool:
    """False if its mark is no longer at `first`."""
    if compose_pending.take_in(db, workspace, memory_id, first, teaching.last_seq):
        old, job_id = memories.get(db, workspace, memory_id), teaching.live[-1].job_id
        derive_again(db, old, job_id=job_id, teaching=teaching)
        return True
    if is_unmoved := compose_pending.first(db, workspace, memory_id) == first:
        # What was read is gone, as after a restore.
        derive_again(db, memories.get(db, workspace, memory_id), cause="revised")
    return is_unmoved
