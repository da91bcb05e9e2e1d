"""What tables are made of. A change to any table needs a revision in migrations/versions."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    TypeDecorator,
)


class Instant(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, and PostgreSQL answers in the connection's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and in_utc(value)


def in_utc(stored: datetime) -> datetime:
    return stored.astimezone(UTC) if stored.tzinfo else stored.replace(tzinfo=UTC)


Json = JSON(none_as_null=True)
schema = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})


def seq() -> Column[int]:
    """Order of arrival. Within a workspace it is the order of commits, as writers take turns."""
    return Column("seq", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True)


def required(name: str, type_: Any, *args: Any) -> Column[Any]:
    return Column(name, type_, *args, nullable=False)


def index_where_set(column: str, *columns: str | Column[Any]) -> Index:
    """An index on `columns`, of only the rows that have a value in `column`."""
    is_set = sqlalchemy.column(column).is_not(None)
    return Index(None, *columns, sqlite_where=is_set, postgresql_where=is_set)
