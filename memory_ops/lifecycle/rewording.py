"""Deriving shared text again: after an upgrade, an import, or a change of `single_user`."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import memories, workspaces
from memory_ops.ledger.database import batches
from memory_ops.memories.kind import kinds_of

_AT_ONCE = 100


def reword_marked(engine: Engine, only: str | None = None) -> None:
    """In small transactions. A workspace stays marked until it is done, in case of a crash."""
    with engine.ledger.read() as db:
        marked = [name for name in workspaces.being_reworded(db) if only in (None, name)]
    for workspace in marked:
        with engine.ledger.read() as db:
            single_user = workspaces.is_single_user(db, workspace)
            ids = memories.shared_ids(db, workspace)
        for batch in batches(ids, _AT_ONCE):
            with engine.ledger.write(workspace) as db:
                reword(engine, db, workspace, batch)
        with engine.ledger.write(workspace) as db:
            if workspaces.is_single_user(db, workspace) == single_user:
                workspaces.mark_reworded(db, workspace)


def reword(engine: Engine, db: Connection, workspace: str, ids: Sequence[str]) -> None:
    for stored in memories.load(db, workspace, ids):
        for kind in kinds_of(engine):
            if kind.name == stored.memory.kind:
                kind.reword(db, stored)
