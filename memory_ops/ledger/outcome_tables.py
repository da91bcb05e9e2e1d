"""The tables of outcomes. None holds a query or a `run_id`."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
)

from memory_ops.ledger.schema import Instant, Json, required, schema, seq

# Made by a run's first retrieval or by its score, whichever arrives first.
runs = Table(
    "runs",
    schema,
    seq(),
    required("workspace", Text),
    required("key", Text),  # this and the next are explained in outcomes/identity.py
    Column("name", Text),
    Column("seed", Text),  # of its draws; null until a retrieval is recorded
    Column("user", Text),
    Column("experiment", Integer),  # null until a retrieval is recorded; 0 if it belongs to none
    Column("withheld", Boolean),  # its arm; null until it asks for a kind that is under test
    Column("score", Double),
    Column("reported", Double),  # the last score that was sent without a trajectory
    Column("reported_at", Instant),
    Column("feedback", Text),  # an outcome's, until its trajectory arrives and takes it
    Column("source_id", Text),  # the last trajectory that gave a score
    required("updated_at", Instant),
    Index(None, "workspace", "key", unique=True),
    Index(None, "workspace", "experiment", "seq"),
    Index(None, "workspace", "updated_at"),
    Index(None, "workspace", "user"),
    Index(None, "workspace", "name"),
    sqlite_autoincrement=True,
)

servings = Table(
    "servings",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("run", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    required("shown", Boolean),
    Column("trial", Integer),
    required("withheld", Boolean),  # the run's arm in that trial
    Index(None, "workspace", "memory_id"),
)

stopped_calls = Table(
    "stopped_calls",
    schema,
    seq(),
    required("workspace", Text),
    required("run", Text),
    required("tool", Text),
    required("input", Json),
    required("rules", Text),  # the ids of its warnings, with spaces between
    required("time", Instant),
    Index(None, "workspace", "run"),
    Index(None, "workspace", "tool", "seq"),
    Index(None, "workspace", "time"),
    sqlite_autoincrement=True,
)

# Running sums, which outlive the runs that retention removes.
memory_outcomes = Table(
    "memory_outcomes",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),
    required("served", BigInteger),
    required("scored", BigInteger),
    required("score_sum", Double),
    required("trials", Integer),  # how many it has had, with the open one
    required("spared_until", BigInteger),  # no new trial until `scored` reaches this
    Column("trial", Json),  # the open one
    Column("stopped", BigInteger, nullable=False, server_default="0"),  # calls, by a rule
)

holdouts = Table(
    "holdouts",
    schema,
    Column("workspace", Text, primary_key=True),
    required("holdout", Double),
    required("holdout_kinds", Json),
    required("experiment", Integer),  # 0 while the holdout is 0
)

experiments = Table(
    "experiments",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    required("holdout", Double),
    required("holdout_kinds", Json),
    required("started_at", Instant),
    Column("ended_at", Instant),
    Column("expired", Json),  # the sums of the runs that retention has removed
)

# Hashes of the users and runs that were just erased. See outcomes/forget.py.
run_fences = Table(
    "run_fences",
    schema,
    seq(),
    required("workspace", Text),
    required("key", Text),
    required("created_at", Instant),
    Index(None, "workspace", "seq"),
    sqlite_autoincrement=True,
)
