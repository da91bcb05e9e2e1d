"""What is remembered of an erasure for a while: hashes, by which late arrivals are recognised."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Column, Connection, Index, Table, Text, bindparam, exists, select

from memory_ops.ledger.schema import Instant, required, schema
from memory_ops.ledger.statements import delete_in, put, where_in
from memory_ops.models.ids import now

marks = Table(
    "erasure_marks",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    required("erased_at", Instant),
    required("expires_at", Instant),
    Index(None, "expires_at"),
)
_ANY = select(exists().where(marks.c.workspace == bindparam("workspace")))


def add(db: Connection, workspace: str, keys: Collection[str], lifetime: timedelta) -> None:
    time = now()
    common = {"workspace": workspace, "erased_at": time, "expires_at": time + lifetime}
    put(db, marks, ("workspace", "key"), [{**common, "key": key} for key in set(keys)])


def any_in(db: Connection, workspace: str) -> bool:
    return bool(db.scalar(_ANY, {"workspace": workspace}))


def times(db: Connection, workspace: str, keys: Collection[str]) -> dict[str, datetime]:
    """When each of those that are marked was erased."""
    live = select(*marks.c["key", "erased_at"]).where(
        marks.c.workspace == workspace, marks.c.expires_at > now()
    )
    return {row.key: row.erased_at for row in where_in(db, live, marks.c.key, keys)}


def prolong(db: Connection, workspace: str, keys: Collection[str], lifetime: timedelta) -> None:
    longer = marks.update().filter_by(workspace=workspace).values(expires_at=now() + lifetime)
    where_in(db, longer, marks.c.key, keys)


def remove(db: Connection, workspace: str, keys: Collection[str]) -> None:
    delete_in(db, workspace, marks.c.key, keys)


def with_expired(db: Connection) -> list[str]:
    """The workspaces."""
    return list(db.scalars(select(marks.c.workspace).where(marks.c.expires_at <= now()).distinct()))


def remove_expired(db: Connection, workspace: str) -> int:
    old = marks.delete().filter_by(workspace=workspace).where(marks.c.expires_at <= now())
    return db.execute(old).rowcount
