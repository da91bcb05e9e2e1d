"""Making and revoking API keys."""

import hashlib
import secrets

from memory_ops.ledger import audit, keys
from memory_ops.ledger.database import Ledger
from memory_ops.models.caller import KEYLESS, current_caller
from memory_ops.models.errors import Conflict, NotFound
from memory_ops.models.keys import Access, CreatedKey, Key, NewKey
from memory_ops.models.workspaces import WHOLE_STORE, check_name

_FROM_SETTINGS = NewKey(name="admin_key", role="admin")


def create_key(ledger: Ledger, key: NewKey) -> CreatedKey:
    for number, workspace in enumerate(key.workspaces or []):
        check_name(workspace, f"workspaces[{number}]")
    secret = f"remq_{secrets.token_urlsafe(32)}"
    with ledger.write(WHOLE_STORE) as db:
        taken = keys.named(db, key.name)
        if (taken and not taken.revoked_at) or key.name == _FROM_SETTINGS.name:
            raise Conflict("this name is in use", code="key_exists", field="name")
        keys.put(db, key, hashed(secret))
        audit.record(db, WHOLE_STORE, "key.created", key.name)
        return CreatedKey(**dict(_found(keys.named(db, key.name))), secret=secret)


def current_access() -> Access:
    caller = current_caller.get()
    return Access(
        name=None if caller is KEYLESS else caller.name,
        role=caller.role,
        workspaces=None if caller.workspaces is None else sorted(caller.workspaces),
    )


def revoke_key(ledger: Ledger, name: str) -> Key:
    with ledger.write(WHOLE_STORE) as db:
        if not _found(keys.named(db, name)).revoked_at:
            keys.revoke(db, name)
            audit.record(db, WHOLE_STORE, "key.revoked", name)
        return _found(keys.named(db, name))


def adopt_admin_key(ledger: Ledger, secret: str) -> None:
    """Store the key that the settings give, in place of the one that they gave before."""
    with ledger.write(WHOLE_STORE) as db:
        if hashed(secret) not in keys.by_secret_hash(db):
            audit.record(db, WHOLE_STORE, "key.created", _FROM_SETTINGS.name)
        keys.put(db, _FROM_SETTINGS, hashed(secret))


def hashed(secret: str) -> str:
    """A key is long and random, so a slow hash would add only latency."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _found(key: Key | None) -> Key:
    if key is None:
        raise NotFound("there is no such key")
    return key
