from fastapi import Request

from memory_ops.ledger import keys
from memory_ops.lifecycle import keys as operations
from memory_ops.models.base import Page
from memory_ops.models.keys import CreatedKey, Key, NewKey

from ..parameters import Paged, TheEngine, make_router
from ..permissions import needs

router = make_router("keys", "/v1/keys")


@router.post("", status_code=201, openapi_extra=needs("admin"))
def create_key(engine: TheEngine, key: NewKey, request: Request) -> CreatedKey:
    """From the first key on, every request needs one."""
    created = operations.create_key(engine.ledger, key)
    request.app.state.keyring.reload()
    return created


@router.get("", openapi_extra=needs("admin"))
def list_keys(engine: TheEngine, paging: Paged) -> Page[Key]:
    with engine.ledger.read() as db:
        return keys.list_page(db, paging)


@router.delete("/{name}")
def revoke_key(engine: TheEngine, name: str, request: Request) -> Key:
    """Other gateways refuse it within two seconds."""
    revoked = operations.revoke_key(engine.ledger, name)
    request.app.state.keyring.reload()
    return revoked
