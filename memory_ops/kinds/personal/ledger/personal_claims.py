"""Queries on claims: what the contributions from conversations assert."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, cast, func, select

from memory_ops.kinds.personal.ledger.personal_messages import Step
from memory_ops.kinds.personal.ledger.personal_tables import personal_claims as claims
from memory_ops.kinds.personal.ledger.personal_tables import personal_messages as messages
from memory_ops.ledger.database import batches
from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.tables import contributions, memories


@dataclass(frozen=True)
class Claim:
    """That a slot held a value at a time. A statement is the only value of a slot of its own."""

    time: datetime
    slot: str
    value: str
    single: bool = False
    rivals: list[str] = field(default_factory=list)
    compatible: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class StoredClaim:
    claim: Claim
    contribution: int
    message: int
    step: Step
    memory_id: str
    live: bool


_LIVE = contributions.c.withdrawn_by.is_(None)
_STORED = select(
    *claims.c["contribution", "message", "step"],
    contributions.c.memory_id,
    _LIVE,
    *(claims.c[name] for name in Claim.__dataclass_fields__),
).join_from(claims, contributions)

_FACT_CLAIM, _FACT = claims.alias(), contributions.alias()
_DRAWN = DirectQuery(
    select(contributions.c.memory_id, memories.c.id, memories.c.status)
    .join_from(contributions, claims)
    .join(
        _FACT_CLAIM, (_FACT_CLAIM.c.message == claims.c.message) & (_FACT_CLAIM.c.step == "facts")
    )
    .join(_FACT, (_FACT.c.seq == _FACT_CLAIM.c.contribution) & _FACT.c.withdrawn_by.is_(None))
    .join(
        memories, (memories.c.workspace == _FACT.c.workspace) & (memories.c.id == _FACT.c.memory_id)
    )
    .where(contributions.c.workspace == bindparam("workspace"), _LIVE)
    .where(contributions.c.memory_id.in_(bindparam("ids", expanding=True)))
)


def insert(
    db: Connection,
    workspace: str,
    user: str,
    claim: Claim,
    *,
    contribution: int,
    message: int,
    step: Step,
) -> None:
    place = {"workspace": workspace, "user": user, "message": message, "step": step}
    db.execute(claims.insert(), {**vars(claim), **place, "contribution": contribution})


def withdraw(db: Connection, job_id: str, messages: Sequence[int], step: Step) -> set[str]:
    """Take back what one step learned from these messages; return the memories hit."""
    hit: set[str] = set()
    for batch in batches(messages):
        theirs = select(claims.c.contribution).where(
            claims.c.message.in_(batch), claims.c.step == step
        )
        update = contributions.update().where(contributions.c.seq.in_(theirs), _LIVE)
        hit.update(
            db.scalars(update.values(withdrawn_by=job_id).returning(contributions.c.memory_id))
        )
    return hit


def move(db: Connection, seqs: Sequence[int], memory_id: str) -> None:
    """Count these contributions towards another memory."""
    for batch in batches(seqs):
        db.execute(
            contributions.update().where(contributions.c.seq.in_(batch)).values(memory_id=memory_id)
        )


def in_slots(db: Connection, workspace: str, slots: Collection[str]) -> list[StoredClaim]:
    """Withdrawn ones too, here and below."""
    return _among(db, claims.c.slot, slots, claims.c.workspace == workspace)


def of_memories(db: Connection, workspace: str, ids: Collection[str]) -> list[StoredClaim]:
    return _among(db, contributions.c.memory_id, ids, contributions.c.workspace == workspace)


def on_messages(db: Connection, messages: Collection[int]) -> list[StoredClaim]:
    return _among(db, claims.c.message, messages)


def behind_outdated(db: Connection, workspace: str, ids: Sequence[str]) -> dict[str, list[str]]:
    """Those of these statements that a superseded fact was drawn from, each with all its facts."""
    facts: defaultdict[str, list[str]] = defaultdict(list)
    outdated = set()
    for statement, fact, status in _DRAWN.rows_in(db, "ids", ids, workspace=workspace):
        facts[statement].append(fact)
        if status == "superseded":
            outdated.add(statement)
    return {statement: facts[statement] for statement in outdated}


def latest_facts(db: Connection, workspace: str, user: str, limit: int) -> list[StoredClaim]:
    """Live ones only."""
    latest = _STORED.where(*_facts_of(workspace, user), _LIVE)
    return _stored(db, latest.order_by(claims.c.contribution.desc()).limit(limit))


def last_fact(db: Connection, workspace: str, user: str) -> int:
    last = select(func.max(claims.c.contribution)).where(*_facts_of(workspace, user))
    return db.scalar(last) or 0


def facts_after(db: Connection, workspace: str, user: str, contribution: int) -> list[StoredClaim]:
    newer = claims.c.contribution > contribution
    return _stored(db, _STORED.where(*_facts_of(workspace, user), newer, _LIVE))


def with_rivals(db: Connection, workspace: str, user: str) -> list[StoredClaim]:
    """The facts that the LLM judged to exclude others, and those others."""
    facts = _STORED.where(*_facts_of(workspace, user))
    judged = _stored(db, facts.where(cast(claims.c.rivals, Text) != "[]"))
    values = {value for stored in judged for value in stored.claim.rivals}
    return judged + _among(db, claims.c.value, values, *_facts_of(workspace, user))


def said_between(
    db: Connection, workspace: str, user: str, after: int, before: int | None, limit: int
) -> list[str]:
    """The words of the latest active statements between two messages."""
    its = (memories.c.workspace == workspace) & (memories.c.id == contributions.c.memory_id)
    query = select(memories.c.content).select_from(claims.join(contributions).join(memories, its))
    query = query.where(claims.c.workspace == workspace, claims.c.user == user, _LIVE)
    query = query.where(claims.c.step == "statements", memories.c.status == "active")
    query = query.where(claims.c.message > after, *([claims.c.message < before] if before else []))
    return list(db.scalars(query.order_by(claims.c.contribution.desc()).limit(limit)))


def _facts_of(workspace: str, user: str) -> list[ColumnElement[bool]]:
    return [claims.c.workspace == workspace, claims.c.user == user, claims.c.step == "facts"]


def _among(
    db: Connection,
    column: ColumnElement[object],
    values: Collection[str] | Collection[int],
    *conditions: ColumnElement[bool],
) -> list[StoredClaim]:
    return [
        stored
        for batch in batches(list(values))
        for stored in _stored(db, _STORED.where(column.in_(batch), *conditions))
    ]


def _stored(db: Connection, query: Select[*tuple[Any, ...]]) -> list[StoredClaim]:
    found = [StoredClaim(Claim(*row[5:]), *row[:5]) for row in db.execute(query)]
    return sorted(found, key=lambda stored: stored.contribution)


def with_places(db: Connection, seqs: Collection[int]) -> dict[int, dict[str, Any]]:
    """By contribution, each with its message's place instead of its row."""
    own = (column for column in claims.c if column.name not in ("message", "workspace"))
    query = select(*messages.c["source_id", "position"], *own).join_from(claims, messages)
    rows = map(dict, db.execute(query.where(claims.c.contribution.in_(seqs))).mappings())
    return {row.pop("contribution"): row for row in rows}
