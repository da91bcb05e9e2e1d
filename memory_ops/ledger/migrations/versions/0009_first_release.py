"""The tables of release 0.1.0."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = None

_TIME = sa.DateTime(timezone=True)
_SEQ = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _memories_and_jobs()
    _personal_memory()
    _tool_memory()
    _keys_and_undo()
    _outcomes()
    _imports()


def _memories_and_jobs() -> None:
    _numbered_table(
        "contributions",
        *_required(sa.Text, "workspace", "memory_id", "job_id", "origin_id", "repeat_key"),
        *_optional(sa.Text, "withdrawn_by"),
        *_required(_TIME, "created_at"),
        *_required(sa.JSON, "draft"),
    )
    _index("contributions", "job_id")
    _index("contributions", "workspace", "memory_id", "seq")
    _index("contributions", "workspace", "repeat_key")
    op.create_table(
        "index_generations",
        *_key(sa.Text, "generation"),
        *_required(sa.Text, "model"),
        *_required(sa.Integer, "dimensions"),
        *_required(sa.Text, "backend"),
        *_required(sa.Boolean, "live"),
    )
    op.create_table(
        "index_pending",
        *_key(sa.Text, "workspace", "memory_id"),
        *_required(sa.Integer, "version"),
        *_required(_TIME, "since"),
    )
    _numbered_table(
        "jobs",
        *_required(sa.Text, "id", "workspace", "kind", "status"),
        *_optional(sa.Text, "idempotency_key", "request_digest"),
        *_required(sa.Integer, "total", "done", "failed"),
        *_required(sa.JSON, "skipped"),
        *_required(sa.Integer, "llm_calls"),
        *_required(sa.BigInteger, "prompt_tokens", "completion_tokens"),
        *_required(_TIME, "created_at"),
        *_optional(_TIME, "started_at", "finished_at"),
    )
    _index("jobs", "id", unique=True)
    _index("jobs", "status", "seq")
    _index("jobs", "workspace", "idempotency_key", unique=True)
    _index("jobs", "workspace", "seq")
    _numbered_table(
        "memories",
        *_required(sa.Text, "workspace", "id", "kind"),
        *_optional(sa.Text, "user"),
        *_required(sa.Text, "status"),
        *_required(sa.Integer, "version"),
        *_required(sa.Text, "when_to_use", "content", "author"),
        *_required(sa.Double, "confidence"),
        *_required(sa.Integer, "support"),
        *_required(sa.JSON, "metadata", "sources", "cues", "edits"),
        *_required(sa.Text, "wording_key"),
        *_required(_TIME, "created_at", "updated_at"),
        *_optional(sa.Text, "embedded_with"),
        *_optional(sa.LargeBinary, "vector"),
        *_optional(_TIME, "valid_from", "valid_to"),
    )
    _index("memories", "workspace", "id", unique=True)
    _index("memories", "workspace", "status", "seq")
    _index("memories", "workspace", "user", "seq")
    _index("memories", "workspace", "wording_key")
    _numbered_table(
        "memory_versions",
        *_required(sa.Text, "workspace", "memory_id"),
        *_required(sa.Integer, "version"),
        *_required(sa.Text, "cause"),
        *_optional(sa.Text, "job_id", "reason"),
        *_required(_TIME, "time"),
        *_required(sa.JSON, "state", "edits"),
    )
    _index("memory_versions", "workspace", "memory_id", "version", unique=True)
    op.create_table(
        "outages",
        *_key(sa.Text, "lane"),
        *_required(_TIME, "since", "paused_until"),
        *_required(sa.JSON, "error"),
    )
    _numbered_table(
        "parts",
        *_required(sa.Text, "id", "job_id", "workspace", "kind"),
        *_required(sa.JSON, "input"),
        *_required(sa.Text, "lane", "status"),
        *_required(sa.Integer, "attempts", "token"),
        *_required(_TIME, "queued_at", "ready_at"),
        *_optional(_TIME, "lease_until", "outage_since"),
        *_optional(sa.JSON, "result", "error"),
    )
    _index("parts", "id", unique=True)
    _index("parts", "job_id")
    _index("parts", "status", "lane", "workspace", "seq")
    _numbered_table(
        "sources",
        *_required(sa.Text, "id", "workspace", "kind", "identity", "digest", "job_id"),
        *_optional(sa.Text, "part_id", "task_id", "run_id", "user"),
        *_optional(sa.Double, "score", "judged_score"),
        *_optional(_TIME, "time"),
        *_optional(sa.Text, "replaced_by"),
        *_required(_TIME, "created_at"),
        *_optional(_TIME, "learned_at"),
        *_required(sa.JSON, "content"),
    )
    _index("sources", "workspace", "id", unique=True)
    _index("sources", "workspace", "identity")
    _index("sources", "workspace", "seq")
    _index("sources", "workspace", "task_id", "seq")
    _index("sources", "workspace", "user", "seq")
    op.create_table("turns", *_key(sa.Text, "lane", "workspace"), *_required(_TIME, "served_at"))
    _index("turns", "lane", "served_at")
    op.create_table(
        "workspaces",
        sa.Column("seq", _SEQ, primary_key=True),
        *_required(sa.Text, "name"),
        *_required(_TIME, "created_at"),
    )
    _index("workspaces", "name", unique=True)
    op.create_table(
        "contribution_sources",
        *_key(sa.BigInteger, "contribution"),
        *_key(sa.Text, "source_id"),
        *_required(sa.Boolean, "learned_from"),
        _belongs("fk_contribution_sources", contribution="contributions.seq"),
    )
    _index("contribution_sources", "source_id")


def _personal_memory() -> None:
    _numbered_table(
        "personal_messages",
        *_required(sa.Text, "workspace", "source_id", "conversation"),
        *_required(sa.Integer, "position"),
        *_required(sa.Text, "key"),
        *_optional(sa.Text, "message_id"),
        *_required(sa.Text, "time"),
        *_optional(_TIME, "conversation_time"),
        *_required(sa.Boolean, "ends_source"),
        *_optional(sa.Text, "replaced_by"),
        *_required(sa.Integer, "piece"),
        *_optional(sa.Text, "statements_part", "facts_part"),
        _belongs(
            "fk_personal_messages_source", workspace="sources.workspace", source_id="sources.id"
        ),
    )
    _index("personal_messages", "workspace", "conversation", "position")
    _index("personal_messages", "workspace", "conversation", "key")
    _index("personal_messages", "workspace", "source_id", "piece")
    _index("personal_messages", "replaced_by")
    op.create_table(
        "personal_claims",
        *_key(sa.BigInteger, "contribution"),
        *_required(sa.BigInteger, "message"),
        *_required(sa.Text, "workspace", "user", "step"),
        *_required(_TIME, "time"),
        *_required(sa.Text, "slot", "value"),
        *_required(sa.Boolean, "single"),
        *_required(sa.JSON, "rivals", "compatible"),
        _belongs("fk_personal_claims_contribution", contribution="contributions.seq"),
        _belongs("fk_personal_claims_message", message="personal_messages.seq"),
    )
    _index("personal_claims", "workspace", "slot")
    _index("personal_claims", "workspace", "user", "step", "contribution")
    _index("personal_claims", "message")
    op.create_table(
        "profiles",
        *_key(sa.Text, "workspace", "user"),
        *_required(sa.Integer, "version"),
        *_required(_TIME, "updated_at"),
        *_required(sa.JSON, "lines"),
    )
    op.create_table(
        "profile_versions",
        *_key(sa.Text, "workspace", "user"),
        *_key(sa.Integer, "version"),
        *_required(sa.Text, "job_id"),
        *_required(_TIME, "time"),
        *_required(sa.JSON, "edits"),
    )
    op.create_table(
        "profile_pending",
        *_key(sa.Text, "workspace", "user", "memory_id"),
        *_required(_TIME, "since"),
        *_optional(sa.Text, "job_id"),
    )
    _index("profile_pending", "job_id")


def _tool_memory() -> None:
    _numbered_table(
        "tool_calls",
        *_required(sa.Text, "id", "workspace", "tool"),
        *_optional(sa.Text, "given_id"),
        *_required(sa.Text, "job_id"),
        *_optional(sa.Text, "source_id", "user"),
        *_required(sa.Boolean, "success"),
        *_optional(sa.Text, "error_class"),
        *_optional(sa.Double, "seconds"),
        *_optional(sa.BigInteger, "tokens"),
        *_required(_TIME, "time"),
        *_optional(sa.Text, "version", "task_key", "task"),
        *_required(sa.JSON, "input"),
        *_required(sa.Text, "output"),
    )
    _index("tool_calls", "workspace", "id", unique=True)
    _index("tool_calls", "workspace", "tool", "given_id", unique=True)
    _index("tool_calls", "workspace", "tool", "time", "seq")
    _index("tool_calls", "workspace", "tool", "success", "time", "seq")
    _index("tool_calls", "workspace", "tool", "error_class", "time", "seq")
    _index("tool_calls", "workspace", "task_key")
    _index("tool_calls", "workspace", "job_id")
    _index("tool_calls", "workspace", "source_id")
    _index("tool_calls", "workspace", "user")
    op.create_table(
        "tool_tallies",
        *_key(sa.Text, "workspace", "facet", "tool", "key"),
        *_required(sa.BigInteger, "calls", "successes"),
        *_required(_TIME, "last_at"),
        *_required(sa.JSON, "microseconds", "tokens"),
    )
    _index("tool_tallies", "workspace", "facet", "tool", "calls", "key")
    _index("tool_tallies", "workspace", "facet", "tool", "last_at", "key")
    op.create_table(
        "tool_tasks",
        *_key(sa.Text, "workspace", "key"),
        *_required(_TIME, "created_at"),
        *_required(sa.LargeBinary, "terms"),
        *_optional(sa.Text, "embedded_with"),
        *_optional(sa.LargeBinary, "vector"),
    )
    op.create_table(
        "guide_schedule",
        *_key(sa.Text, "workspace", "tool"),
        *_required(sa.BigInteger, "changes"),
        *_optional(_TIME, "first_change_at", "last_change_at", "look_at"),
        *_optional(sa.Text, "job_id"),
        *_optional(_TIME, "submitted_at"),
        *_optional(sa.Text, "trigger"),
        *_required(sa.Integer, "tries"),
        *_optional(sa.Text, "part_id"),
    )
    _index("guide_schedule", "look_at")
    op.create_table(
        "guides",
        *_key(sa.Text, "workspace", "tool"),
        *_required(sa.Text, "job_id"),
        *_required(sa.JSON, "state"),
    )
    op.create_table(
        "guide_verdicts",
        *_key(sa.Text, "workspace", "tool"),
        *_key(sa.BigInteger, "call_seq"),
        *_required(sa.Text, "job_id", "model"),
        *_required(sa.Boolean, "useless"),
        *_required(sa.Text, "reason"),
    )
    _numbered_table(
        "guide_edits",
        *_required(sa.Text, "workspace", "tool", "bullet_id", "job_id", "model"),
        *_optional(sa.Text, "text"),
        *_required(sa.JSON, "call_seqs"),
        *_optional(sa.Text, "withdrawn_by"),
        *_required(_TIME, "created_at"),
    )
    _index("guide_edits", "job_id")
    _index("guide_edits", "workspace", "tool", "bullet_id", "seq")


def _keys_and_undo() -> None:
    op.create_table(
        "api_keys",
        sa.Column("seq", _SEQ, primary_key=True),
        *_required(sa.Text, "name", "secret_hash", "role"),
        *_optional(sa.JSON, "workspaces"),
        *_optional(sa.Double, "requests_per_second"),
        *_required(_TIME, "created_at"),
        *_optional(_TIME, "revoked_at"),
    )
    _index("api_keys", "name", unique=True)
    op.create_table(
        "token_use",
        *_key(sa.Text, "workspace"),
        *_key(sa.Date, "day"),
        *_required(sa.BigInteger, "tokens"),
    )
    _numbered_table(
        "audit",
        *_required(sa.Text, "workspace"),
        *_required(_TIME, "time"),
        *_required(sa.Text, "actor", "action"),
        *_optional(sa.Text, "target", "reason"),
    )
    _index("audit", "workspace", "seq")
    _index("audit", "workspace", "target")
    op.create_table(
        "reverts", *_key(sa.Text, "job_id"), *_required(sa.Text, "workspace", "reverted_by")
    )
    op.create_table(
        "sealed_sources",
        *_key(sa.Text, "workspace", "source_id"),
        *_required(sa.Boolean, "expired"),
        _belongs("fk_sealed_sources_source", workspace="sources.workspace", source_id="sources.id"),
    )
    op.create_table(
        "former_calls",
        *_required(sa.Text, "workspace", "tool"),
        *_optional(sa.Text, "source_id", "user"),
    )
    _index("former_calls", "workspace")


def _outcomes() -> None:
    _numbered_table(
        "runs",
        *_required(sa.Text, "workspace", "key"),
        *_optional(sa.Text, "user"),
        *_optional(sa.Integer, "experiment"),
        *_optional(sa.Boolean, "withheld"),
        *_optional(sa.Double, "score", "reported"),
        *_optional(sa.Text, "source_id"),
        *_required(_TIME, "updated_at"),
        *_optional(_TIME, "reported_at"),
    )
    _index("runs", "workspace", "key", unique=True)
    _index("runs", "workspace", "experiment", "seq")
    _index("runs", "workspace", "updated_at")
    _index("runs", "workspace", "user")
    op.create_table(
        "servings",
        *_key(sa.Text, "workspace", "run", "memory_id"),
        *_required(sa.Boolean, "shown"),
        *_optional(sa.Integer, "trial"),
        *_required(sa.Boolean, "withheld"),
    )
    _index("servings", "workspace", "memory_id")
    op.create_table(
        "memory_outcomes",
        *_key(sa.Text, "workspace", "memory_id"),
        *_required(sa.BigInteger, "served", "scored"),
        *_required(sa.Double, "score_sum"),
        *_required(sa.Integer, "trials"),
        *_required(sa.BigInteger, "spared_until"),
        *_optional(sa.JSON, "trial"),
    )
    op.create_table(
        "holdouts",
        *_key(sa.Text, "workspace"),
        *_required(sa.Double, "holdout"),
        *_required(sa.JSON, "holdout_kinds"),
        *_required(sa.Integer, "experiment"),
    )
    op.create_table(
        "experiments",
        *_key(sa.Text, "workspace"),
        *_key(sa.Integer, "number"),
        *_required(sa.Double, "holdout"),
        *_required(sa.JSON, "holdout_kinds"),
        *_required(_TIME, "started_at"),
        *_optional(_TIME, "ended_at"),
        *_optional(sa.JSON, "expired"),
    )
    _numbered_table(
        "run_fences", *_required(sa.Text, "workspace", "key"), *_required(_TIME, "created_at")
    )
    _index("run_fences", "workspace", "seq")


def _imports() -> None:
    op.create_table(
        "import_uploads",
        *_key(sa.Text, "id"),
        *_required(sa.Text, "workspace"),
        *_optional(sa.Text, "job_id"),
        *_required(_TIME, "touched_at"),
    )
    op.create_table(
        "import_chunks",
        *_key(sa.Text, "upload_id"),
        *_key(sa.Integer, "number"),
        *_required(sa.Text, "workspace"),
        *_required(sa.JSON, "records"),
        *_optional(sa.JSON, "prepared"),
    )


def _numbered_table(name: str, *items: sa.schema.SchemaItem) -> None:
    seq = sa.Column("seq", _SEQ, primary_key=True)
    op.create_table(name, seq, *items, sqlite_autoincrement=True)


def _key(type_: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, type_, primary_key=True, autoincrement=False) for name in names]


def _required(type_: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, type_, nullable=False) for name in names]


def _optional(type_: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, type_) for name in names]


def _belongs(name: str, **to: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(list(to), list(to.values()), name=name, ondelete="CASCADE")


def _index(table: str, *columns: str, unique: bool = False) -> None:
    op.create_index("_".join(["ix", table, *columns]), table, list(columns), unique=unique)
