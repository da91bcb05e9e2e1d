"""The tables of personal memory."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    Table,
    Text,
)

from memory_ops.ledger.schema import Instant, Json, index_where_set, required, schema, seq
from memory_ops.ledger.tables import sources

index_where_set("user", *sources.c["workspace", "user", "seq"])

# One row for each message of a conversation source, by which it is recognised when it comes again.
personal_messages = Table(
    "personal_messages",
    schema,
    seq(),
    required("workspace", Text),
    required("source_id", Text),
    required("conversation", Text),  # a digest of the user and the conversation's id
    required("position", Integer),
    required("key", Text),  # a digest of the message; with no conversation id, of all up to it
    Column("message_id", Text),
    required("time", Text),  # ISO, since the offset matters
    Column("conversation_time", Instant),
    required("ends_source", Boolean),
    Column("replaced_by", Text),  # the source that holds its edited form
    required("piece", Integer),  # a long source is learned in pieces
    Column("statements_part", Text),
    Column("facts_part", Text),
    ForeignKeyConstraint(
        ["workspace", "source_id"],
        ["sources.workspace", "sources.id"],
        ondelete="CASCADE",
        name="fk_personal_messages_source",
    ),
    Index(None, "workspace", "conversation", "position"),
    Index(None, "workspace", "conversation", "key"),
    Index(None, "workspace", "source_id", "piece"),
    Index(None, "replaced_by"),
    sqlite_autoincrement=True,
)

# What a contribution from a conversation asserts, and when. Validity is derived from these.
personal_claims = Table(
    "personal_claims",
    schema,
    Column(
        "contribution",
        BigInteger,
        ForeignKey("contributions.seq", ondelete="CASCADE", name="fk_personal_claims_contribution"),
        primary_key=True,
    ),
    required(
        "message",
        BigInteger,
        ForeignKey("personal_messages.seq", ondelete="CASCADE", name="fk_personal_claims_message"),
    ),
    required("workspace", Text),
    required("user", Text),
    required("step", Text),  # statements or facts
    required("time", Instant),
    required("slot", Text),  # a digest of the user, the subject and the attribute
    required("value", Text),  # a digest too
    required("single", Boolean),  # whether the slot holds one value at a time
    required("rivals", Json),  # values that the LLM judged to exclude this one
    required("compatible", Json),  # and those that it judged not to
    Index(None, "workspace", "slot"),
    Index(None, "workspace", "user", "step", "contribution"),
    Index(None, "message"),
)

profiles = Table(
    "profiles",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    required("version", Integer),
    required("updated_at", Instant),
    required("lines", Json),
)

profile_versions = Table(
    "profile_versions",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    required("job_id", Text),
    required("time", Instant),
    required("edits", Json),
)
