"""API keys' table, and the queries on it."""

from sqlalchemy import Column, Connection, Double, Index, Table, Text, select

from memory_ops.ledger.database import upsert
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.schema import Instant, Json, required, schema, seq
from memory_ops.models.base import Page
from memory_ops.models.ids import now
from memory_ops.models.keys import Key, NewKey

api_keys = Table(
    "api_keys",
    schema,
    seq(),
    required("name", Text),
    required("secret_hash", Text),
    required("role", Text),
    Column("workspaces", Json),
    Column("requests_per_second", Double),
    required("created_at", Instant),
    Column("revoked_at", Instant),
    Index(None, "name", unique=True),
)


def put(db: Connection, key: NewKey, secret_hash: str) -> None:
    """Replaces the key of that name, unless it has this very secret: revoked stays revoked."""
    row = {**key.model_dump(), "secret_hash": secret_hash, "created_at": now(), "revoked_at": None}
    db.execute(
        upsert(db, api_keys)
        .values(row)
        .on_conflict_do_update(
            index_elements=["name"], set_=row, where=api_keys.c.secret_hash != secret_hash
        )
    )


def named(db: Connection, name: str) -> Key | None:
    row = db.execute(select(api_keys).where(api_keys.c.name == name)).mappings().first()
    return Key.model_validate(row) if row else None


def by_secret_hash(db: Connection) -> dict[str, Key]:
    rows = db.execute(select(api_keys)).mappings()
    return {row["secret_hash"]: Key.model_validate(row) for row in rows}


def revoke(db: Connection, name: str) -> None:
    db.execute(
        api_keys.update()
        .where(api_keys.c.name == name, api_keys.c.revoked_at.is_(None))
        .values(revoked_at=now())
    )


def list_page(db: Connection, paging: Paging) -> Page[Key]:
    return page(
        db, select(api_keys), api_keys.c.seq, paging, Key.model_validate, newest_first=False
    )
