"""The queries that take a job or an edit back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Text, cast, exists, select

from memory_ops.ledger.statements import where_in
from memory_ops.ledger.tables import contributions, jobs, memory_versions, parts, sources
from memory_ops.ledger.undo_tables import reverts
from memory_ops.models.jobs import Job


def add(db: Connection, workspace: str, job_id: str, reverted_by: str) -> None:
    db.execute(reverts.insert().values(workspace=workspace, job_id=job_id, reverted_by=reverted_by))


def state_at(db: Connection, workspace: str, memory_id: str, version: int) -> dict[str, Any] | None:
    this = {"workspace": workspace, "memory_id": memory_id, "version": version}
    state: dict[str, Any] | None = db.scalar(select(memory_versions.c.state).filter_by(**this))
    return state


class EditStep(NamedTuple):
    job_id: str | None
    cause: str
    edits: dict[str, Any]
    is_undone: bool
    """Its job was reverted, or is a revert."""


def edits_of(db: Connection, workspace: str, memory_id: str) -> list[EditStep]:
    """What a memory's edits were at each version, oldest first."""
    job_id = memory_versions.c.job_id
    is_undone = exists().where(
        reverts.c.workspace == workspace,
        (reverts.c.job_id == job_id) | (reverts.c.reverted_by == job_id),
    )
    query = select(*memory_versions.c["job_id", "cause", "edits"], is_undone).where(
        memory_versions.c.workspace == workspace, memory_versions.c.memory_id == memory_id
    )
    return list(map(EditStep._make, db.execute(query.order_by(memory_versions.c.version))))


def was_reworded_after(db: Connection, workspace: str, memory_id: str, version: int) -> bool:
    its = select(1).select_from(memory_versions).filter_by(workspace=workspace, memory_id=memory_id)
    later = its.filter_by(cause="reworded").where(memory_versions.c.version > version)
    return bool(db.scalar(later.limit(1)))


def brought_by(db: Connection, workspace: str, job_id: str) -> list[str]:
    return list(db.scalars(select(sources.c.id).filter_by(workspace=workspace, job_id=job_id)))


def sent_again(db: Connection, job: Job, source_ids: Collection[str]) -> dict[str, str]:
    """For each of these sources that a later job sent too, the first such job that stands."""
    found: dict[str, str] = {}
    for _, job_id, source_id in sorted(_later_sendings(db, job)):
        if source_id in source_ids:
            found.setdefault(source_id, job_id)
    return found


def hand_over(db: Connection, workspace: str, job_id: str, heirs: Mapping[str, str]) -> None:
    """Make each source, and what the job learned from it, another job's."""
    for source_id, heir in heirs.items():
        for column in (sources.c.id, contributions.c.origin_id):
            its = column.table.update().filter_by(workspace=workspace, job_id=job_id)
            db.execute(its.where(column == source_id).values(job_id=heir))


def set_aside(db: Connection, workspace: str, source_ids: Sequence[str], by: str) -> list[str]:
    """Take sources out of their runs' lines of succession; return the forms now current again."""
    current_again = []
    successor = select(sources.c.identity, sources.c.replaced_by).filter_by(workspace=workspace)
    update = sources.update().filter_by(workspace=workspace)
    for source_id in source_ids:
        its = db.execute(successor.filter_by(id=source_id)).one()
        before = update.filter_by(identity=its.identity, replaced_by=source_id)
        earlier = db.scalars(before.values(replaced_by=its.replaced_by).returning(sources.c.id))
        current_again += [id_ for id_ in earlier if its.replaced_by is None]
        db.execute(update.filter_by(id=source_id).values(replaced_by=by))
    return sorted(set(current_again) - set(source_ids))


def mark_unlearned(db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
    unlearn = sources.update().filter_by(workspace=workspace).values(learned_at=None)
    where_in(db, unlearn, sources.c.id, source_ids)


def _later_sendings(db: Connection, job: Job) -> Iterator[tuple[int, str, str]]:
    """A repeat is skipped on arrival, or gets a part if the first sending isn't learned yet."""
    later = select(jobs.c.seq, jobs.c.id).where(
        jobs.c.workspace == job.workspace,
        jobs.c.kind == job.kind,
        jobs.c.seq > db.scalar(select(jobs.c.seq).filter_by(id=job.id)),
        jobs.c.status != "cancelled",
        ~exists().where(reverts.c.job_id == jobs.c.id),
    )
    with_repeats = later.where(cast(jobs.c.skipped, Text).contains("duplicate"))
    for row in db.execute(with_repeats.add_columns(jobs.c.skipped)):
        yield from ((row.seq, row.id, its["source_id"] or "") for its in row.skipped)
    for row in db.execute(
        later.add_columns(parts.c.input).join(parts, parts.c.job_id == jobs.c.id)
    ):
        if not row.input.get("again"):  # those were only learned beside what it sent
            yield from ((row.seq, row.id, id_) for id_ in row.input.get("sources", ()))
