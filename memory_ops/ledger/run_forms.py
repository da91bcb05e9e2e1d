"""Queries on a run's forms: the trajectories that were sent for it, which share an identity."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from memory_ops.ledger import sources as queries
from memory_ops.ledger.sources import SourceState
from memory_ops.ledger.statements import bound_in, where_in
from memory_ops.ledger.tables import sources

_MOST_LONGER = 8
_LATEST_SOURCES = 400
_NAMED = (
    select(sources.c.run_name, sources.c.identity)
    .where(sources.c.workspace == bindparam("of"), sources.c.run_name.in_(bindparam("among")))
    .distinct()
)
_LATEST = (
    select(*sources.c["id", "task_id", "kind", "replaced_by"])
    .where(sources.c.workspace == bindparam("of"))
    .order_by(sources.c.seq.desc())
    .limit(_LATEST_SOURCES)
)
_OPENINGS = (
    select(sources.c.opening)
    .where(sources.c.workspace == bindparam("of"), sources.c.opening.in_(bindparam("among")))
    .distinct()
)
_UPDATE = sources.update().where(
    sources.c.workspace == bindparam("of"), sources.c.id == bindparam("source")
)


def named(db: Connection, workspace: str, names: Sequence[str]) -> dict[str, list[SourceState]]:
    """For each name, the current form of every run that has been sent under it."""
    pairs = bound_in(db, _NAMED, "among", names, of=workspace)
    forms = defaultdict(list)
    for form in queries.current_forms(db, workspace, sorted({row.identity for row in pairs})):
        forms[form.identity].append(form)
    found: defaultdict[str, list[SourceState]] = defaultdict(list)
    for name, identity in pairs:
        found[name] += forms[identity]
    return found


def replaced(db: Connection, workspace: str, identity: str) -> list[str]:
    """The ids of a run's other forms, oldest first."""
    forms = select(*sources.c["seq", "id"]).filter_by(workspace=workspace, identity=identity)
    return [id_ for _, id_ in sorted(db.execute(forms.where(sources.c.replaced_by.is_not(None))))]


def known_openings(db: Connection, workspace: str, openings: Sequence[str]) -> set[str]:
    return {row.opening for row in bound_in(db, _OPENINGS, "among", openings, of=workspace)}


def opening_alike(
    db: Connection, workspace: str, opening: str, prefixes: Sequence[str], length: int
) -> list[SourceState]:
    """The current forms whose history is one of `prefixes`, and the latest that are longer."""
    alike = select(sources.c.id).filter_by(workspace=workspace, opening=opening, replaced_by=None)
    longer = alike.where(sources.c.length > length).order_by(sources.c.seq.desc())
    ids = list(db.scalars(longer.limit(_MOST_LONGER)))
    ids += (row.id for row in where_in(db, alike, sources.c.history, prefixes))
    return queries.states(db, workspace, ids)


def latest_by_task(db: Connection, workspace: str, limit: int) -> list[str]:
    """The ids of the latest runs, newest first, with one attempt at each task."""
    latest: dict[str, str] = {}
    for row in db.execute(_LATEST, {"of": workspace}).all():
        if row.kind == "trajectory" and row.replaced_by is None:
            latest.setdefault(row.task_id or row.id, row.id)
    return list(latest.values())[:limit]


def update(db: Connection, workspace: str, source_id: str, **values: Any) -> None:
    db.execute(_UPDATE, {"of": workspace, "source": source_id, **values})


def due(db: Connection, time: datetime, limit: int) -> dict[str, list[str]]:
    """By workspace, the forms whose learning was put off until `time` or before."""
    found = defaultdict(list)
    waiting = select(sources.c.workspace, sources.c.id).where(sources.c.due_at <= time)
    for workspace, source_id in db.execute(waiting.order_by(sources.c.due_at).limit(limit)):
        found[workspace].append(source_id)
    return found
