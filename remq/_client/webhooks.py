"""Operations on a workspace's webhooks."""

from collections.abc import Sequence

from memory_ops.models.base import Page
from memory_ops.models.webhooks import CreatedWebhook, EventType, Webhook
from remq._client.exchange import Steps, exchange
from remq._client.paths import in_workspace


def create_webhook(
    workspace: str, name: str, url: str, *, events: Sequence[EventType] | None = None
) -> Steps[CreatedWebhook]:
    """Have `events`, by default all, sent to `url`. The answer alone holds the `secret`."""
    body = {"name": name, "url": url, "events": events}
    return exchange(CreatedWebhook, "POST", in_workspace(workspace, "webhooks"), body=body)


def list_webhooks(
    workspace: str, *, limit: int = 100, cursor: str | None = None
) -> Steps[Page[Webhook]]:
    """Each with its state, its counts and its last error."""
    path = in_workspace(workspace, "webhooks")
    return exchange(Page[Webhook], "GET", path, limit=limit, cursor=cursor)


def edit_webhook(
    workspace: str,
    name: str,
    *,
    url: str | None = None,
    events: Sequence[EventType] | None = None,
    enabled: bool | None = None,
) -> Steps[Webhook]:
    """If it is then on, the events that wait for it are sent at once."""
    body = {"url": url, "events": events, "enabled": enabled}
    return exchange(Webhook, "PATCH", in_workspace(workspace, "webhooks", name), body=body)


def delete_webhook(workspace: str, name: str) -> Steps[Webhook]:
    """The events that wait for it go too."""
    return exchange(Webhook, "DELETE", in_workspace(workspace, "webhooks", name))
