"""Adding, changing and removing a workspace's webhooks."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, workspaces
from memory_ops.ledger.pages import Paging
from memory_ops.models.base import Page
from memory_ops.models.errors import CallerError, Conflict, NotFound
from memory_ops.models.webhooks import (
    EVENT_TYPES,
    CreatedWebhook,
    NewWebhook,
    Webhook,
    WebhookEdit,
)
from memory_ops.outcomes.experiment import measure
from memory_ops.webhooks.addresses import read_url, resolve
from memory_ops.webhooks.ledger import endpoints
from memory_ops.webhooks.signing import new_secret

_MOST_IN_A_WORKSPACE = 20


def create_webhook(engine: Engine, workspace: str, new: NewWebhook) -> CreatedWebhook:
    host, secret = _checked_host(engine, new.url), new_secret()
    events = list(dict.fromkeys(new.events or EVENT_TYPES))
    with engine.ledger.write(workspace) as db:
        if endpoints.named(db, workspace, new.name):
            raise Conflict("this name is in use", code="webhook_exists", field="name")
        if endpoints.count(db, workspace) >= _MOST_IN_A_WORKSPACE:
            raise CallerError(
                f"a workspace may have at most {_MOST_IN_A_WORKSPACE} webhooks",
                code="too_many_webhooks",
            )
        workspaces.ensure(db, workspace)
        endpoints.insert(db, workspace, new.name, new.url.strip(), secret, events)
        audit.record(db, workspace, "webhook.created", new.name, f"It leads to {host}.")
        created = _found(db, workspace, new.name)
        _watch_verdict(db, workspace, created)
    return CreatedWebhook(**dict(created), secret=secret)


def list_webhooks(engine: Engine, workspace: str, paging: Paging) -> Page[Webhook]:
    with engine.ledger.read() as db:
        return endpoints.list_page(db, workspace, paging)


def edit_webhook(engine: Engine, workspace: str, name: str, edit: WebhookEdit) -> Webhook:
    changes = [] if edit.url is None else [f"It leads to {_checked_host(engine, edit.url)}."]
    with engine.ledger.write(workspace) as db:
        old = _found(db, workspace, name)
        events = list(dict.fromkeys(edit.events or old.events))
        enabled = old.state != "off" if edit.enabled is None else edit.enabled
        endpoints.edit(db, old.id, (edit.url or old.url).strip(), events, enabled)
        if edit.events:
            changes.append(f"It gets {', '.join(events)}.")
        if edit.enabled is not None:
            changes.append(f"It is {'on' if enabled else 'off'}.")
        audit.record(db, workspace, "webhook.edited", name, " ".join(changes))
        new = _found(db, workspace, name)
        if _watches(new) != _watches(old):
            _watch_verdict(db, workspace, new)
    return new


def delete_webhook(engine: Engine, workspace: str, name: str) -> Webhook:
    """The events that wait for it go too."""
    with engine.ledger.write(workspace) as db:
        old = _found(db, workspace, name)
        endpoints.delete(db, old.id)
        audit.record(db, workspace, "webhook.deleted", name)
    return old


def _checked_host(engine: Engine, url: str) -> str:
    """The audit log gets no more than this, since a path may hold a token."""
    target = read_url(url)
    resolve(target, engine.settings.webhooks.allowed_networks)
    return target.authority


def _watches(webhook: Webhook) -> bool:
    return webhook.state != "off" and "impact.changed" in webhook.events


def _watch_verdict(db: Connection, workspace: str, webhook: Webhook) -> None:
    verdict = measure(db, workspace).verdict if _watches(webhook) else None
    endpoints.set_verdict(db, webhook.id, verdict)


def _found(db: Connection, workspace: str, name: str) -> Webhook:
    if not (webhook := endpoints.named(db, workspace, name)):
        raise NotFound("there is no such webhook")
    return webhook
