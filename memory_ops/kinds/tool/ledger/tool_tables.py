"""The tables of tool memory. The calls are the truth, and tallies and tasks follow from them."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
)

from memory_ops.ledger.schema import Instant, Json, required, schema, seq


def _report_columns() -> list[Column[Any]]:
    return [
        required("id", Text),
        required("workspace", Text),
        required("tool", Text),
        Column("given_id", Text),  # the caller's, or the model's
        required("job_id", Text),
        Column("source_id", Text),  # the trajectory that it was part of
        Column("user", Text),
        required("success", Boolean),
        Column("error_class", Text),
        Column("seconds", Double),
        Column("tokens", BigInteger),
        required("time", Instant),
        Column("time_margin", Double),
        Column("version", Text),
        Column("task", Text),
        required("input", Json),
        required("output", Text),
        Column("repeat_key", Text),
    ]


# One row for each call, however many ways it arrived.
tool_calls = Table(
    "tool_calls",
    schema,
    seq(),
    *_report_columns(),
    Column("task_key", Text),
    Column("facts", Json),  # what its run knew when it was made; null until rules need that
    # The rest is for finding a call's other report. `way` is null once that has come.
    Column("way", Text),  # "direct" or "run"
    Column("input_key", Text),
    Column("output_key", Text),
    Column("not_before", Instant),
    Column("not_after", Instant),
    Index(None, "workspace", "id", unique=True),
    Index(None, "workspace", "repeat_key"),
    Index(None, "workspace", "tool", "way", "not_after"),
    Index(None, "workspace", "tool", "way", "given_id", "not_after"),
    Index(None, "workspace", "tool", "way", "input_key", "not_after"),
    Index(None, "workspace", "tool", "way", "output_key", "not_after"),
    Index(None, "workspace", "tool", "time", "seq"),
    Index(None, "workspace", "tool", "success", "time", "seq"),
    Index(None, "workspace", "tool", "error_class", "time", "seq"),
    Index(None, "workspace", "task_key"),
    Index(None, "workspace", "job_id"),
    Index(None, "workspace", "source_id"),
    Index(None, "workspace", "user"),
    sqlite_autoincrement=True,
)

# The two reports of a call that arrived both ways, as they came, so that either can be taken back.
paired_calls = Table(
    "paired_calls",
    schema,
    *_report_columns(),
    required("call_id", Text),  # the id of the report that came first
    PrimaryKeyConstraint("workspace", "id"),
    Index(None, "workspace", "call_id"),
    Index(None, "workspace", "repeat_key"),
    Index(None, "workspace", "job_id"),
    Index(None, "workspace", "source_id"),
    Index(None, "workspace", "user"),
)

# Running totals of a tool's calls: all of them, and those of each version, error, hour and day.
tool_tallies = Table(
    "tool_tallies",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("facet", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    required("calls", BigInteger),
    required("successes", BigInteger),
    required("last_at", Instant),
    required("microseconds", Json),
    required("tokens", Json),
    Index(None, "workspace", "facet", "tool", "calls", "key"),
    Index(None, "workspace", "facet", "tool", "last_at", "key"),
)

# What each distinct task is compared by. A row goes with the last call that names it.
tool_tasks = Table(
    "tool_tasks",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    required("created_at", Instant),
    required("terms", LargeBinary),  # little-endian uint32
    Column("embedded_with", Text),  # null while the vector is still to be made
    Column("vector", LargeBinary),  # little-endian float16; null if the model can't read the text
)
