"""A call is known by its contents as well as its id, and may arrive two ways."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant
from memory_ops.ledger.tool_keys import resend_key, search_keys

revision = "0010"
down_revision = "0009"

_BATCH = 1_000


def upgrade() -> None:
    op.drop_index("ix_tool_calls_workspace_tool_given_id", "tool_calls")
    op.add_column("tool_calls", sa.Column("time_margin", sa.Double()))
    for name in ("repeat_key", "way", "input_key", "output_key"):
        op.add_column("tool_calls", sa.Column(name, sa.Text()))
    for name in ("not_before", "not_after"):
        op.add_column("tool_calls", sa.Column(name, sa.DateTime(timezone=True)))
    _fill_keys()
    _index("tool_calls", "workspace", "repeat_key")
    _index("tool_calls", "workspace", "tool", "way", "not_after")
    for name in ("given_id", "input_key", "output_key"):
        _index("tool_calls", "workspace", "tool", "way", name, "not_after")

    op.create_table(
        "paired_calls",
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("id", "workspace", "tool", "job_id", "call_id", "output")
        ),
        *(
            sa.Column(name, sa.Text())
            for name in ("given_id", "source_id", "user", "error_class", "version", "task")
        ),
        sa.Column("success", sa.Boolean(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("tokens", sa.BigInteger()),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("time_margin", sa.Double()),
        sa.Column("input", sa.JSON(), nullable=False),
        sa.Column("repeat_key", sa.Text()),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    for name in ("call_id", "repeat_key", "job_id", "source_id", "user"):
        _index("paired_calls", "workspace", name)


def _fill_keys() -> None:
    db = op.get_bind()
    plain = "seq tool given_id source_id user output task tokens version seconds time_margin"
    calls = sa.table(
        "tool_calls",
        *map(sa.column, [*plain.split(), "repeat_key", "way", "input_key", "output_key"]),
        *(sa.column(name, Instant) for name in ("time", "not_before", "not_after")),
        sa.column("success", sa.Boolean),
        sa.column("input", sa.JSON),
    )
    following = sa.select(calls).where(calls.c.seq > sa.bindparam("after")).order_by(calls.c.seq)
    after = 0
    while rows := db.execute(following.limit(_BATCH), {"after": after}).mappings().all():
        keys = [_keys(dict(row)) for row in rows]
        db.execute(calls.update().where(calls.c.seq == sa.bindparam("row")), keys)
        after = rows[-1]["seq"]


def _keys(call: dict[str, Any]) -> dict[str, Any]:
    repeat_key = call["given_id"] and resend_key(call, timed=False)
    return {"row": call["seq"], "repeat_key": repeat_key, **search_keys(call)}


def _index(table: str, *columns: str) -> None:
    op.create_index("_".join(["ix", table, *columns]), table, list(columns))
