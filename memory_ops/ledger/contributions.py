"""Queries on contributions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Text,
    bindparam,
    cast,
    distinct,
    func,
    select,
)

from memory_ops.ledger.database import batches
from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.statements import where_in
from memory_ops.ledger.tables import contribution_sources, contributions, memories, sources
from memory_ops.ledger.write_behind import write
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import now

_DRAFT = TypeAdapter(Draft)
_LOOKED_BACK = 10
_LATEST_WITH_KEY = DirectQuery(
    select(contributions.c.memory_id)
    .filter_by(workspace=bindparam("workspace"), repeat_key=bindparam("key"))
    .order_by(contributions.c.seq.desc())
    .limit(1)
)
_LIVE = (
    contributions.c.workspace == bindparam("workspace"),
    contributions.c.memory_id == bindparam("memory_id"),
    contributions.c.withdrawn_by.is_(None),
)
_WITH_ORIGIN = select(
    sources.c.tags, func.coalesce(*sources.c["time", "created_at"], contributions.c.created_at)
).outerjoin_from(
    contributions,
    sources,
    (sources.c.workspace == contributions.c.workspace)
    & (sources.c.id == contributions.c.origin_id),
)
_ORIGINS = _WITH_ORIGIN.where(*_LIVE).order_by(contributions.c.seq.desc()).limit(bindparam("most"))
_SUPPORT = select(func.count(distinct(contributions.c.origin_id))).where(*_LIVE)


def _latest_live() -> Executable:
    seq, key = contributions.c.seq, contributions.c.repeat_key
    recent = select(seq, key).where(*_LIVE).order_by(seq.desc())
    among = recent.limit(bindparam("looked_back")).subquery()
    place = func.row_number().over(partition_by=among.c.repeat_key, order_by=among.c.seq.desc())
    placed = select(among.c.seq, place.label("place")).subquery()
    chosen = seq.in_(select(placed.c.seq).where(placed.c.place <= bindparam("most")))
    # As text, which pydantic reads faster than it would take Python's objects.
    draft = cast(contributions.c.draft, Text)
    return _WITH_ORIGIN.add_columns(seq, contributions.c.job_id, draft).where(chosen).order_by(seq)


_LATEST_LIVE = _latest_live()
_INSERT = contributions.insert().returning(contributions.c.seq)
_INSERT_LINKS = contribution_sources.insert()


class Origin(NamedTuple):
    """Of the source that a contribution counts as support from. A guide's has none."""

    tags: Sequence[str]
    time: datetime


class Contribution(NamedTuple):
    job_id: str
    draft: Draft


class Latest(NamedTuple):
    """A memory's latest live contributions and their origins, oldest first."""

    contributions: list[Contribution]
    origins: list[Origin]
    last_seq: int


class StoredContribution(NamedTuple):
    seq: int
    memory_id: str
    job_id: str
    origin_id: str
    withdrawn_by: str | None
    draft: Draft

    @property
    def cited(self) -> set[str]:
        return {evidence.source_id for evidence in self.draft.evidence}


def insert(
    db: Connection,
    workspace: str,
    memory_id: str,
    contribution: Contribution,
    repeat_key: str,
    learned_from: Collection[str],
) -> int:
    cited = list(dict.fromkeys(evidence.source_id for evidence in contribution.draft.evidence))
    seq = db.execute(
        _INSERT,
        {
            "workspace": workspace,
            "memory_id": memory_id,
            "job_id": contribution.job_id,
            "origin_id": next(id_ for id_ in cited if id_ in learned_from),
            "repeat_key": repeat_key,
            "created_at": now(),
            "draft": _DRAFT.dump_python(contribution.draft, mode="json"),
        },
    ).scalar_one()
    links = [
        {"contribution": seq, "source_id": id_, "learned_from": id_ in learned_from}
        for id_ in dict.fromkeys([*cited, *contribution.draft.context])
    ]
    write(db, _INSERT_LINKS, links)
    return int(seq)


def withdraw(
    db: Connection,
    job_id: str,
    *,
    learned_from: Sequence[str],
    citing: Sequence[str],
    keeping: Sequence[int] = (),
) -> list[str]:
    """Take back what was learned from some sources or cites others; return the memories hit."""
    link = contribution_sources.c
    linked = select(link.contribution).where(
        (link.source_id.in_(learned_from) & link.learned_from) | link.source_id.in_(citing)
    )
    withdrawn = db.scalars(
        contributions.update()
        .where(contributions.c.seq.in_(linked), contributions.c.withdrawn_by.is_(None))
        .where(contributions.c.seq.not_in(keeping))
        .values(withdrawn_by=job_id)
        .returning(contributions.c.memory_id)
    )
    return sorted(set(withdrawn))


def having(
    db: Connection, workspace: str, column: str, values: Collection[str]
) -> list[StoredContribution]:
    """Those with one of `values` in `column`, withdrawn or not."""
    ours = contributions.c.workspace == workspace
    return [
        stored
        for batch in batches(sorted(values))
        for stored in _stored(db, ours, contributions.c[column].in_(batch))
    ]


def drawing_on(db: Connection, source_ids: Collection[str]) -> list[StoredContribution]:
    """Those that cite these sources or hold their words, withdrawn or not."""
    link = contribution_sources.c
    found = {}
    for batch in batches(sorted(source_ids)):
        linked = select(link.contribution).where(link.source_id.in_(batch))
        found.update({its.seq: its for its in _stored(db, contributions.c.seq.in_(linked))})
    return list(found.values())


def heeded(db: Connection, source_ids: Sequence[str]) -> set[str]:
    """Those of these sources that stand behind a memory, unless it still waits for more."""
    link, ours = contribution_sources.c, contributions.c
    its_memory = (memories.c.workspace == ours.workspace) & (memories.c.id == ours.memory_id)
    rows = db.execute(
        select(link.source_id, memories.c.status, memories.c.edits)
        .join_from(contribution_sources, contributions, link.contribution == ours.seq)
        .join(memories, its_memory)
        .where(link.source_id.in_(source_ids), ours.withdrawn_by.is_(None))
    )
    return {
        row.source_id
        for row in rows
        if row.status in ("active", "pending") or "status" in row.edits
    }


def set_withdrawn_by(db: Connection, seqs: Sequence[int], job_id: str | None) -> None:
    where_in(db, contributions.update().values(withdrawn_by=job_id), contributions.c.seq, seqs)


def delete(db: Connection, seqs: Sequence[int]) -> None:
    where_in(db, contributions.delete(), contributions.c.seq, seqs)


def set_draft(db: Connection, seq: int, draft: Draft) -> None:
    stored = _DRAFT.dump_python(draft, mode="json")
    db.execute(contributions.update().filter_by(seq=seq).values(draft=stored))


def drop_cue(db: Connection, stored: StoredContribution) -> None:
    """A statement's cue is the words of the messages around it."""
    set_draft(db, stored.seq, replace(stored.draft, cue="", context=()))
    links = contribution_sources.delete().filter_by(contribution=stored.seq)
    db.execute(links.where(contribution_sources.c.source_id.not_in(stored.cited)))


def memories_with_key(db: Connection, workspace: str, repeat_key: str, limit: int) -> list[str]:
    """The latest to get this key. Withdrawn contributions count, so a memory keeps its id."""
    return list(
        db.scalars(
            select(contributions.c.memory_id)
            .where(contributions.c.workspace == workspace, contributions.c.repeat_key == repeat_key)
            .group_by(contributions.c.memory_id)
            .order_by(func.max(contributions.c.seq).desc())
            .limit(limit)
        )
    )


def first_live(db: Connection, workspace: str, memory_id: str, limit: int) -> list[Contribution]:
    rows = db.execute(
        select(contributions.c.job_id, contributions.c.draft)
        .where(*_LIVE)
        .order_by(contributions.c.seq)
        .limit(limit),
        {"workspace": workspace, "memory_id": memory_id},
    )
    return [Contribution(row.job_id, _DRAFT.validate_python(row.draft)) for row in rows]


def latest_live(db: Connection, workspace: str, memory_id: str, limit: int) -> list[Contribution]:
    return latest(db, workspace, memory_id, limit).contributions


def latest(db: Connection, workspace: str, memory_id: str, limit: int) -> Latest:
    """Up to `limit` for each repeat key."""
    limits = {"most": limit, "looked_back": _LOOKED_BACK * limit}
    rows = db.execute(
        _LATEST_LIVE, {"workspace": workspace, "memory_id": memory_id, **limits}
    ).all()
    return Latest(
        [Contribution(job_id, _DRAFT.validate_json(draft)) for *_, job_id, draft in rows],
        [Origin(tags or (), time) for tags, time, *_ in rows],
        rows[-1].seq if rows else 0,
    )


def live_origins(
    db: Connection, workspace: str, memory_id: str, among: Collection[str]
) -> set[str]:
    origin = contributions.c.origin_id
    query = select(origin).where(*_LIVE).params(workspace=workspace, memory_id=memory_id)
    return {row.origin_id for row in where_in(db, query, origin, sorted(among))}


def latest_origins(db: Connection, workspace: str, memory_id: str, limit: int) -> list[Origin]:
    rows = db.execute(_ORIGINS, {"workspace": workspace, "memory_id": memory_id, "most": limit})
    return [Origin(tags or (), time) for tags, time in rows]


def latest_with_key(db: Connection, workspace: str, repeat_key: str) -> str | None:
    """The memory that last got this key, in time that doesn't grow with its contributions."""
    rows = _LATEST_WITH_KEY.rows(db, workspace=workspace, key=repeat_key)
    return rows[0][0] if rows else None


def support(db: Connection, workspace: str, memory_id: str) -> int:
    return db.execute(_SUPPORT, {"workspace": workspace, "memory_id": memory_id}).scalar_one()


def _stored(db: Connection, *conditions: ColumnElement[bool]) -> list[StoredContribution]:
    rows = db.execute(select(*contributions.c[StoredContribution._fields]).where(*conditions))
    return [
        StoredContribution._make((*row[:-1], _DRAFT.validate_python(row.draft))) for row in rows
    ]
