"""Summing up what a workspace has learned lately."""

from datetime import timedelta
from itertools import chain, zip_longest

from memory_ops.engine import Engine
from memory_ops.ledger import memories, workspaces
from memory_ops.lifecycle.ledger import overview as queries
from memory_ops.models.ids import now
from memory_ops.models.overview import Overview
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.trials import DID_HARM

_HIGHLIGHTS = 4
_HIGHLIGHTED = ("playbook", "rule", "lesson")


def overview(engine: Engine, workspace: str, days: int) -> Overview:
    record_now(engine, workspace)
    since = now() - timedelta(days=days)
    with engine.ledger.read() as db:
        workspaces.require(db, workspace)
        best = (queries.best_supported(db, workspace, since, s, _HIGHLIGHTS) for s in _HIGHLIGHTED)
        ids = list(filter(None, chain(*zip_longest(*best))))[:_HIGHLIGHTS]
        return Overview(
            since=since,
            sources=queries.arrived(db, workspace, since),
            learned=queries.learned(db, workspace, since),
            changed=queries.changed(db, workspace, since),
            highlights=[its.memory for its in memories.load_in_order(db, workspace, ids)],
            on_trial=queries.on_trial(db, workspace),
            harmful=queries.retired_because(db, workspace, DID_HARM),
        )
