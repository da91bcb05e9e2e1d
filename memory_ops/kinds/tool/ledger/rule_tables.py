"""The tables behind rules."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Table, Text

from memory_ops.ledger.schema import Json, required, schema

# What is kept beside a rule's memory.
tool_rules = Table(
    "tool_rules",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    Column("rule", Json),  # as it was learned, with words that the memory may not show
    Column("approved", Json),  # as it was approved, while the memory keeps those words
    required("failed", BigInteger),
    required("of", BigInteger),
    required("calls", Json),  # the latest that it applies to, which outlast the window
    required("other_calls", Json),  # and some that worked instead
)

rule_schedule = Table(
    "rule_schedule",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    required("changes", BigInteger),  # only ever rises
    required("looked", BigInteger),  # `changes`, when an update was last considered
    required("seen", BigInteger),  # `changes`, as the latest update read it
    # `changes`, after the latest that may be a failure. 0 once an update has found none.
    Column("doubted", BigInteger, nullable=False, server_default="0"),
    required("examined", BigInteger),  # how many calls that update read
    Column("repeats", Json),  # how the calls went that repeated a failed one
    Column("overdue", Boolean),  # true if no job will bring it up to date
    Index(None, "overdue"),
)
