"""Who may come in by which listener, and how the gateway is told which it was."""

import ipaddress
from contextlib import closing

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from memory_ops.ledger import keys
from memory_ops.ledger.database import open_ledger
from memory_ops.lifecycle.keys import adopt_admin_key
from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._runtime.wiring import LISTENER, ListenerKind

FORWARDED_FROM = "remq-listener"
"""The header by which a gateway that forwards to the folder's owner names its kind of listener."""


def listener_kind_of(settings: Settings, address: str) -> ListenerKind:
    """The kind of a listener on `address`, if it may be opened at all."""
    loopback = ipaddress.ip_address(address).is_loopback
    with closing(open_ledger(settings)) as ledger:
        if settings.admin_key:
            adopt_admin_key(ledger, settings.admin_key.get_secret_value())
        with ledger.read() as db:
            locked = bool(keys.by_secret_hash(db))
    if not (loopback or locked or settings.open_to_network):
        raise SettingsError(
            f"anyone who can reach {settings.host} could read and erase every memory. Make a key "
            "(`remq keys create NAME --role admin`), set admin_key, or set open_to_network"
        )
    return "loopback" if loopback else "network"


def behind_private_socket(app: ASGIApp) -> ASGIApp:
    async def enter(scope: Scope, receive: Receive, send: Send) -> None:
        scope[LISTENER] = Headers(scope=scope).get(FORWARDED_FROM, "private")
        await app(scope, receive, send)

    return enter
