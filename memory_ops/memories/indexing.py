"""Copying memories from the ledger to the index."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.index.base import IndexMissing
from memory_ops.ledger import index_state, memories
from memory_ops.ledger.database import batches
from memory_ops.ledger.index_state import Generation
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import Part
from memory_ops.memories.generations import (
    check_width,
    fitted,
    live_generation,
    writable_generation,
)
from memory_ops.memories.vectors import points
from memory_ops.models.errors import RemqError
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobResult
from memory_ops.models.turn import in_turn
from memory_ops.models.vectors import MemoryKey

log = structlog.get_logger()

_BATCH = 256
_ROUNDS = 3


def write_points(engine: Engine, keys: Sequence[MemoryKey]) -> None:
    for workspace, batch in _by_workspace(keys):
        # A memory that keeps changing stays marked, for its last writer or the sweeper.
        for _ in range(_ROUNDS):
            batch = _write_once(engine, workspace, batch)
            if not batch:
                break


def copy_points(engine: Engine, generation: Generation, keys: Sequence[MemoryKey]) -> None:
    """Bring one generation up to date, while others may be writing the same points."""
    for workspace, batch in _by_workspace(keys):
        while batch:
            rows = _rows(engine, workspace, batch)
            _write(engine, generation, workspace, batch, rows)
            with engine.ledger.read() as db:
                batch = list(_stale(db, workspace, batch, rows))


def finish_pending(engine: Engine) -> None:
    """Write the points that whoever changed them has had time to, and didn't."""
    overdue = now() - timedelta(seconds=engine.settings.jobs.sweep_seconds)
    with engine.ledger.read() as db:
        keys = index_state.pending_since(db, overdue, limit=4 * _BATCH)
    write_points(engine, keys)


def _write_once(engine: Engine, workspace: str, ids: Sequence[str]) -> list[str]:
    """Returns those that changed meanwhile, whose points we may have set back."""
    with engine.ledger.read() as db:
        rows = memories.load(db, workspace, ids)
        # A generation that joins later than this finds these rows when it catches up.
        live, others = index_state.written_to(db)
    if live is None:
        writable_generation(engine)
        return _write_once(engine, workspace, ids)
    try:
        _write(engine, live, workspace, ids, rows)
    except IndexMissing:
        if live_generation(engine) == live:
            raise
        return list(ids)  # a reindex has just swapped it out

    for other in others:
        try:
            _write(engine, other, workspace, ids, rows)
        except RemqError as error:
            if live_generation(engine) != live:
                return list(ids)
            # They can be retrieved. Their marks stay, so the sweeper will write them here.
            log.warning("index_write_put_off", code=error.code)
            return []

    written = dict.fromkeys(ids, 0) | {row.memory.id: row.memory.version for row in rows}
    with engine.ledger.write_row(workspace) as db:
        if index_state.try_unmark(db, workspace, written):
            return []
    with engine.ledger.write(workspace) as db:
        stale = _stale(db, workspace, ids, rows)
        index_state.unmark(db, workspace, [id_ for id_ in ids if id_ not in stale])
        index_state.mark(db, workspace, stale)
    return list(stale)


def _write(
    engine: Engine, target: Generation, workspace: str, ids: Sequence[str], rows: Sequence[Stored]
) -> None:
    wanted = points(fitted(engine, target), rows, target.dimensions)
    for point in wanted:
        check_width(target, point.dense)
    unwanted = set(ids) - {point.key.id for point in wanted}
    with in_turn(None):
        if wanted:
            engine.index.upsert(target.generation, wanted)
        if unwanted:
            engine.index.delete(target.generation, [MemoryKey(workspace, id_) for id_ in unwanted])


def _rows(engine: Engine, workspace: str, ids: Sequence[str]) -> list[Stored]:
    with engine.ledger.read() as db:
        return memories.load(db, workspace, ids)


def _stale(
    db: Connection, workspace: str, ids: Sequence[str], rows: Sequence[Stored]
) -> dict[str, int]:
    """Those that have changed since `rows` were read, with their versions."""
    written = {row.memory.id: row.memory.version for row in rows}
    current = memories.versions(db, workspace, ids)
    return {id_: current.get(id_, 0) for id_ in ids if current.get(id_) != written.get(id_)}


def _by_workspace(keys: Sequence[MemoryKey]) -> Iterator[tuple[str, Sequence[str]]]:
    for workspace, its_keys in groupby(sorted(keys), lambda key: key.workspace):
        for batch in batches([key.id for key in its_keys], _BATCH):
            yield workspace, batch


def index_result(engine: Engine, part: Part, result: JobResult, *, for_whole_job: bool) -> None:
    """With `for_whole_job`, also what the job's other parts have left to it."""
    ids, sources = {*result.created, *result.updated}, part.input.get("sources", ())
    # A try that died may have set a point back, with no mark to show for it.
    if_marked = sorted(ids)[:_BATCH] if part.is_first_claim else []
    if sources or for_whole_job:
        # An earlier part may have committed these sources' memories and failed to index them.
        with engine.ledger.read() as db:
            job_id = part.job_id if for_whole_job else None
            marked = index_state.pending_among(db, part.workspace, if_marked, sources, job_id)
        ids = ids.difference(if_marked).union(marked)
    write_points(engine, [MemoryKey(part.workspace, id_) for id_ in ids])
