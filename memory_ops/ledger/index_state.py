"""What the ledger knows about the index: which generation is live, and what it still lacks."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Text, bindparam, cast, func, or_, select, tuple_, union

from memory_ops.ledger.database import batches
from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.statements import Upsert
from memory_ops.ledger.tables import (
    contribution_sources,
    contributions,
    index_generations,
    index_pending,
    jobs,
    memories,
    parts,
)
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobStatus
from memory_ops.models.vectors import MemoryKey
from memory_ops.models.workspaces import WHOLE_STORE

REBUILD = "reindex"
"""The kind of part that builds a generation."""


class Generation(NamedTuple):
    generation: str
    model: str
    dimensions: int
    backend: str


class Rebuild(NamedTuple):
    job_id: str
    status: JobStatus


_GENERATIONS = select(*index_generations.c["generation", "model", "dimensions", "backend"])
_LIVE = DirectQuery(_GENERATIONS.where(index_generations.c.live))
_BUILDER_LIVES = index_generations.c.generation.in_(
    select(parts.c.id + "_" + cast(parts.c.token, Text)).where(
        parts.c.status == "running", parts.c.kind == REBUILD
    )
)
_WRITTEN_TO = _GENERATIONS.add_columns(index_generations.c.live).where(
    or_(index_generations.c.live, _BUILDER_LIVES)
)

_OF_WORKSPACE = index_pending.c.workspace == bindparam("workspace")
_MARK = Upsert(
    index_pending,
    lambda new: new.on_conflict_do_update(
        index_elements=index_pending.primary_key, set_={"version": new.excluded.version}
    ),
)
_UNMARK = index_pending.delete().where(
    _OF_WORKSPACE, index_pending.c.memory_id.in_(bindparam("ids"))
)
_MARKED = select(index_pending.c.memory_id).where(_OF_WORKSPACE)
_TAUGHT = select(contributions.c.memory_id)
_TAUGHT_BY_SOURCES = _TAUGHT.join(contribution_sources).where(
    contribution_sources.c.source_id.in_(bindparam("sources"))
)
_IS_AMONG = index_pending.c.memory_id.in_
_MARKED_AMONG = union(
    _MARKED.where(_IS_AMONG(bindparam("ids", expanding=True))),
    _MARKED.where(_IS_AMONG(_TAUGHT_BY_SOURCES)),
    _MARKED.where(_IS_AMONG(_TAUGHT.where(contributions.c.job_id == bindparam("job")))),
)
_WRITTEN = index_pending.alias("written")
_TRY_UNMARK = index_pending.delete().where(
    _OF_WORKSPACE,
    index_pending.c.memory_id.in_(
        select(_WRITTEN.c.memory_id)
        .where(_WRITTEN.c.workspace == bindparam("workspace"))
        .where(_WRITTEN.c.memory_id.in_(bindparam("ids")))
        .where(tuple_(*_WRITTEN.c["memory_id", "version"]).in_(bindparam("versions")))
        .with_for_update(skip_locked=True)
    ),
)


def built_by(part_id: str, token: int) -> str:
    """A generation is named for the claim that builds it, so that it lapses with that claim."""
    return f"{part_id}_{token}"


def live(db: Connection) -> Generation | None:
    rows = _LIVE.rows(db)
    return Generation(*rows[0]) if rows else None


def written_to(db: Connection) -> tuple[Generation | None, list[Generation]]:
    """The live generation, and any that is catching up to replace it."""
    rows = db.execute(_WRITTEN_TO).all()
    live = next((Generation(*row[:-1]) for row in rows if row.live), None)
    return live, [Generation(*row[:-1]) for row in rows if not row.live]


def generations(db: Connection) -> list[Generation]:
    return [Generation(*row) for row in db.execute(_GENERATIONS)]


def obsolete(db: Connection) -> list[Generation]:
    unwanted = _GENERATIONS.where(~index_generations.c.live, ~_BUILDER_LIVES)
    return [Generation(*row) for row in db.execute(unwanted)]


def add(db: Connection, generation: Generation) -> None:
    db.execute(index_generations.insert(), {**generation._asdict(), "live": False})


def make_live(db: Connection, generation: str) -> None:
    db.execute(index_generations.update().values(live=index_generations.c.generation == generation))


def rebuilds(db: Connection) -> list[Rebuild]:
    """The unfinished jobs that build a generation, oldest first."""
    unfinished = (
        select(jobs.c.id, jobs.c.status)
        .join(parts, parts.c.job_id == jobs.c.id)
        .where(jobs.c.workspace == WHOLE_STORE, jobs.c.status.in_(UNFINISHED))
        .where(parts.c.kind == REBUILD)
    )
    return [Rebuild(*row) for row in db.execute(unfinished.order_by(jobs.c.seq))]


def forget(db: Connection, generation: str) -> None:
    db.execute(index_generations.delete().where(index_generations.c.generation == generation))


def mark(db: Connection, workspace: str, versions: Mapping[str, int]) -> None:
    common = {"workspace": workspace, "since": now()}
    _MARK.run(db, [{**common, "memory_id": id_, "version": its} for id_, its in versions.items()])


def last_seq(db: Connection) -> int:
    return db.scalar(select(func.max(memories.c.seq))) or 0


def changed_since(db: Connection, time: datetime, seq: int) -> dict[MemoryKey, int]:
    """Their versions. `seq` finds imported memories, which bring their own times."""
    changed = select(*memories.c["workspace", "id", "version"]).where(
        or_(memories.c.updated_at >= time, memories.c.seq > seq)
    )
    return {MemoryKey(row.workspace, row.id): row.version for row in db.execute(changed)}


def unmark(db: Connection, workspace: str, ids: Sequence[str]) -> None:
    for batch in batches(ids):
        db.execute(_UNMARK, {"workspace": workspace, "ids": batch})


def try_unmark(db: Connection, workspace: str, written: Mapping[str, int]) -> bool:
    """Remove the marks of these very versions, without the lock. Says whether each had one."""
    asked = {"workspace": workspace, "ids": list(written), "versions": list(written.items())}
    return db.execute(_TRY_UNMARK, asked).rowcount == len(written)


def pending_in(db: Connection, workspace: str, limit: int) -> list[str]:
    return list(db.scalars(_MARKED.limit(limit), {"workspace": workspace}))


def pending_since(db: Connection, time: datetime, limit: int) -> list[MemoryKey]:
    marked = select(*index_pending.c["workspace", "memory_id"]).where(index_pending.c.since <= time)
    return [MemoryKey(*row) for row in db.execute(marked.limit(limit))]


def pending_among(
    db: Connection, workspace: str, ids: Sequence[str], sources: Sequence[str], job_id: str | None
) -> list[str]:
    """Among these memories, and those that the sources or the job have taught."""
    asked = {"workspace": workspace, "ids": ids, "sources": sources, "job": job_id}
    return list(db.scalars(_MARKED_AMONG, asked))
