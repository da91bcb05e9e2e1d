"""Operations on API keys."""

from collections.abc import Sequence

from memory_ops.models.base import Page
from memory_ops.models.keys import Access, CreatedKey, Key, Role
from remq._client.exchange import Steps, exchange
from remq._client.paths import segment


def create_key(
    name: str,
    role: Role,
    *,
    workspaces: Sequence[str] | None = None,
    requests_per_second: float | None = None,
) -> Steps[CreatedKey]:
    """From the first key on, the gateway needs one. The answer alone holds the `secret`."""
    body = {
        "name": name,
        "role": role,
        "workspaces": workspaces,
        "requests_per_second": requests_per_second,
    }
    return exchange(CreatedKey, "POST", "/v1/keys", body=body)


def list_keys(*, limit: int = 100, cursor: str | None = None) -> Steps[Page[Key]]:
    return exchange(Page[Key], "GET", "/v1/keys", limit=limit, cursor=cursor)


def revoke_key(name: str) -> Steps[Key]:
    return exchange(Key, "DELETE", f"/v1/keys/{segment(name)}")


def get_access() -> Steps[Access]:
    """The name, role and workspaces of this client's own key."""
    return exchange(Access, "GET", "/v1/access")
