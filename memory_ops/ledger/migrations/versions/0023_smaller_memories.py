"""Vectors are kept in half precision, and indexes leave out the rows that they never find."""

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

_AT_ONCE = 2_000
# Each index, by the column that most rows leave empty.
_SPARSE = {
    "sources": {
        "task_id": ("workspace", "task_id", "seq"),
        "run_name": ("workspace", "run_name"),
        "opening": ("workspace", "opening", "history"),
        "due_at": ("due_at",),
        "user": ("workspace", "user", "seq"),
    },
    "memories": {
        "user": ("workspace", "user", "seq"),
        "expires_at": ("expires_at", "status"),
        "rule_for": ("workspace", "rule_for"),
    },
}


def upgrade() -> None:
    _halve("memories", "id")
    _halve("tool_tasks", "key")
    for table, indexes in _SPARSE.items():
        for column, columns in indexes.items():
            op.drop_index(_name(table, columns), table)
            _index_where_set(table, column, *columns)
    # For questions about a date.
    _index_where_set("memories", "user", "workspace", "user", "valid_from")
    _index_where_set("memories", "valid_to", "workspace", "user", "status", "valid_from")


def _name(table: str, columns: tuple[str, ...]) -> str:
    return f"ix_{table}_{'_'.join(columns)}"


def _index_where_set(table: str, column: str, *columns: str) -> None:
    name, is_set = _name(table, columns), sa.column(column).is_not(None)
    op.create_index(name, table, columns, sqlite_where=is_set, postgresql_where=is_set)


def _halve(name: str, key: str) -> None:
    table = sa.table(name, *map(sa.column, ("workspace", key)), sa.column("vector", sa.LargeBinary))
    place, db = table.c["workspace", key], op.get_bind()
    query = sa.select(table).where(table.c.vector.is_not(None)).order_by(*place).limit(_AT_ONCE)
    update = table.update().filter_by(workspace=sa.bindparam("of"), **{key: sa.bindparam("its")})
    after = ("", "")
    while rows := db.execute(query.where(sa.tuple_(*place) > after)).all():
        halved = [
            {"of": of, "its": its, "vector": np.frombuffer(vector, "<f4").astype("<f2").tobytes()}
            for of, its, vector in rows
        ]
        db.execute(update, halved)
        after = rows[-1][0], rows[-1][1]
