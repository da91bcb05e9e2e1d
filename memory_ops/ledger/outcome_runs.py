"""Queries on runs: what each was served, and its score."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from memory_ops.ledger.outcome_tables import run_fences, runs, servings, stopped_calls
from memory_ops.ledger.statements import bound_in, delete_in, put, where_in
from memory_ops.ledger.tables import sources
from memory_ops.models.ids import now

_RECENT_RUNS = 200


class Serving(NamedTuple):
    """What became of one memory in one run."""

    shown: bool
    trial: int | None = None
    withheld: bool = False


@dataclass
class RunRow:
    name: str | None = None
    seed: str | None = None
    user: str | None = None
    experiment: int | None = None
    withheld: bool | None = None
    score: float | None = None
    reported: float | None = None
    reported_at: datetime | None = None
    feedback: str | None = None
    source_id: str | None = None
    servings: dict[str, Serving] = field(default_factory=dict)


class NamedRun(NamedTuple):
    name: str
    key: str
    user: str | None
    seed: str | None


class SourceRun(NamedTuple):
    name: str
    source_id: str
    user: str | None
    score: float | None
    created_at: datetime


_COLUMNS = [name for name in RunRow.__dataclass_fields__ if name in runs.c]
_SOURCE_RUNS = select(*sources.c["run_name", "id", "user", "sent_score", "created_at"]).where(
    sources.c.run_name.is_not(None)
)
_NAMED = select(*runs.c["name", "key", "user", "seed"]).where(
    runs.c.workspace == bindparam("workspace"), runs.c.name.in_(bindparam("names"))
)
_RUNS = select(runs.c.key, *runs.c[*_COLUMNS]).where(
    runs.c.workspace == bindparam("workspace"), runs.c.key.in_(bindparam("keys"))
)
_SERVINGS = select(servings).where(
    servings.c.workspace == bindparam("workspace"), servings.c.run.in_(bindparam("keys"))
)


def load(db: Connection, workspace: str, keys: Sequence[str]) -> dict[str, RunRow]:
    """Those that exist."""
    found = {}
    for key, *values in bound_in(db, _RUNS, "keys", keys, workspace=workspace):
        found[key] = RunRow(**dict(zip(_COLUMNS, values, strict=True)))
    for its in bound_in(db, _SERVINGS, "keys", list(found), workspace=workspace):
        found[its.run].servings[its.memory_id] = Serving(its.shown, its.trial, its.withheld)
    return found


def named(db: Connection, workspace: str, names: Sequence[str]) -> list[NamedRun]:
    return [NamedRun(*row) for row in bound_in(db, _NAMED, "names", names, workspace=workspace)]


def rekey(db: Connection, workspace: str, old: str, new: str) -> None:
    db.execute(runs.update().filter_by(workspace=workspace, key=old).values(key=new))
    for table in (servings, stopped_calls):
        db.execute(table.update().filter_by(workspace=workspace, run=old).values(run=new))


def save(db: Connection, workspace: str, new: dict[str, RunRow], old: dict[str, RunRow]) -> None:
    common = {"workspace": workspace, "updated_at": now()}
    rows = [
        {**common, "key": key, **{name: getattr(run, name) for name in _COLUMNS}}
        for key, run in new.items()
    ]
    put(db, runs, ("workspace", "key"), rows)
    changed = [
        {"workspace": workspace, "run": key, "memory_id": memory_id, **serving._asdict()}
        for key, run in new.items()
        for memory_id, serving in run.servings.items()
        if key not in old or old[key].servings.get(memory_id) != serving
    ]
    put(db, servings, ("workspace", "run", "memory_id"), changed)


def delete(db: Connection, workspace: str, keys: Sequence[str]) -> int:
    delete_in(db, workspace, servings.c.run, keys)
    delete_in(db, workspace, stopped_calls.c.run, keys)
    return delete_in(db, workspace, runs.c.key, keys)


def recent_mean(db: Connection, workspace: str) -> float | None:
    latest = select(runs.c.score).filter_by(workspace=workspace).order_by(runs.c.updated_at.desc())
    mean: float | None = db.scalar(select(func.avg(latest.limit(_RECENT_RUNS).subquery().c.score)))
    return mean


def names_of_user(db: Connection, workspace: str, user: str) -> list[str]:
    retrieved = select(runs.c.name).filter_by(workspace=workspace, user=user)
    submitted = _SOURCE_RUNS.with_only_columns(sources.c.run_name)
    return list(db.scalars(retrieved.union(submitted.filter_by(workspace=workspace, user=user))))


def of_sources(db: Connection, workspace: str, source_ids: Sequence[str]) -> list[SourceRun]:
    query = _SOURCE_RUNS.filter_by(workspace=workspace)
    return [SourceRun(*row) for row in where_in(db, query, sources.c.id, source_ids)]


def scored_forms(db: Connection, workspace: str, names: Sequence[str]) -> list[SourceRun]:
    """These runs' trajectories that have a score and weren't reverted, oldest first."""
    successor = sources.alias()
    stands = sources.c.replaced_by.is_(None) | exists().where(
        successor.c.workspace == workspace, successor.c.id == sources.c.replaced_by
    )
    query = _SOURCE_RUNS.filter_by(workspace=workspace).order_by(sources.c.seq)
    query = query.where(stands, sources.c.sent_score.is_not(None))
    return [SourceRun(*row) for row in where_in(db, query, sources.c.run_name, names)]


def idle_since(db: Connection, workspace: str, time: datetime, limit: int) -> list[str]:
    idle = select(runs.c.key).where(runs.c.workspace == workspace, runs.c.updated_at < time)
    return list(db.scalars(idle.order_by(runs.c.updated_at).limit(limit)))


def add_fences(db: Connection, workspace: str, keys: Sequence[str]) -> None:
    if keys:
        common = {"workspace": workspace, "created_at": now()}
        db.execute(run_fences.insert(), [{**common, "key": key} for key in keys])


def fences_after(db: Connection, workspace: str, seq: int) -> dict[str, int]:
    newer = select(run_fences).where(run_fences.c.workspace == workspace, run_fences.c.seq > seq)
    return {row.key: row.seq for row in db.execute(newer.order_by(run_fences.c.seq))}


def fenced_before(db: Connection, time: datetime) -> list[str]:
    """The workspaces that have a fence older than `time`."""
    old = select(run_fences.c.workspace).where(run_fences.c.created_at < time)
    return list(db.scalars(old.distinct()))


def drop_fences(db: Connection, workspace: str, before: datetime) -> None:
    db.execute(
        run_fences.delete().filter_by(workspace=workspace).where(run_fences.c.created_at < before)
    )
