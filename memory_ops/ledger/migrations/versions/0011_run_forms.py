"""Runs that belong to a user, histories that grow, and scores that change."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from memory_ops.histories import History

revision = "0011"
down_revision = "0010"

_TIME = sa.DateTime(timezone=True)
_COLUMNS: dict[str, sa.types.TypeEngine[Any]] = {
    "sent_score": sa.Double(),
    "reported": sa.Double(),
    "reported_at": _TIME,
    "run_name": sa.Text(),
    "opening": sa.Text(),
    "history": sa.Text(),
    "length": sa.Integer(),
    "grew_into": sa.Text(),
    "due_at": _TIME,
}
_ITS_RUN = """
    FROM runs WHERE runs.workspace = sources.workspace AND runs.key = sources.run_name
    AND runs.score IS NOT NULL
    AND (runs."user" IS NULL OR sources."user" IS NULL OR runs."user" = sources."user")
"""


def upgrade() -> None:
    for name, type_ in _COLUMNS.items():
        op.add_column("sources", sa.Column(name, type_))
    op.add_column("runs", sa.Column("name", sa.Text()))
    op.add_column("runs", sa.Column("seed", sa.Text()))
    op.execute("UPDATE runs SET name = key, seed = CASE WHEN experiment IS NOT NULL THEN key END")
    op.execute(
        "UPDATE sources SET sent_score = score,"
        " run_name = CASE WHEN run_id IS NOT NULL THEN identity END WHERE kind = 'trajectory'"
    )
    # A score that was reported by itself never reached its trajectory.
    op.execute(
        "UPDATE sources SET (score, reported, reported_at) ="
        f" (SELECT runs.score, runs.reported, runs.reported_at {_ITS_RUN})"
        f" WHERE replaced_by IS NULL AND EXISTS (SELECT 1 {_ITS_RUN})"
    )
    op.execute(
        "UPDATE sources SET due_at = created_at WHERE kind = 'trajectory'"
        " AND coalesce(score, -1) <> coalesce(sent_score, -1)"
    )
    _hash_histories()
    op.create_index("ix_runs_workspace_name", "runs", ["workspace", "name"])
    for columns in (["workspace", "run_name"], ["workspace", "opening", "history"], ["due_at"]):
        op.create_index("_".join(["ix_sources", *columns]), "sources", columns)


def _hash_histories() -> None:
    names = ("seq", "kind", "user", "task_id", "run_id", "opening", "history", "length")
    sources = sa.table("sources", sa.column("content", sa.JSON()), *map(sa.column, names))
    runs = sa.select(sources).where(sources.c.kind == "trajectory").order_by(sources.c.seq)
    update = sources.update().where(sources.c.seq == sa.bindparam("at"))
    db, last = op.get_bind(), 0
    while rows := db.execute(runs.where(sources.c.seq > last).limit(100)).all():
        hashed = [
            History(row.content["messages"]).columns(row.user, row.task_id, named=bool(row.run_id))
            | {"at": row.seq}
            for row in rows
        ]
        db.execute(update, hashed)
        last = rows[-1].seq
