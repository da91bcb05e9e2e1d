"""Deleting all of a workspace's rows, from whichever tables there are."""

import pkgutil
from collections.abc import Collection
from importlib import import_module

from sqlalchemy import Connection, Table, literal, select, true

from memory_ops import ledger
from memory_ops.ledger.database import upsert
from memory_ops.ledger.erasure_marks import marks
from memory_ops.ledger.schema import schema
from memory_ops.ledger.tables import index_pending, jobs, memories, parts, workspaces
from memory_ops.models.ids import now

ERASURE = "erase"
"""The kind of an erasure's job. These outlast a wipe: they hold no text, and may be unfinished."""


def all_tables() -> list[Table]:
    """Each before any that it refers to. A kind's own are known once the registry has listed it."""
    for module in pkgutil.iter_modules(ledger.__path__, f"{ledger.__name__}."):
        import_module(module.name)
    return schema.sorted_tables[::-1]


def delete_rows(
    db: Connection, workspace: str, *, keep_job: str, spare: Collection[str] = ()
) -> dict[str, int]:
    """Empty every table not named in `spare`; return how many rows each lost."""
    _mark_for_the_index(db, workspace)
    kept = select(jobs.c.id).where(
        jobs.c.workspace == workspace, (jobs.c.kind == ERASURE) | (jobs.c.id == keep_job)
    )
    only = {jobs: jobs.c.id.not_in(kept), parts: parts.c.job_id.not_in(kept)}
    return {
        table.name: db.execute(
            table.delete().where(table.c.workspace == workspace, only.get(table, true()))
        ).rowcount
        for table in all_tables()
        if "workspace" in table.c
        and table not in (index_pending, marks)
        and table.name not in spare
    }


def delete_name(db: Connection, workspace: str) -> bool:
    """Says whether there was such a workspace."""
    return bool(db.execute(workspaces.delete().where(workspaces.c.name == workspace)).rowcount)


def _mark_for_the_index(db: Connection, workspace: str) -> None:
    since = literal(now(), index_pending.c.since.type)
    stale = select(memories.c.workspace, memories.c.id, literal(0), since).where(
        memories.c.workspace == workspace
    )
    db.execute(
        upsert(db, index_pending)
        .from_select(index_pending.c.keys(), stale)
        .on_conflict_do_update(index_elements=index_pending.primary_key, set_={"version": 0})
    )
