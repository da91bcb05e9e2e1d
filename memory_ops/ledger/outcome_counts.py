"""Queries on how the runs went that each memory was served to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, bindparam, select

from memory_ops.ledger.database import batches
from memory_ops.ledger.outcome_tables import memory_outcomes, servings
from memory_ops.ledger.statements import delete_in, put
from memory_ops.ledger.tables import memories


@dataclass
class Trial:
    """The scored runs that a suspect would have gone to, by whether it did."""

    wording: str
    """A hash of the text under test."""
    served_runs: int = 0
    served_sum: float = 0
    withheld_runs: int = 0
    withheld_sum: float = 0


@dataclass
class Counts:
    served: int = 0
    scored: int = 0
    score_sum: float = 0
    trials: int = 0
    spared_until: int = 0
    trial: Trial | None = None
    stopped: int = 0


_COUNTS = select(memory_outcomes).where(
    memory_outcomes.c.workspace == bindparam("workspace"),
    memory_outcomes.c.memory_id.in_(bindparam("ids")),
)


def load(db: Connection, workspace: str, memory_ids: Sequence[str]) -> dict[str, Counts]:
    """A memory that has none yet gets zeros."""
    found = {memory_id: Counts() for memory_id in memory_ids}
    for batch in batches(memory_ids):
        for row in db.execute(_COUNTS, {"workspace": workspace, "ids": batch}):
            trial = Trial(**row.trial) if row.trial else None
            found[row.memory_id] = Counts(
                row.served,
                row.scored,
                row.score_sum,
                row.trials,
                row.spared_until,
                trial,
                row.stopped,
            )
    return found


def save(db: Connection, workspace: str, counts: Mapping[str, Counts]) -> None:
    rows = [
        {"workspace": workspace, "memory_id": id_, **asdict(its)} for id_, its in counts.items()
    ]
    put(db, memory_outcomes, ("workspace", "memory_id"), rows)


def add_stops(db: Connection, workspace: str, stops: Mapping[str, int]) -> None:
    counts = load(db, workspace, list(stops))
    for memory_id, its in counts.items():
        its.stopped += stops[memory_id]
    save(db, workspace, counts)


def lessons_below(db: Connection, workspace: str, least_scored: int, mean: float) -> list[str]:
    counts = memory_outcomes.c
    query = select(memories.c.id).where(
        counts.workspace == workspace,
        counts.scored >= max(1, least_scored),
        counts.score_sum < counts.scored * float(mean),
        memories.c.workspace == workspace,
        memories.c.id == counts.memory_id,
        memories.c.kind == "task",
        memories.c.status == "active",
    )
    return list(db.scalars(query.order_by(memories.c.seq)))


def delete(db: Connection, workspace: str, memory_ids: Sequence[str]) -> int:
    """With their servings, whose number it returns."""
    delete_in(db, workspace, memory_outcomes.c.memory_id, memory_ids)
    return delete_in(db, workspace, servings.c.memory_id, memory_ids)
