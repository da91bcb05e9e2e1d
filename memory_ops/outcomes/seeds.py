"""What a run draws with, so that all of its retrievals and checks are in one arm."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import outcome_runs
from memory_ops.outcomes.backlog import unwritten
from memory_ops.outcomes.identity import RunRef


def seed_of(engine: Engine, db: Connection, workspace: str, run: RunRef) -> str:
    """The same at each request, whether or not that gives the user."""
    waiting = unwritten(engine, workspace, run.name)  # first, or one might be missed in both
    seeds = {record.run.key: record.seed for record in waiting}
    for row in outcome_runs.named(db, workspace, [run.name]):
        if row.seed:
            seeds[RunRef.of(row.name, row.user).key if row.user else row.key] = row.seed
    if run.key in seeds:
        return seeds[run.key]
    if run.has_user:
        is_free = list(seeds.values()).count(seeds.get(run.name, "")) == 1
        return seeds[run.name] if is_free else run.key
    return next(iter(seeds.values())) if len(seeds) == 1 else run.key
