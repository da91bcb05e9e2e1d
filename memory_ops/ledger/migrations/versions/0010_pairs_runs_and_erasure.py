"""What has changed since release 0.1.0."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant
from memory_ops.ledger.tool_keys import resend_key, search_keys
from memory_ops.models.histories import History

revision = "0010"
down_revision = "0009"

_BATCH = 1_000
_TIME = sa.DateTime(timezone=True)
_SOURCE_COLUMNS: dict[str, sa.types.TypeEngine[Any]] = {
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
    _pair_calls()
    _let_runs_grow()
    _mark_erasures()
    _keep_whole_wordings()


def _pair_calls() -> None:
    """A call is known by its contents as well as its id, and may arrive two ways."""
    op.drop_index("ix_tool_calls_workspace_tool_given_id", "tool_calls")
    op.add_column("tool_calls", sa.Column("time_margin", sa.Double()))
    for name in ("repeat_key", "way", "input_key", "output_key"):
        op.add_column("tool_calls", sa.Column(name, sa.Text()))
    for name in ("not_before", "not_after"):
        op.add_column("tool_calls", sa.Column(name, _TIME))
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
        sa.Column("time", _TIME, nullable=False),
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


def _let_runs_grow() -> None:
    """Runs that belong to a user, histories that grow, and scores that change."""
    for name, type_ in _SOURCE_COLUMNS.items():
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
    _index("runs", "workspace", "name")
    for columns in (["workspace", "run_name"], ["workspace", "opening", "history"], ["due_at"]):
        _index("sources", *columns)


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


def _mark_erasures() -> None:
    """The marks of erasures, and the users whom waiting imports name."""
    op.create_table(
        "erasure_marks",
        sa.Column("workspace", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("erased_at", _TIME, nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
    )
    _index("erasure_marks", "expires_at")
    upload = sa.ForeignKey("import_uploads.id", ondelete="CASCADE", name="fk_import_users_upload")
    users = op.create_table(
        "import_users",
        sa.Column("upload_id", sa.Text(), upload, primary_key=True),
        sa.Column("user", sa.Text(), primary_key=True),
    )
    chunks = sa.table("import_chunks", sa.column("upload_id"), sa.column("records", sa.JSON()))
    with op.get_bind().execute(sa.select(chunks), execution_options={"yield_per": 1}) as rows:
        named = {(row.upload_id, its.get("user")) for row in rows for its in row.records}
    op.bulk_insert(users, [{"upload_id": id_, "user": user} for id_, user in named if user])


def _keep_whole_wordings() -> None:
    """A lesson's whole wording beside the shared one, and workspaces that one person uses."""
    op.add_column("memories", sa.Column("private", sa.JSON()))
    op.add_column("workspaces", sa.Column("single_user", sa.Boolean()))
    op.add_column("workspaces", sa.Column("rewording", sa.Boolean()))
    # The gateway derives their lessons and guides again before it answers anyone.
    workspaces = sa.table("workspaces", sa.column("rewording", sa.Boolean()))
    op.execute(workspaces.update().values(rewording=True))


def _index(table: str, *columns: str) -> None:
    op.create_index("_".join(["ix", table, *columns]), table, list(columns))
