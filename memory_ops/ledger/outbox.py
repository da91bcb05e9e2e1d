"""Webhooks' tables, and putting events into them."""

from collections.abc import Sequence

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    select,
)

from memory_ops.ledger.schema import Instant, Json, required, schema, seq
from memory_ops.models.ids import new_id, now
from memory_ops.models.webhooks import EventType

webhooks = Table(
    "webhooks",
    schema,
    seq(),
    required("id", Text),
    required("workspace", Text),
    required("name", Text),
    required("url", Text),
    required("secret", Text),
    required("events", Json),
    required("enabled", Boolean),
    required("created_at", Instant),
    required("ready_at", Instant),  # when its lease or its pause ends
    Column("claim", Text),  # of the worker that is sending to it
    required("failures", Integer),  # rounds in a row that found its receiver down
    Column("failing_since", Instant),
    required("delivered", BigInteger),
    required("dropped", BigInteger),
    Column("last_delivered_at", Instant),
    Column("last_error", Text),
    Column("last_error_at", Instant),
    Column("verdict", Text),  # the impact verdict that it knows of; null if it doesn't ask
    required("run_changes", BigInteger),  # rises whenever that verdict may have changed
    required("run_changes_seen", BigInteger),
    Index(None, "id", unique=True),
    Index(None, "workspace", "name", unique=True),
)

# One row for each event and webhook, until it is delivered or given up on.
webhook_events = Table(
    "webhook_events",
    schema,
    Column("id", Text, primary_key=True),
    required("workspace", Text),
    required(
        "webhook_id",
        Text,
        ForeignKey("webhooks.id", ondelete="CASCADE", name="fk_webhook_events_webhook"),
    ),
    required("type", Text),
    required("data", Json),  # ids, never text
    required("created_at", Instant),
    required("due_at", Instant),
    required("attempts", Integer),
    Column("first_failed_at", Instant),
    Index(None, "webhook_id", "due_at"),
)

_OF_WORKSPACE = webhooks.c.workspace == bindparam("of")
_LISTENING = select(webhooks.c.id, webhooks.c.events).where(_OF_WORKSPACE, webhooks.c.enabled)
_RUNS_CHANGED = (
    webhooks.update()
    .where(_OF_WORKSPACE, webhooks.c.verdict.is_not(None))
    .values(run_changes=webhooks.c.run_changes + 1)
)


def add(db: Connection, workspace: str, event: EventType, **ids: str | int | None) -> None:
    """Call it in the transaction that makes the change. With no webhook it only reads an index."""
    listening = db.execute(_LISTENING, {"of": workspace})
    add_for(db, workspace, [its.id for its in listening if event in its.events], event, **ids)


def add_for(
    db: Connection,
    workspace: str,
    webhook_ids: Sequence[str],
    event: EventType,
    **ids: str | int | None,
) -> None:
    if webhook_ids:
        time = now()
        row = {"workspace": workspace, "type": event, "data": ids, "attempts": 0}
        row |= {"created_at": time, "due_at": time}
        rows = [{**row, "id": new_id(), "webhook_id": id_} for id_ in webhook_ids]
        db.execute(webhook_events.insert(), rows)


def verdict_may_have_changed(db: Connection, workspace: str) -> None:
    """Working it out reads all of an experiment's runs, which is too slow for a writer's lock."""
    db.execute(_RUNS_CHANGED, {"of": workspace})
