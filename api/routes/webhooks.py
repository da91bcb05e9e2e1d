from memory_ops.models.base import Page
from memory_ops.models.keys import KeyName
from memory_ops.models.webhooks import CreatedWebhook, NewWebhook, Webhook, WebhookEdit
from memory_ops.webhooks import manage

from ..parameters import WORKSPACE, Paged, TheEngine, WorkspaceName, make_router
from ..permissions import needs

router = make_router("webhooks", f"{WORKSPACE}/webhooks")


@router.post("", status_code=201, openapi_extra=needs("admin"))
def create_webhook(engine: TheEngine, workspace: WorkspaceName, new: NewWebhook) -> CreatedWebhook:
    """Have the workspace's events sent to an address, signed as Standard Webhooks."""
    return manage.create_webhook(engine, workspace, new)


@router.get("", openapi_extra=needs("admin"))
def list_webhooks(engine: TheEngine, workspace: WorkspaceName, paging: Paged) -> Page[Webhook]:
    return manage.list_webhooks(engine, workspace, paging)


@router.patch("/{name}", openapi_extra=needs("admin"))
def edit_webhook(
    engine: TheEngine, workspace: WorkspaceName, name: KeyName, edit: WebhookEdit
) -> Webhook:
    return manage.edit_webhook(engine, workspace, name, edit)


@router.delete("/{name}")
def delete_webhook(engine: TheEngine, workspace: WorkspaceName, name: KeyName) -> Webhook:
    """The events that wait for it go too."""
    return manage.delete_webhook(engine, workspace, name)
