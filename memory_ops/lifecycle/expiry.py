"""Retiring the memories whose `expires_at` has come. Searches and checks don't wait for this."""

from itertools import groupby

from memory_ops.engine import Engine
from memory_ops.ledger import audit, memories
from memory_ops.lifecycle.editing import index_edited
from memory_ops.memories.derive import derive_again
from memory_ops.memories.kind import derive_memories

_MOST_IN_A_SWEEP = 200


def retire_expired(engine: Engine) -> None:
    with engine.ledger.read() as db:
        due = memories.expired(db, _MOST_IN_A_SWEEP)
    for workspace, keys in groupby(sorted(due), lambda key: key.workspace):
        with engine.ledger.write(workspace) as db:
            rows = memories.load(db, workspace, [key.id for key in keys])
            ids = [row.memory.id for row in rows if derive_again(db, row)]
            for id_ in ids:
                audit.record(db, workspace, "memory.expired", id_)
            others = derive_memories(engine, db, workspace, ids, None)
        index_edited(engine, workspace, {*ids, *others.created, *others.updated})
