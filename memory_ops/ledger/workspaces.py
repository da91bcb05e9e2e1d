"""Queries on workspaces."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Date, RowMapping, bindparam, func, select, true

from memory_ops.ledger.outcome_tables import holdouts
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.statements import Upsert
from memory_ops.ledger.tables import memories, sources, workspaces
from memory_ops.ledger.token_use import token_use
from memory_ops.models.base import Page
from memory_ops.models.errors import NotFound
from memory_ops.models.ids import now
from memory_ops.models.memories import Workspace
from memory_ops.models.workspaces import WHOLE_STORE

_TOKENS = select(func.sum(token_use.c.tokens)).where(token_use.c.workspace == workspaces.c.name)
_TODAY = bindparam("today", callable_=lambda: now().date(), type_=Date)
_WITH_COUNTS = select(
    workspaces,
    *holdouts.c["holdout", "holdout_kinds"],
    select(func.count())
    .where(memories.c.workspace == workspaces.c.name, memories.c.status == "active")
    .scalar_subquery()
    .label("memories"),
    select(func.count())
    .where(memories.c.workspace == workspaces.c.name, memories.c.awaits_review == true())
    .scalar_subquery()
    .label("awaiting_review"),
    select(func.count())
    .where(sources.c.workspace == workspaces.c.name, sources.c.grew_into.is_(None))
    .scalar_subquery()
    .label("sources"),
    _TOKENS.label("tokens_used"),
    _TOKENS.where(token_use.c.day == _TODAY).label("tokens_used_today"),
).outerjoin_from(workspaces, holdouts, holdouts.c.workspace == workspaces.c.name)
_UNKNOWN = "there is no such workspace; one is made by its first write"


class Settings(NamedTuple):
    review: bool = False
    single_user: bool = False
    created_at: datetime | None = None


_SETTINGS = select(*workspaces.c[Settings._fields]).where(workspaces.c.name == bindparam("name"))
_ENSURE = Upsert(workspaces, lambda new: new.on_conflict_do_nothing())


def ensure(db: Connection, name: str) -> None:
    if name != WHOLE_STORE:
        _ENSURE.run(db, [{"name": name, "created_at": now()}])


def exists(db: Connection, name: str) -> bool:
    return bool(db.scalar(select(1).where(workspaces.c.name == name)))


def require(db: Connection, name: str) -> None:
    if not exists(db, name):
        raise NotFound(_UNKNOWN)


def get(db: Connection, name: str) -> Workspace:
    row = db.execute(_WITH_COUNTS.where(workspaces.c.name == name)).mappings().first()
    if row is None:
        raise NotFound(_UNKNOWN)
    return _workspace(row)


def settings(db: Connection, name: str) -> Settings:
    row = db.execute(_SETTINGS, {"name": name}).first()
    return Settings(bool(row.review), bool(row.single_user), row.created_at) if row else Settings()


def is_single_user(db: Connection, name: str) -> bool:
    return settings(db, name).single_user


def set_single_user(db: Connection, name: str, single_user: bool) -> None:
    this = workspaces.update().where(workspaces.c.name == name)
    db.execute(this.values(single_user=single_user, rewording=True))


def being_reworded(db: Connection) -> list[str]:
    return list(db.scalars(select(workspaces.c.name).where(workspaces.c.rewording)))


def mark_reworded(db: Connection, name: str) -> None:
    db.execute(workspaces.update().where(workspaces.c.name == name).values(rewording=None))


def list_page(
    db: Connection, paging: Paging, among: Collection[str] | None = None
) -> Page[Workspace]:
    query = _WITH_COUNTS if among is None else _WITH_COUNTS.where(workspaces.c.name.in_(among))
    return page(db, query, workspaces.c.seq, paging, _workspace, newest_first=False)


def _workspace(row: RowMapping) -> Workspace:
    return Workspace.model_validate({k: v for k, v in row.items() if v is not None})
