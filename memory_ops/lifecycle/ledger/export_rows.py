"""Reading all of a workspace as it stood at one moment, a few rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Select, Table, case, select

from memory_ops.kinds.personal.ledger.personal_tables import personal_claims, personal_messages
from memory_ops.kinds.tool.ledger.guide_tables import guide_verdicts
from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls, tool_tallies
from memory_ops.ledger.database import Ledger
from memory_ops.ledger.memories import load
from memory_ops.ledger.tables import contribution_sources, contributions, memories
from memory_ops.models.memories import Memory

Row = dict[str, Any]

_ROWS_AT_ONCE = 50


@contextmanager
def snapshot(ledger: Ledger) -> Iterator[Connection]:
    """It sees no later write, and holds none up."""
    with ledger.read() as db:
        is_sqlite = db.dialect.name == "sqlite"
        if not is_sqlite:
            db.execution_options(isolation_level="REPEATABLE READ")
        with db.begin():
            if is_sqlite:
                db.exec_driver_sql("BEGIN")
            yield db


def rows(db: Connection, table: Table, workspace: str, names: Iterable[str]) -> Iterator[Row]:
    """Those of `names` that are columns, in the order of arrival."""
    query = select(*(table.c[name] for name in names if name in table.c))
    query = query.where(table.c.workspace == workspace).order_by(*table.primary_key)
    return (row for batch in _batches(db, query) for row in batch)


def contributions_whole(db: Connection, workspace: str, names: Iterable[str]) -> Iterator[Row]:
    """Each with its `sources` and its `claim`."""
    query = select(*(contributions.c[name] for name in ("seq", *names) if name in contributions.c))
    query = query.where(contributions.c.workspace == workspace).order_by(contributions.c.seq)
    links = select(contribution_sources).order_by(*contribution_sources.primary_key)
    claims = select(
        *personal_messages.c["source_id", "position"],
        *(column for column in personal_claims.c if column.name not in ("message", "workspace")),
    ).join_from(personal_claims, personal_messages)
    for batch in _batches(db, query):
        by_seq = {row.pop("seq"): row for row in batch}
        for row in batch:
            row.update(sources=[], claim=None)
        for link in _all(db, links.where(contribution_sources.c.contribution.in_(by_seq))):
            by_seq[link.pop("contribution")]["sources"].append(link)
        for claim in _all(db, claims.where(personal_claims.c.contribution.in_(by_seq))):
            by_seq[claim.pop("contribution")]["claim"] = claim
        yield from batch


def call_reports(db: Connection, workspace: str, names: Iterable[str]) -> Iterator[Row]:
    """A call that arrived both ways gives its two reports, which an import pairs again."""
    columns = [name for name in names if name in paired_calls.c]
    its_reports = (paired_calls.c.workspace == tool_calls.c.workspace) & (
        paired_calls.c.call_id == tool_calls.c.id
    )
    is_single = paired_calls.c.id.is_(None)
    query = (
        select(
            *(case((is_single, tool_calls.c[n]), else_=paired_calls.c[n]).label(n) for n in columns)
        )
        .outerjoin_from(tool_calls, paired_calls, its_reports)
        .where(tool_calls.c.workspace == workspace)
        .order_by(tool_calls.c.seq, paired_calls.c.id != tool_calls.c.id)
    )
    return (row for batch in _batches(db, query) for row in batch)


def verdicts(db: Connection, workspace: str) -> Iterator[Row]:
    query = (
        select(
            tool_calls.c.id.label("call_id"),
            *guide_verdicts.c["tool", "model", "useless", "reason"],
        )
        .join_from(guide_verdicts, tool_calls, tool_calls.c.seq == guide_verdicts.c.call_seq)
        .where(guide_verdicts.c.workspace == workspace)
        .order_by(*guide_verdicts.primary_key)
    )
    return (row for batch in _batches(db, query) for row in batch)


def last_call_through(db: Connection, workspace: str, tool: str, seq: int) -> str | None:
    query = select(tool_calls.c.id).filter_by(workspace=workspace, tool=tool)
    call_id: str | None = db.scalar(
        query.where(tool_calls.c.seq <= seq).order_by(tool_calls.c.seq.desc()).limit(1)
    )
    return call_id


def tool_names(db: Connection, workspace: str) -> Sequence[str]:
    query = select(tool_tallies.c.tool).filter_by(workspace=workspace, facet="all")
    return sorted(db.scalars(query))


def has_own_calls(db: Connection, workspace: str, tool: str) -> bool:
    """Whether any call was sent as such, and not found in a trajectory."""
    query = select(tool_calls.c.seq).filter_by(workspace=workspace, tool=tool, source_id=None)
    return db.scalar(query.limit(1)) is not None


def active_memories(db: Connection, workspace: str) -> Iterator[Memory]:
    query = select(memories.c.id).filter_by(workspace=workspace, status="active")
    for batch in _batches(db, query.order_by(memories.c.seq)):
        ids = [row["id"] for row in batch]
        found = {stored.memory.id: stored.memory for stored in load(db, workspace, ids)}
        yield from (found[id_] for id_ in ids)


def _batches(db: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[list[Row]]:
    with db.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as result:
        for batch in result.mappings().partitions():
            yield [dict(row) for row in batch]


def _all(db: Connection, query: Select[*tuple[Any, ...]]) -> list[Row]:
    return [dict(row) for row in db.execute(query).mappings()]
