"""Queries for a round: one worker's turn at sending a few events to one webhook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Update, and_, bindparam, exists, func, select

from memory_ops.ledger.outbox import webhook_events, webhooks
from memory_ops.ledger.schema import Instant
from memory_ops.models.ids import new_id, now

_NOW = bindparam("now", callable_=lambda: now(), type_=Instant)
_DUE = webhook_events.c.due_at <= _NOW
_READY = and_(
    webhooks.c.enabled,
    webhooks.c.ready_at <= _NOW,
    exists().where(webhook_events.c.webhook_id == webhooks.c.id, _DUE),
)
_ALL_READY = select(webhooks.c.id, webhooks.c.workspace).where(_READY)


class Event(NamedTuple):
    id: str
    type: str
    data: dict[str, Any]
    created_at: datetime
    attempts: int


@dataclass(frozen=True)
class Claim:
    id: str
    name: str
    claim: str
    url: str = field(repr=False)
    secret: str = field(repr=False)
    failures: int
    failing_since: datetime | None


def ready(db: Connection) -> dict[str, str]:
    """The workspace of each webhook that has something to be sent now."""
    return {row.id: row.workspace for row in db.execute(_ALL_READY)}


def claim(db: Connection, webhook_id: str, until: datetime) -> Claim | None:
    take = webhooks.update().where(webhooks.c.id == webhook_id, _READY)
    take = take.values(claim=new_id(), ready_at=until)
    row = db.execute(take.returning(*webhooks.c[*Claim.__dataclass_fields__])).first()
    return Claim(*row) if row else None


def due_events(db: Connection, webhook_id: str, limit: int) -> list[Event]:
    due = select(*webhook_events.c[*Event._fields]).filter_by(webhook_id=webhook_id).where(_DUE)
    return [Event(*row) for row in db.execute(due.order_by(webhook_events.c.due_at).limit(limit))]


def mark_delivered(db: Connection, webhook_id: str, event_ids: Sequence[str]) -> None:
    gone = db.execute(webhook_events.delete().where(webhook_events.c.id.in_(event_ids))).rowcount
    counted = {"delivered": webhooks.c.delivered + gone, "last_delivered_at": now()}
    db.execute(webhooks.update().filter_by(id=webhook_id).values(counted))


def release(db: Connection, held: Claim, ready_at: datetime, *, failing: bool, down: bool) -> bool:
    """False if the claim has passed to another worker, or the webhook was edited or removed."""
    health = {
        "failures": held.failures + 1 if down else 0,
        "failing_since": (held.failing_since or now()) if failing else None,
    }
    this = _this(held).filter_by(claim=held.claim)
    return bool(db.execute(this.values(claim=None, ready_at=ready_at, **health)).rowcount)


def note_error(db: Connection, held: Claim, error: str) -> None:
    db.execute(_this(held).values(last_error=error, last_error_at=now()))


def switch_off(db: Connection, held: Claim) -> None:
    db.execute(_this(held).values(enabled=False, verdict=None))


def put_off(db: Connection, event: Event, until: datetime) -> None:
    first = func.coalesce(webhook_events.c.first_failed_at, _NOW)
    this = webhook_events.update().filter_by(id=event.id)
    db.execute(this.values(attempts=event.attempts + 1, due_at=until, first_failed_at=first))


def drop_hopeless(db: Connection, held: Claim, cutoff: datetime) -> int:
    """Those that have failed since before `cutoff`, or waited since then for a dead receiver."""
    hopeless = webhook_events.c.first_failed_at < cutoff
    if held.failing_since and held.failing_since < cutoff:
        hopeless |= webhook_events.c.created_at < cutoff
    gone = db.execute(webhook_events.delete().filter_by(webhook_id=held.id).where(hopeless))
    if gone.rowcount:
        db.execute(_this(held).values(dropped=webhooks.c.dropped + gone.rowcount))
    return gone.rowcount


def _this(held: Claim) -> Update:
    return webhooks.update().filter_by(id=held.id)
