"""Queries on sources."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    RowMapping,
    bindparam,
    exists,
    func,
    select,
)

from memory_ops.ledger.database import upsert
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.statements import bound_in, where_in
from memory_ops.ledger.tables import contribution_sources, contributions, parts, sources
from memory_ops.ledger.undo_tables import sealed_sources
from memory_ops.ledger.write_behind import write
from memory_ops.models.base import Page
from memory_ops.models.errors import NotFound
from memory_ops.models.histories import first_messages
from memory_ops.models.ids import new_id, now
from memory_ops.models.sources import Source, SourceKind


@dataclass(frozen=True)
class NewSource:
    kind: SourceKind
    identity: str
    digest: str
    """Of what it teaches from. The same identity with another digest is a changed source."""
    content: dict[str, Any]
    task_id: str | None = None
    run_id: str | None = None
    user: str | None = None
    score: float | None = None
    time: datetime | None = None
    sent_score: float | None = None
    reported: float | None = None
    reported_at: datetime | None = None
    run_name: str | None = None
    opening: str | None = None
    history: str | None = None
    length: int | None = None
    due_at: datetime | None = None
    tags: tuple[str, ...] = ()
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class SourceState:
    """Where a source stands, without its content."""

    seq: int
    id: str
    kind: SourceKind
    identity: str
    digest: str
    task_id: str | None
    user: str | None
    tags: tuple[str, ...]
    score: float | None
    sent_score: float | None
    reported: float | None
    reported_at: datetime | None
    judged_score: float | None
    run_name: str | None
    opening: str | None
    history: str | None
    length: int | None
    grew_into: str | None
    due_at: datetime | None
    replaced_by: str | None
    time: datetime | None
    created_at: datetime
    learned_at: datetime | None
    part_id: str | None
    part_status: str | None
    job_id: str
    sealed: bool
    """It is never learned again: it has expired, or taught a memory that was erased."""

    @property
    def known_score(self) -> float | None:
        return self.judged_score if self.score is None else self.score

    @property
    def being_learned(self) -> bool:
        return self.part_status in UNFINISHED

    @property
    def learned(self) -> bool:
        """Its memories can be retrieved. A part that is no longer kept had succeeded."""
        return self.learned_at is not None and self.part_status in ("succeeded", None)


_SEALED = exists().where(
    sealed_sources.c.workspace == sources.c.workspace, sealed_sources.c.source_id == sources.c.id
)
_STATE = select(
    *(sources.c[name] for name in SourceState.__dataclass_fields__ if name in sources.c),
    parts.c.status.label("part_status"),
    _SEALED.label("sealed"),
).outerjoin_from(sources, parts, parts.c.id == sources.c.part_id)
_OF_WORKSPACE = sources.c.workspace == bindparam("of")
_NAMED = (_OF_WORKSPACE, sources.c.id.in_(bindparam("among")))
_STATES_BY_ID = _STATE.where(*_NAMED)
_STATES_BY_IDENTITY = _STATE.where(_OF_WORKSPACE, sources.c.identity.in_(bindparam("among")))
_CURRENT_BY_IDENTITY = _STATES_BY_IDENTITY.where(sources.c.replaced_by.is_(None))
_CONTENTS = select(*sources.c["id", "content", "identity", "length", "grew_into"]).where(*_NAMED)
_WITH_CONTENTS = _STATES_BY_ID.add_columns(sources.c.content)
_INSERT = sources.insert()
_UPDATE = sources.update().where(*_NAMED)
_WITHOUT_CONTENT = [column for column in sources.c if column.name != "content"]


def insert(
    db: Connection,
    workspace: str,
    job_id: str,
    new: Sequence[NewSource],
    part_ids: Mapping[str, str],
) -> None:
    common = {"workspace": workspace, "job_id": job_id, "created_at": now()}
    write(db, _INSERT, [{**vars(its), **common, "part_id": part_ids.get(its.id)} for its in new])


def mark_replaced(db: Connection, workspace: str, successors: Mapping[str, str]) -> None:
    if successors:
        db.execute(
            sources.update()
            .where(sources.c.workspace == workspace, sources.c.id == bindparam("old"))
            .values(replaced_by=bindparam("new"), due_at=None),
            [{"old": old, "new": new} for old, new in successors.items()],
        )


def assign(db: Connection, workspace: str, ids: Sequence[str], part_id: str) -> None:
    _update(db, workspace, ids, part_id=part_id)


def mark_learned(
    db: Connection, workspace: str, ids: Sequence[str], judged_scores: Mapping[str, float]
) -> None:
    _update(db, workspace, ids, learned_at=now(), due_at=None)
    for source_id, score in judged_scores.items():
        _update(db, workspace, [source_id], judged_score=score)


def seal(db: Connection, workspace: str, ids: Sequence[str], *, expired: bool = False) -> None:
    if ids:
        db.execute(
            upsert(db, sealed_sources).on_conflict_do_update(
                index_elements=sealed_sources.primary_key,
                set_={"expired": sealed_sources.c.expired | expired},
            ),
            [{"workspace": workspace, "source_id": id_, "expired": expired} for id_ in ids],
        )


def set_content(db: Connection, workspace: str, source_id: str, content: dict[str, Any]) -> None:
    _update(db, workspace, [source_id], content=content)


def states(db: Connection, workspace: str, ids: Sequence[str]) -> list[SourceState]:
    return _states_among(db, _STATES_BY_ID, workspace, ids)


def with_contents(
    db: Connection, workspace: str, ids: Sequence[str]
) -> tuple[list[SourceState], dict[str, dict[str, Any]]]:
    """Their states, and the contents of those that aren't replaced."""
    rows = [row._mapping for row in bound_in(db, _WITH_CONTENTS, "among", ids, of=workspace)]
    current = {row["id"]: _whole(db, workspace, row) for row in rows if not row["replaced_by"]}
    return _in_order(rows), current


def attempts_after(
    db: Connection, workspace: str, task_ids: Sequence[str], seq: int
) -> list[SourceState]:
    later = (*_current(workspace), sources.c.seq > seq)
    rows = where_in(db, _STATE.where(*later), sources.c.task_id, task_ids)
    return _in_order(row._mapping for row in rows)


def with_identities(db: Connection, workspace: str, identities: Sequence[str]) -> list[SourceState]:
    """Every form of these sources, replaced or current."""
    return _states_among(db, _STATES_BY_IDENTITY, workspace, identities)


def current_forms(db: Connection, workspace: str, identities: Sequence[str]) -> list[SourceState]:
    return _states_among(db, _CURRENT_BY_IDENTITY, workspace, identities)


def learned_with(db: Connection, workspace: str, run: SourceState) -> list[SourceState]:
    """The attempts of the run's part that can be learned again, itself included."""
    if run.task_id is None or run.part_id is None:
        return _states(db, *_current(workspace), sources.c.id == run.id)
    together = (sources.c.task_id == run.task_id, sources.c.part_id == run.part_id)
    return _states(db, *_current(workspace), *together)


def current(db: Connection, workspace: str, kind: SourceKind) -> list[SourceState]:
    """Those that can be learned again."""
    return _states(db, *_current(workspace), sources.c.kind == kind)


def best_and_worst_before(
    db: Connection, workspace: str, task_id: str, seq: int
) -> list[SourceState]:
    score = func.coalesce(sources.c.score, sources.c.judged_score)
    scored = _STATE.where(*_earlier(workspace, task_id, seq), score.is_not(None))
    found = (
        db.execute(scored.order_by(order, sources.c.seq.desc()).limit(1)).mappings().first()
        for order in (score.desc(), score.asc())
    )
    return list(dict.fromkeys(_state(row) for row in found if row))


def verdict_pending_before(db: Connection, workspace: str, task_id: str, seq: int) -> bool:
    """Whether an earlier attempt at the task has no score, and is about to be judged."""
    unjudged = _STATE.where(
        *_earlier(workspace, task_id, seq),
        sources.c.score.is_(None),
        sources.c.learned_at.is_(None),
        parts.c.status.in_(UNFINISHED),
    )
    return db.execute(unjudged.limit(1)).first() is not None


def contents(db: Connection, workspace: str, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    return {
        row.id: _whole(db, workspace, row._mapping)
        for row in bound_in(db, _CONTENTS, "among", ids, of=workspace)
    }


def get(db: Connection, workspace: str, source_id: str) -> Source:
    row = (
        db.execute(select(sources).filter_by(workspace=workspace, id=source_id)).mappings().first()
    )
    if row is None:
        raise NotFound("there is no such source in this workspace")
    return Source.model_validate({**row, "content": _whole(db, workspace, row)})


def list_page(
    db: Connection, workspace: str, memory_id: str | None, paging: Paging
) -> Page[Source]:
    query = select(*_WITHOUT_CONTENT).where(sources.c.workspace == workspace)
    if memory_id is None:
        query = query.where(sources.c.grew_into.is_(None))
    else:
        behind_it = (
            select(contribution_sources.c.source_id)
            .join(contributions)
            .where(
                contributions.c.workspace == workspace,
                contributions.c.memory_id == memory_id,
                contributions.c.withdrawn_by.is_(None),
            )
        )
        query = query.where(sources.c.id.in_(behind_it))
    return page(db, query, sources.c.seq, paging, Source.model_validate)


def _whole(db: Connection, workspace: str, row: RowMapping) -> dict[str, Any]:
    """A form that grew finds its tools in a later one, and its messages at the start of that."""
    content: dict[str, Any] = row["content"]
    if row["grew_into"] is None or content["messages"]:
        return content
    forms = select(*sources.c["id", "grew_into"]).filter_by(
        workspace=workspace, identity=row["identity"]
    )
    longer = {form.id: form.grew_into for form in db.execute(forms)}
    holder = row["id"]
    while further := longer.pop(holder, None):
        holder = further
    held = db.scalar(select(sources.c.content).filter_by(workspace=workspace, id=holder)) or {}
    messages = first_messages(held.get("messages", []), row["length"])
    return {
        **({"tools": held["tools"]} if "tools" in held else {}),
        **content,
        "messages": messages,
    }


def _update(db: Connection, workspace: str, ids: Sequence[str], **values: object) -> None:
    write(db, _UPDATE, [values], of=workspace, among=ids)


def _current(workspace: str) -> list[ColumnElement[bool]]:
    """Not replaced, not sealed, and not cancelled before it was learned."""
    return [
        sources.c.workspace == workspace,
        sources.c.replaced_by.is_(None),
        ~_SEALED,
        sources.c.learned_at.is_not(None) | parts.c.status.is_distinct_from("cancelled"),
    ]


def _earlier(workspace: str, task_id: str, seq: int) -> list[ColumnElement[bool]]:
    return [*_current(workspace), sources.c.task_id == task_id, sources.c.seq < seq]


def _states(db: Connection, *conditions: ColumnElement[bool]) -> list[SourceState]:
    return _in_order(db.execute(_STATE.where(*conditions)).mappings())


def _states_among(
    db: Connection, query: Executable, workspace: str, values: Sequence[str]
) -> list[SourceState]:
    return _in_order(row._mapping for row in bound_in(db, query, "among", values, of=workspace))


def _in_order(rows: Iterable[RowMapping]) -> list[SourceState]:
    # Sorted here: asked to sort, SQLite prefers scanning the workspace to looking up the ids.
    return sorted(map(_state, rows), key=lambda state: state.seq)


def _state(row: RowMapping) -> SourceState:
    values = {**row, "tags": tuple(row["tags"])}
    values.pop("content", None)
    return SourceState(**values)


def has_user(db: Connection, workspace: str, user: str) -> bool:
    theirs = exists().where(sources.c.workspace == workspace, sources.c.user == user)
    return bool(db.scalar(select(theirs)))
