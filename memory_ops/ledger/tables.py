"""The tables that every kind of memory shares."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)

from memory_ops.ledger.schema import Instant, Json, index_where_set, required, schema, seq

workspaces = Table(
    "workspaces",
    schema,
    seq(),
    required("name", Text),
    required("created_at", Instant),
    Column("single_user", Boolean),
    Column("review", Boolean),
    Column("rewording", Boolean),  # true until its shared text has been derived again
    Index(None, "name", unique=True),
)

jobs = Table(
    "jobs",
    schema,
    seq(),
    required("id", Text),
    required("workspace", Text),
    required("kind", Text),
    required("status", Text),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    required("total", Integer),
    required("done", Integer),
    required("failed", Integer),
    required("skipped", Json),  # on arrival; each part has its own
    required("llm_calls", Integer),
    required("prompt_tokens", BigInteger),
    required("completion_tokens", BigInteger),
    required("created_at", Instant),
    Column("started_at", Instant),
    Column("finished_at", Instant),
    Index(None, "id", unique=True),
    Index(None, "workspace", "idempotency_key", unique=True),
    Index(None, "workspace", "seq"),
    Index(None, "status", "seq"),
    sqlite_autoincrement=True,
)

parts = Table(
    "parts",
    schema,
    seq(),
    required("id", Text),
    required("job_id", Text),
    required("workspace", Text),
    required("kind", Text),
    required("input", Json),  # ids, never text
    required("queue", Text),
    required("status", Text),
    required("attempts", Integer),
    required("token", Integer),  # rises with each claim, which fences off the earlier ones
    required("queued_at", Instant),
    required("ready_at", Instant),
    Column("lease_until", Instant),
    Column("outage_since", Instant),
    Column("result", Json),  # set by the commit; from then on only indexing is left
    Column("error", Json),
    Column("traceparent", Text),  # of the request that brought it, if Remq is traced
    Index(None, "id", unique=True),
    Index(None, "job_id"),
    Index(None, "status", "queue", "workspace", "seq"),
    sqlite_autoincrement=True,
)

# A queue has a row here from the start of an outage until one of its parts works again.
outages = Table(
    "outages",
    schema,
    Column("queue", Text, primary_key=True),
    required("since", Instant),
    required("paused_until", Instant),
    required("error", Json),
)

sources = Table(
    "sources",
    schema,
    seq(),
    required("id", Text),
    required("workspace", Text),
    required("kind", Text),
    required("identity", Text),
    required("digest", Text),
    required("job_id", Text),
    Column("part_id", Text),  # the part that learns it
    Column("task_id", Text),
    Column("run_id", Text),
    Column("user", Text),
    Column("score", Double),  # the run's latest, which it is learned with
    Column("sent_score", Double),  # the one that came with this form
    Column("reported", Double),  # the last one that came by itself
    Column("reported_at", Instant),
    Column("judged_score", Double),
    Column("run_name", Text),  # a hash of `run_id`
    Column("opening", Text),  # this and the next two are explained in histories.py
    Column("history", Text),
    Column("length", Integer),
    Column("grew_into", Text),  # the form that holds its messages, which it then doesn't
    Column("due_at", Instant),  # set while it waits to be learned with no job for that
    Column("time", Instant),
    Column("replaced_by", Text),
    required("created_at", Instant),
    Column("learned_at", Instant),
    required("content", Json),
    Column("tags", Json, nullable=False, server_default="[]"),
    Index(None, "workspace", "id", unique=True),
    Index(None, "workspace", "identity"),
    index_where_set("task_id", "workspace", "task_id", "seq"),
    index_where_set("run_name", "workspace", "run_name"),
    index_where_set("opening", "workspace", "opening", "history"),
    index_where_set("due_at", "due_at"),
    Index(None, "workspace", "seq"),
    sqlite_autoincrement=True,
)

# What each source taught, unchanged. Taking it back sets `withdrawn_by`, and removes nothing.
contributions = Table(
    "contributions",
    schema,
    seq(),
    required("workspace", Text),
    required("memory_id", Text),
    required("job_id", Text),
    required("origin_id", Text),  # the source that it counts as support from
    required("repeat_key", Text),
    Column("withdrawn_by", Text),
    required("created_at", Instant),
    required("draft", Json),
    Index(None, "workspace", "memory_id", "seq"),
    Index(None, "workspace", "repeat_key"),
    Index(None, "job_id"),
    sqlite_autoincrement=True,
)

contribution_sources = Table(
    "contribution_sources",
    schema,
    Column(
        "contribution",
        BigInteger,
        ForeignKey("contributions.seq", ondelete="CASCADE", name="fk_contribution_sources"),
        primary_key=True,
    ),
    Column("source_id", Text, primary_key=True),
    required("learned_from", Boolean),  # false if it was only there to be compared with
    Index(None, "source_id"),
)

# Derived from contributions and edits.
memories = Table(
    "memories",
    schema,
    seq(),
    required("workspace", Text),
    required("id", Text),
    required("kind", Text),
    Column("user", Text),
    required("status", Text),
    required("version", Integer),
    required("when_to_use", Text),
    required("content", Text),
    required("author", Text),
    required("confidence", Double),
    required("support", Integer),
    required("metadata", Json),
    required("sources", Json),
    required("cues", Json),
    required("edits", Json),
    required("wording_key", Text),
    required("created_at", Instant),
    required("updated_at", Instant),
    Column("embedded_with", Text),  # null while the vector is still to be made
    Column("vector", LargeBinary),  # little-endian float16; null if the model can't read the text
    Column("valid_from", Instant),
    Column("valid_to", Instant),
    Column("private", Json),  # the whole wording, where the memory may show only part of it
    Column("rule_for", Text),  # the tool, if it is a rule
    Column("review", Json),  # what was approved and rejected, and what waits
    Column("awaits_review", Boolean, nullable=False, server_default=false()),
    Column("tags", Json, nullable=False, server_default="[]"),
    Column("learned_at", Instant),
    Column("expires_at", Instant),
    index_where_set("expires_at", "expires_at", "status"),
    Index(None, "workspace", "awaits_review", "seq"),
    index_where_set("rule_for", "workspace", "rule_for"),
    Index(None, "workspace", "id", unique=True),
    Index(None, "workspace", "status", "seq"),
    Index(None, "workspace", "wording_key"),
    Index(None, "workspace", "kind", "author"),
    index_where_set("user", "workspace", "user", "seq"),
    index_where_set("user", "workspace", "user", "valid_from"),
    index_where_set("valid_to", "workspace", "user", "status", "valid_from"),
    sqlite_autoincrement=True,
)

# What each active personal memory is about. Derived from its words, as it is saved.
memory_subjects = Table(
    "memory_subjects",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    required("user", Text),
    required("time", Instant),
    Column("words", Text),  # for a topic of the profile, the part of the memory that is about it
    Column("gist", Text),  # of those words: the allergen or the condition
    ForeignKeyConstraint(
        ["workspace", "memory_id"],
        ["memories.workspace", "memories.id"],
        ondelete="CASCADE",
        name="fk_memory_subjects_memory",
    ),
    Index(None, "workspace", "user", "subject", "time", "memory_id"),
)

memory_versions = Table(
    "memory_versions",
    schema,
    seq(),
    required("workspace", Text),
    required("memory_id", Text),
    required("version", Integer),
    required("cause", Text),
    Column("job_id", Text),
    Column("reason", Text),
    required("time", Instant),
    required("state", Json),
    required("edits", Json),
    Index(None, "workspace", "memory_id", "version", unique=True),
    sqlite_autoincrement=True,
)

# Composed memories whose words don't yet follow from their latest contributions.
compose_pending = Table(
    "compose_pending",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    required("first", BigInteger),  # the `seq` of the earliest of those
    required("since", Instant),
    ForeignKeyConstraint(
        ["workspace", "memory_id"],
        ["memories.workspace", "memories.id"],
        ondelete="CASCADE",
        name="fk_compose_pending_memory",
    ),
)

# Memories whose point may be out of date. A mark can outlive its memory.
index_pending = Table(
    "index_pending",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    required("version", Integer),
    required("since", Instant),
)

index_generations = Table(
    "index_generations",
    schema,
    Column("generation", Text, primary_key=True),
    required("model", Text),
    required("dimensions", Integer),
    required("backend", Text),
    required("live", Boolean),  # true of one at most; the others wait to go live or to be dropped
)


# A user's memories that are new or have changed since their user's profile last saw them.
profile_pending = Table(
    "profile_pending",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    required("since", Instant),
    Column("job_id", Text),  # stays set if that job fails, which puts off the next one
    Index(None, "job_id"),
)
