"""Queries on the webhooks themselves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, RowMapping, func, select

from memory_ops.ledger.outbox import webhook_events, webhooks
from memory_ops.ledger.pages import Paging, page
from memory_ops.models.base import Page
from memory_ops.models.ids import new_id, now
from memory_ops.models.outcomes import Verdict
from memory_ops.models.webhooks import Webhook

_WAITING = select(func.count()).where(webhook_events.c.webhook_id == webhooks.c.id)
_SHOWN = select(
    *(column for column in webhooks.c if column.name != "secret"),
    _WAITING.scalar_subquery().label("waiting"),
)
_BEHIND = webhooks.c.run_changes_seen < webhooks.c.run_changes


class Watcher(NamedTuple):
    """A webhook that asks for changes of the impact verdict."""

    id: str
    verdict: Verdict
    run_changes: int


def insert(
    db: Connection, workspace: str, name: str, url: str, secret: str, events: Sequence[str]
) -> str:
    row: dict[str, Any] = {"id": new_id(), "workspace": workspace, "name": name, "url": url}
    row |= {"secret": secret, "events": events, "enabled": True}
    row |= dict.fromkeys(("created_at", "ready_at"), now())
    row |= dict.fromkeys(("failures", "delivered", "dropped", "run_changes", "run_changes_seen"), 0)
    db.execute(webhooks.insert(), row)
    return str(row["id"])


def edit(db: Connection, webhook_id: str, url: str, events: Sequence[str], enabled: bool) -> None:
    """It starts afresh, and what a worker is still hearing from the old address won't count."""
    afresh = {"claim": None, "ready_at": now(), "failures": 0, "failing_since": None}
    this = webhooks.update().filter_by(id=webhook_id)
    db.execute(this.values(url=url, events=events, enabled=enabled, **afresh))
    db.execute(webhook_events.update().filter_by(webhook_id=webhook_id).values(due_at=now()))


def delete(db: Connection, webhook_id: str) -> None:
    db.execute(webhooks.delete().filter_by(id=webhook_id))


def count(db: Connection, workspace: str) -> int:
    return db.execute(select(func.count()).where(webhooks.c.workspace == workspace)).scalar_one()


def named(db: Connection, workspace: str, name: str) -> Webhook | None:
    query = _SHOWN.where(webhooks.c.workspace == workspace, webhooks.c.name == name)
    row = db.execute(query).mappings().first()
    return _webhook(row) if row else None


def list_page(db: Connection, workspace: str, paging: Paging) -> Page[Webhook]:
    query = _SHOWN.where(webhooks.c.workspace == workspace)
    return page(db, query, webhooks.c.seq, paging, _webhook, newest_first=False)


def set_verdict(db: Connection, webhook_id: str, verdict: Verdict | None) -> None:
    db.execute(webhooks.update().filter_by(id=webhook_id).values(verdict=verdict))


def workspaces_behind(db: Connection) -> list[str]:
    """Those whose runs have changed since their verdict was last worked out."""
    behind = select(webhooks.c.workspace).where(_BEHIND, webhooks.c.verdict.is_not(None))
    return list(db.scalars(behind.distinct()))


def watchers(db: Connection, workspace: str) -> list[Watcher]:
    query = select(*webhooks.c[*Watcher._fields]).where(
        webhooks.c.workspace == workspace, webhooks.c.verdict.is_not(None)
    )
    return [Watcher(*row) for row in db.execute(query)]


def mark_seen(db: Connection, watcher: Watcher) -> None:
    this = webhooks.update().filter_by(id=watcher.id)
    db.execute(this.values(run_changes_seen=watcher.run_changes))


def _webhook(row: RowMapping) -> Webhook:
    state = "off" if not row["enabled"] else "failing" if row["failing_since"] else "on"
    return Webhook.model_validate({**row, "state": state})
