"""The tables behind tool guides."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from memory_ops.ledger.schema import Instant, Json, required, schema, seq

# Written with every recorded call, so it is kept apart from the guide's larger row.
guide_schedule = Table(
    "guide_schedule",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    required("changes", BigInteger),  # calls added or withdrawn that no job has taken up
    Column("first_change_at", Instant),
    Column("last_change_at", Instant),
    Column("look_at", Instant),  # null while there are no changes
    Column("job_id", Text),  # the latest job
    Column("submitted_at", Instant),
    Column("trigger", Text),
    required("tries", Integer),  # jobs since the last one that committed
    Column("part_id", Text),  # the part that last took its turn
    Index(None, "look_at"),
)

# Derived from calls, verdicts and edits.
guides = Table(
    "guides",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    required("job_id", Text),
    required("state", Json),
)

guide_verdicts = Table(
    "guide_verdicts",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    Column("call_seq", BigInteger, primary_key=True),
    required("job_id", Text),
    required("model", Text),
    required("useless", Boolean),
    required("reason", Text),
)

# The LLM's edits. A bullet reads as its latest edit that has not been withdrawn.
guide_edits = Table(
    "guide_edits",
    schema,
    seq(),
    required("workspace", Text),
    required("tool", Text),
    required("bullet_id", Text),
    required("job_id", Text),
    required("model", Text),
    Column("text", Text),  # null removes the bullet
    required("call_seqs", Json),
    Column("withdrawn_by", Text),
    required("created_at", Instant),
    Index(None, "workspace", "tool", "bullet_id", "seq"),
    Index(None, "job_id"),
    sqlite_autoincrement=True,
)
