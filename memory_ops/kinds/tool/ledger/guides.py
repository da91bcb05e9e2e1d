"""Queries on guides, the judge's verdicts and the LLM's edits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from memory_ops.kinds.tool.ledger.guide_tables import guide_edits, guide_verdicts, guides
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.ledger import export_rows
from memory_ops.ledger.database import batches, upsert
from memory_ops.ledger.tables import contributions, memory_versions
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import now

_DRAFT = TypeAdapter(Draft)


@dataclass(frozen=True)
class Verdict:
    call_seq: int
    model: str
    useless: bool
    reason: str


@dataclass(frozen=True)
class Edit:
    bullet_id: str
    text: str | None
    """None removes the bullet."""
    call_seqs: list[int]
    model: str


def load(db: Connection, workspace: str, tool: str) -> dict[str, Any] | None:
    row = db.execute(select(guides.c.state).where(_of(guides, workspace, tool))).first()
    return row.state if row else None


def save(db: Connection, workspace: str, tool: str, job_id: str, state: dict[str, Any]) -> None:
    values = {"job_id": job_id, "state": state}
    db.execute(
        upsert(db, guides)
        .values(workspace=workspace, tool=tool, **values)
        .on_conflict_do_update(index_elements=["workspace", "tool"], set_=values)
    )


def written_by(db: Connection, workspace: str, tool: str) -> str:
    return str(db.scalar(select(guides.c.job_id).where(_of(guides, workspace, tool))))


def delete(db: Connection, workspace: str, tool: str) -> None:
    """All that is kept beside the guide's memory."""
    for table in (guides, guide_verdicts, guide_edits):
        db.execute(table.delete().where(_of(table, workspace, tool)))


def put_contribution(
    db: Connection, workspace: str, memory_id: str, job_id: str, draft: Draft | None
) -> None:
    """A guide's memory rests on one contribution, its latest edition. None takes that away.

    It is changed in place, so that it stays the earliest and gives the memory its words.
    """
    own = (
        (contributions.c.workspace == workspace)
        & (contributions.c.memory_id == memory_id)
        & (contributions.c.origin_id == memory_id)
    )
    if draft is None:
        db.execute(contributions.delete().where(own))
        return
    values = {
        "job_id": job_id,
        "withdrawn_by": None,
        "created_at": now(),
        "draft": _DRAFT.dump_python(draft, mode="json"),
    }
    if not db.execute(contributions.update().where(own).values(values)).rowcount:
        keys = dict.fromkeys(("memory_id", "origin_id", "repeat_key"), memory_id)
        db.execute(contributions.insert(), {"workspace": workspace, **keys, **values})


def add_verdicts(
    db: Connection, workspace: str, tool: str, job_id: str, new: Sequence[Verdict]
) -> None:
    common = {"workspace": workspace, "tool": tool, "job_id": job_id}
    if new:
        db.execute(
            upsert(db, guide_verdicts).on_conflict_do_nothing(),
            [{**vars(verdict), **common} for verdict in new],
        )


def verdicts(db: Connection, workspace: str, tool: str, seqs: Sequence[int]) -> dict[int, Verdict]:
    query = select(*guide_verdicts.c[tuple(Verdict.__dataclass_fields__)]).where(
        _of(guide_verdicts, workspace, tool)
    )
    return {
        row.call_seq: Verdict(*row)
        for batch in batches(seqs)
        for row in db.execute(query.where(guide_verdicts.c.call_seq.in_(batch)))
    }


def all_verdicts(db: Connection, workspace: str) -> Iterator[export_rows.Row]:
    query = (
        select(
            tool_calls.c.id.label("call_id"),
            *guide_verdicts.c["tool", "model", "useless", "reason"],
        )
        .join_from(guide_verdicts, tool_calls, tool_calls.c.seq == guide_verdicts.c.call_seq)
        .where(guide_verdicts.c.workspace == workspace)
        .order_by(*guide_verdicts.primary_key)
    )
    return export_rows.stream(db, query)


def judged_calls(db: Connection, workspace: str, tool: str, limit: int) -> list[StoredCall]:
    """The latest that the LLM has read."""
    judged = select(guide_verdicts.c.call_seq).where(_of(guide_verdicts, workspace, tool))
    query = select(*tool_calls.c[tuple(StoredCall.__dataclass_fields__)])
    query = query.where(tool_calls.c.seq.in_(judged)).order_by(tool_calls.c.seq.desc())
    return [StoredCall(**row) for row in db.execute(query.limit(limit)).mappings()]


def add_edits(db: Connection, workspace: str, tool: str, job_id: str, new: Sequence[Edit]) -> None:
    common = {"workspace": workspace, "tool": tool, "job_id": job_id, "created_at": now()}
    if new:
        db.execute(guide_edits.insert(), [{**vars(edit), **common} for edit in new])


def advice(db: Connection, workspace: str, tool: str) -> list[Edit]:
    """Each standing bullet's latest edit, oldest first."""
    latest = (
        select(func.max(guide_edits.c.seq))
        .where(_of(guide_edits, workspace, tool), guide_edits.c.withdrawn_by.is_(None))
        .group_by(guide_edits.c.bullet_id)
    )
    rows = db.execute(
        select(*guide_edits.c[tuple(Edit.__dataclass_fields__)])
        .where(guide_edits.c.seq.in_(latest), guide_edits.c.text.is_not(None))
        .order_by(guide_edits.c.seq)
    )
    return [Edit(*row) for row in rows]


def call_ids(db: Connection, workspace: str, seqs: Sequence[int]) -> dict[int, str]:
    """Of those calls that are still there."""
    query = select(*tool_calls.c["seq", "id"]).where(tool_calls.c.workspace == workspace)
    return {
        row.seq: row.id
        for batch in batches(seqs)
        for row in db.execute(query.where(tool_calls.c.seq.in_(batch)))
    }


def revert(db: Connection, workspace: str, job_id: str, by_job: str) -> set[str]:
    """Take back a job's edits and verdicts, and return the tools whose guides it worked on."""

    def its(table: Table) -> ColumnElement[bool]:
        return (table.c.workspace == workspace) & (table.c.job_id == job_id)

    edits = guide_edits.update().where(its(guide_edits)).values(withdrawn_by=by_job)
    verdicts = guide_verdicts.delete().where(its(guide_verdicts))
    return {
        *db.scalars(edits.returning(guide_edits.c.tool)),
        *db.scalars(verdicts.returning(guide_verdicts.c.tool)),
        *db.scalars(select(guides.c.tool).where(its(guides))),
    }


def drop_unfounded(db: Connection, workspace: str, tool: str) -> bool:
    """Delete the verdicts on calls that are gone, and the edits that cite any; say if an edit went.

    The other calls that such an edit cites lose their verdicts too, so that they are read again.
    """
    its_verdicts = guide_verdicts.delete().where(_of(guide_verdicts, workspace, tool))
    db.execute(its_verdicts.where(~exists().where(tool_calls.c.seq == guide_verdicts.c.call_seq)))

    query = select(*guide_edits.c["seq", "call_seqs"]).where(_of(guide_edits, workspace, tool))
    edits = db.execute(query).all()
    present = call_ids(db, workspace, [seq for edit in edits for seq in edit.call_seqs])
    unfounded = [edit for edit in edits if not present.keys() >= set(edit.call_seqs)]
    for edit in unfounded:
        db.execute(guide_edits.delete().where(guide_edits.c.seq == edit.seq))
        db.execute(its_verdicts.where(guide_verdicts.c.call_seq.in_(edit.call_seqs)))
    return bool(unfounded)


def erase_history(db: Connection, workspace: str, memory_id: str, before_version: int) -> None:
    versions = memory_versions.c
    db.execute(
        memory_versions.delete().where(
            versions.workspace == workspace,
            versions.memory_id == memory_id,
            versions.version < before_version,
        )
    )


def _of(table: Table, workspace: str, tool: str) -> ColumnElement[bool]:
    return (table.c.workspace == workspace) & (table.c.tool == tool)


def guide_written_by(db: Connection, workspace: str, job_id: str) -> str | None:
    """The tool whose guide this job was the last to write."""
    query = select(guides.c.tool).filter_by(workspace=workspace, job_id=job_id)
    tool: str | None = db.scalar(query)
    return tool


def has_advised(db: Connection, workspace: str, job_id: str) -> bool:
    """Whether any guide holds an edit or a verdict that this job's LLM made."""
    return any(
        db.scalar(select(select(table).filter_by(workspace=workspace, job_id=job_id).exists()))
        for table in (guide_edits, guide_verdicts)
    )


def guided_tools(db: Connection, workspace: str) -> list[str]:
    return list(db.scalars(select(guides.c.tool).filter_by(workspace=workspace)))


def delete_llm_advice(db: Connection, workspace: str, tool: str) -> None:
    for table in (guide_edits, guide_verdicts):
        db.execute(table.delete().filter_by(workspace=workspace, tool=tool))
