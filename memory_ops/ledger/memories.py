"""Queries on memories and their history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, RowMapping, Text, bindparam, func, select

from memory_ops.ledger import index_state, subjects
from memory_ops.ledger.database import upsert
from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.statements import bound_in, in_any_case
from memory_ops.ledger.tables import memories, memory_versions, profile_pending
from memory_ops.ledger.write_behind import write
from memory_ops.models.base import Page
from memory_ops.models.checks import rule_for
from memory_ops.models.errors import NotFound
from memory_ops.models.ids import now
from memory_ops.models.memories import (
    Cause,
    Memory,
    MemoryKind,
    MemoryOutcomes,
    MemoryStatus,
    MemoryVersion,
)
from memory_ops.models.quotes import Private
from memory_ops.models.review import Proposed, ReviewState
from memory_ops.models.vectors import MemoryKey, Vector, packed, unpacked
from memory_ops.text.search_terms import search_terms

PRIVATE = TypeAdapter(Private)
REVIEW = TypeAdapter(ReviewState)
_VERSIONED = set(MemoryVersion.model_fields) & set(Memory.model_fields) - {"version"}
_WITH_OUTCOMES = select(
    memories,
    *memory_outcomes.c["served", "scored", "score_sum", "trials", "stopped"],
    memory_outcomes.c.trial.is_not(None).label("on_trial"),
).outerjoin_from(
    memories,
    memory_outcomes,
    (memory_outcomes.c.workspace == memories.c.workspace)
    & (memory_outcomes.c.memory_id == memories.c.id),
)
BY_IDS = _WITH_OUTCOMES.where(
    memories.c.workspace == bindparam("workspace"),
    memories.c.id.in_(bindparam("ids", expanding=True)),
)
_RULES = _WITH_OUTCOMES.where(
    memories.c.workspace == bindparam("workspace"),
    memories.c.rule_for.in_(bindparam("tools", expanding=True)),
)
# As a negation, or SQLite may walk the index of statuses through the whole workspace.
_ACTIVE_RULES = _RULES.where(memories.c.status.not_in(["retired", "pending"]))
_VERSIONS = select(*memories.c["id", "version"]).where(
    memories.c.workspace == bindparam("workspace"), memories.c.id.in_(bindparam("ids"))
)
_COMPOSED = (
    select(*memories.c["seq", "id", "status", "cues", "metadata"])
    .filter_by(workspace=bindparam("workspace"), kind="task", author="extractive")
    .where(memories.c.metadata["type"].as_string() == bindparam("type"))
    .order_by(memories.c.updated_at.desc())
    .limit(bindparam("most"))
)
_INSERT, _INSERT_VERSION = memories.insert(), memory_versions.insert()
_UPDATE = memories.update().where(
    memories.c.workspace == bindparam("memory_of"), memories.c.id == bindparam("memory")
)
_UPDATE_UNCHANGED = _UPDATE.where(memories.c.version == bindparam("read"))


@dataclass(frozen=True)
class Embedded:
    model: str
    vector: Vector | None
    """None when the model can't read the text."""


@dataclass(frozen=True)
class Stored:
    """A memory, with what the engine keeps beside it."""

    memory: Memory
    cues: list[str]
    edits: dict[str, Any]
    embedded: Embedded | None
    private: Private | None = None
    review: ReviewState | None = None

    @property
    def proposed(self) -> Proposed | None:
        return self.review.proposed if self.review else None

    @property
    def whole(self) -> Private | Memory:
        """What has its whole wording, by which it is searched and compared."""
        return self.private or self.memory

    def vector(self, model: str) -> Vector | None:
        return self.embedded.vector if self.embedded and self.embedded.model == model else None


@dataclass(frozen=True)
class Change:
    cause: Cause
    job_id: str | None = None
    reason: str | None = None


def save(db: Connection, stored: Stored, wording_key: str, change: Change) -> None:
    """Write a new version, its history and its mark for the index."""
    memory = stored.memory
    values = {
        **memory.model_dump(exclude={"outcomes", "rewritten"}),
        "cues": stored.cues,
        "edits": stored.edits,
        "private": stored.private and PRIVATE.dump_python(stored.private, mode="json"),
        "review": stored.review and REVIEW.dump_python(stored.review, mode="json"),
        "wording_key": wording_key,
        "rule_for": rule_for(memory.kind, memory.metadata),
        **vector_columns(stored.embedded),
    }
    if memory.version == 1:
        write(db, _INSERT, [values])
    else:
        write(db, _UPDATE, [values], memory_of=memory.workspace, memory=memory.id)
    version = {
        **vars(change),
        "workspace": memory.workspace,
        "memory_id": memory.id,
        "version": memory.version,
        "time": memory.updated_at,
        "state": memory.model_dump(mode="json", include=_VERSIONED),
        "edits": stored.edits,
    }
    write(db, _INSERT_VERSION, [version])
    subjects.save(db, memory.workspace, [values])
    index_state.mark(db, memory.workspace, {memory.id: memory.version})


def save_vectors(db: Connection, embedded: Sequence[Stored]) -> None:
    """A memory that has changed since it was read keeps what it has."""
    rows = [
        {
            "memory_of": its.memory.workspace,
            "memory": its.memory.id,
            "read": its.memory.version,
            **vector_columns(its.embedded),
        }
        for its in embedded
    ]
    db.execute(_UPDATE_UNCHANGED, rows)


def load(db: Connection, workspace: str, ids: Sequence[str]) -> list[Stored]:
    """Those that exist, in no particular order."""
    return [_stored(row._mapping) for row in bound_in(db, BY_IDS, "ids", ids, workspace=workspace)]


def load_in_order(db: Connection, workspace: str, ids: Sequence[str]) -> list[Stored]:
    """Those that exist, in the order of `ids`."""
    found = {stored.memory.id: stored for stored in load(db, workspace, ids)}
    return [found[id_] for id_ in ids if id_ in found]


def get(db: Connection, workspace: str, memory_id: str) -> Stored:
    found = load(db, workspace, [memory_id])
    if not found:
        raise NotFound("there is no such memory in this workspace")
    return found[0]


def rules_for(
    db: Connection, workspace: str, tools: Sequence[str], *, active: bool
) -> list[Stored]:
    """The active ones, or else all."""
    query = _ACTIVE_RULES if active else _RULES
    rows = bound_in(db, query, "tools", tools, workspace=workspace)
    kept = (row for row in rows if not (active and row.expires_at and row.expires_at <= now()))
    return [_stored(row._mapping) for row in kept]


def expired(db: Connection, limit: int) -> list[MemoryKey]:
    """Those that are not yet retired for it, in any workspace."""
    due = memories.c.expires_at <= now(), memories.c.status != "retired"
    query = select(*memories.c["workspace", "id"]).where(*due).limit(limit)
    return [MemoryKey(*row) for row in db.execute(query)]


def versions(db: Connection, workspace: str, ids: Sequence[str]) -> dict[str, int]:
    rows = bound_in(db, _VERSIONS, "ids", ids, workspace=workspace)
    return {row.id: row.version for row in rows}


def not_active(
    db: Connection, workspace: str, kind: MemoryKind, user: str | None, limit: int
) -> list[str]:
    """The latest to change, among those that `user` may see."""
    query = select(memories.c.id).filter_by(workspace=workspace, kind=kind)
    query = query.where(
        memories.c.status != "active", memories.c.user.is_(None) | (memories.c.user == user)
    )
    return list(db.scalars(query.order_by(memories.c.updated_at.desc()).limit(limit)))


def with_wording(db: Connection, workspace: str, wording_key: str, limit: int) -> list[str]:
    same = (memories.c.workspace == workspace) & (memories.c.wording_key == wording_key)
    return list(db.scalars(select(memories.c.id).where(same).limit(limit)))


def shared_ids(db: Connection, workspace: str) -> list[str]:
    """Of the lessons and guides that were learned, whatever their status."""
    learned = (memories.c.kind != "personal") & (memories.c.author != "direct")
    return list(db.scalars(select(memories.c.id).where(memories.c.workspace == workspace, learned)))


def composed_of_type(db: Connection, workspace: str, type_: str, limit: int) -> Sequence[Row[Any]]:
    """The `id`, `status`, `cues` and `metadata` of the latest to change, oldest first."""
    rows = db.execute(_COMPOSED, {"workspace": workspace, "type": type_, "most": limit}).all()
    return sorted(rows, key=lambda row: row.seq)


def last_seq(db: Connection, workspace: str) -> int:
    return db.scalar(select(func.max(memories.c.seq)).where(*_active(workspace))) or 0


def created_after(db: Connection, workspace: str, seq: int, limit: int) -> list[str]:
    newer = select(memories.c.id).where(*_active(workspace), memories.c.seq > seq)
    return list(db.scalars(newer.order_by(memories.c.seq.desc()).limit(limit)))


def scan_store(db: Connection, after_seq: int, limit: int) -> tuple[list[Stored], int]:
    """The next memories of every workspace, and the position to go on from."""
    query = _WITH_OUTCOMES.where(memories.c.seq > after_seq)
    rows = db.execute(query.order_by(memories.c.seq).limit(limit)).mappings().all()
    return [_stored(row) for row in rows], rows[-1]["seq"] if rows else after_seq


def list_page(
    db: Connection,
    workspace: str,
    paging: Paging,
    *,
    kind: MemoryKind | None,
    status: MemoryStatus | None,
    user: str | None,
    search: str = "",
    type_: str | None = None,
) -> Page[Memory]:
    filters = {"workspace": workspace, "kind": kind, "status": status, "user": user}
    query = _WITH_OUTCOMES.where(*(memories.c[k] == v for k, v in filters.items() if v is not None))
    if type_ is not None:
        query = query.where(memories.c.metadata["type"].as_string() == type_)
    text = func.replace(memories.c.when_to_use + " " + memories.c.content, "\n", " ", type_=Text)
    query = query.where(*(in_any_case(text, word) for word in search_terms(search)))
    return page(db, query, memories.c.seq, paging, memory_from)


def history(db: Connection, workspace: str, memory_id: str, paging: Paging) -> Page[MemoryVersion]:
    get(db, workspace, memory_id)
    return page(
        db,
        select(memory_versions).filter_by(workspace=workspace, memory_id=memory_id),
        memory_versions.c.seq,
        paging,
        lambda row: MemoryVersion.model_validate({**row, **row["state"]}),
        newest_first=False,
    )


def _active(workspace: str) -> list[Any]:
    return [memories.c.workspace == workspace, memories.c.status == "active"]


def vector_columns(embedded: Embedded | None) -> dict[str, Any]:
    vector = embedded.vector if embedded else None
    return {
        "embedded_with": embedded.model if embedded else None,
        "vector": None if vector is None else packed(vector),
    }


def _stored(row: RowMapping) -> Stored:
    embedded = embedded_from(row["embedded_with"], row["vector"])
    private = row["private"] and PRIVATE.validate_python(row["private"])
    review = row["review"] and REVIEW.validate_python(row["review"])
    return Stored(memory_from(row), row["cues"], row["edits"], embedded, private, review)


def embedded_from(model: str | None, vector: bytes | None) -> Embedded | None:
    if model is None:
        return None
    return Embedded(model, None if vector is None else unpacked(vector))


def memory_from(row: Mapping[Any, Any]) -> Memory:
    fields = dict(row.items())
    fields["rewritten"] = [name for name in ("when_to_use", "content") if name in row["edits"]]
    if (scored := fields.get("scored")) is None:
        fields["outcomes"] = {}
    else:
        # Corrections subtract, which leaves rounding errors.
        score_sum = abs(round(row["score_sum"], 6))
        fields["outcomes"] = MemoryOutcomes(
            # A use that was recorded by hand may or may not follow a retrieval.
            served=max(row["served"], scored),
            scored=scored,
            stopped=row["stopped"],
            score_sum=score_sum,
            mean=round(score_sum / scored, 4) if scored else None,
            trial=row["trials"] if row["on_trial"] and row["status"] == "active" else None,
        )
    return Memory.model_validate(fields)


def of_user(db: Connection, workspace: str, user: str) -> list[str]:
    """Of every status."""
    theirs = (memories.c.workspace == workspace, memories.c.user == user)
    return list(db.scalars(select(memories.c.id).where(*theirs)))


def mark_for_profile(db: Connection, workspace: str, user: str, memory_id: str) -> None:
    key = {"workspace": workspace, "user": user, "memory_id": memory_id}
    values = {"since": now(), "job_id": None}
    db.execute(
        upsert(db, profile_pending).on_conflict_do_update(index_elements=list(key), set_=values),
        {**key, **values},
    )
