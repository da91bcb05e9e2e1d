"""Queries on a workspace's holdout and its experiments."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.outcome_tables import experiments, holdouts, run_fences, runs
from memory_ops.ledger.statements import put
from memory_ops.ledger.tables import workspaces
from memory_ops.models.ids import now
from memory_ops.models.memories import HOLDOUT_KINDS, MemoryKind
from memory_ops.models.outcomes import Experiment


class Standing(NamedTuple):
    """All that a retrieval needs to know of its workspace."""

    created_at: datetime
    last_fence: int
    holdout: float
    holdout_kinds: list[MemoryKind]
    experiment: int


@dataclass(frozen=True)
class Tally:
    runs: int = 0
    scored: int = 0
    score_sum: float = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.runs + other.runs, self.scored + other.scored, self.score_sum + other.score_sum
        )


@dataclass(frozen=True)
class Arms:
    served: Tally = Tally()
    withheld: Tally = Tally()

    def __add__(self, other: "Arms") -> "Arms":
        return Arms(self.served + other.served, self.withheld + other.withheld)

    @staticmethod
    def of(tally: Tally, *, withheld: bool) -> "Arms":
        return Arms(withheld=tally) if withheld else Arms(served=tally)


_STANDING = DirectQuery(
    select(
        workspaces.c.created_at,
        select(func.max(run_fences.c.seq))
        .where(run_fences.c.workspace == workspaces.c.name)
        .scalar_subquery(),
        holdouts.c.holdout,
        holdouts.c.holdout_kinds,
        holdouts.c.experiment,
    )
    .outerjoin_from(workspaces, holdouts, holdouts.c.workspace == workspaces.c.name)
    .where(workspaces.c.name == bindparam("workspace"))
)


def standing(db: Connection, workspace: str) -> Standing | None:
    """None if there is no such workspace."""
    if not (rows := _STANDING.rows(db, workspace=workspace)):
        return None
    created_at, fence, holdout, kinds, number = rows[0]
    return Standing(created_at, fence or 0, holdout or 0, kinds or list(HOLDOUT_KINDS), number or 0)


def set_holdout(db: Connection, workspace: str, holdout: float, kinds: list[MemoryKind]) -> int:
    """End the open experiment and start the next. Returns its number, or 0 for none."""
    time, number = now(), 0
    setting = {"workspace": workspace, "holdout": holdout, "holdout_kinds": kinds}
    still_open = experiments.update().filter_by(workspace=workspace, ended_at=None)
    db.execute(still_open.values(ended_at=time))
    if holdout:
        latest = get(db, workspace, None)
        number = latest.number + 1 if latest else 1
        db.execute(experiments.insert(), {**setting, "number": number, "started_at": time})
    put(db, holdouts, ("workspace",), [{**setting, "experiment": number}])
    return number


def get(db: Connection, workspace: str, number: int | None) -> Experiment | None:
    """With no `number`, the latest."""
    query = select(experiments).filter_by(workspace=workspace)
    if number is not None:
        query = query.filter_by(number=number)
    row = db.execute(query.order_by(experiments.c.number.desc()).limit(1)).mappings().first()
    return None if row is None else Experiment.model_validate(row)


def stretches(db: Connection, workspace: str, number: int, most: int) -> list[Arms]:
    """The experiment's runs in order of arrival, summed in at most `most` equal stretches."""
    stretch = func.ntile(most).over(order_by=runs.c.seq).label("stretch")
    its = (
        select(stretch, runs.c.withheld, runs.c.score)
        .where(runs.c.workspace == workspace, runs.c.experiment == number)
        .where(runs.c.withheld.is_not(None))
        .subquery()
    )
    sums = select(
        its.c.stretch, its.c.withheld, func.count(), func.count(its.c.score), func.sum(its.c.score)
    ).group_by(its.c.stretch, its.c.withheld)
    found: defaultdict[int, Arms] = defaultdict(Arms)
    for place, withheld, count, scored, score_sum in db.execute(sums):
        found[place] += Arms.of(Tally(count, scored, score_sum or 0), withheld=withheld)
    return [found[place] for place in sorted(found)]


def expired(db: Connection, workspace: str, number: int) -> Arms:
    sums = db.scalar(select(experiments.c.expired).filter_by(workspace=workspace, number=number))
    return Arms(*(Tally(*arm) for arm in sums or []))


def add_expired(db: Connection, workspace: str, number: int, arms: Arms) -> None:
    sums = astuple(expired(db, workspace, number) + arms)
    db.execute(
        experiments.update().filter_by(workspace=workspace, number=number).values(expired=sums)
    )
