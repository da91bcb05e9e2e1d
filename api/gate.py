"""The gate that every request passes, whatever it asks for: who is it from?"""

from typing import Literal
from urllib.parse import urlsplit

from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from memory_ops.lifecycle.keyring import Keyring
from memory_ops.models.caller import KEYLESS, Caller, current_caller
from memory_ops.models.errors import Forbidden, RemqError
from memory_ops.settings import LOOPBACK_HOSTS

from .problems import problem_of
from .public_paths import is_public

ListenerKind = Literal["private", "loopback", "network"]
"""What the request came in by. Only the data folder's owner can reach the private socket."""

LISTENER = "remq.listener"
"""The key of the ASGI scope under which the listener says so."""

_NOBODY = Caller("(nobody)", "read", frozenset())


class Gate:
    def __init__(self, app: ASGIApp, keyring: Keyring) -> None:
        self._app, self._keyring = app, keyring

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            caller = await self._identify(scope)
        except RemqError as error:
            return await problem_of(error)(scope, receive, send)
        token = current_caller.set(caller)
        try:
            return await self._app(scope, receive, send)
        finally:
            current_caller.reset(token)

    async def _identify(self, scope: Scope) -> Caller:
        listener_kind: ListenerKind = scope.get(LISTENER, "loopback")
        if listener_kind == "private":
            return KEYLESS
        if is_public(scope["path"]):
            return _NOBODY
        headers = Headers(scope=scope)
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        secret = credentials.strip() if scheme.lower() == "bearer" else None
        if self._keyring.needs_reload(secret):
            await run_in_threadpool(self._keyring.reload)
        caller = self._keyring.admit(secret)
        if caller is KEYLESS:
            _refuse_other_sites(headers, listener_kind)
        return caller


def _refuse_other_sites(headers: Headers, listener_kind: ListenerKind) -> None:
    """With no key to steal, any web page could otherwise use a visitor's Remq."""
    host = headers.get("host", "").lower()
    if listener_kind == "loopback" and _name_in(host) not in LOOPBACK_HOSTS:
        raise Forbidden(
            "with no API key, Remq answers only as localhost: make one with `remq keys create`",
            code="foreign_host",
            field="Host",
        )
    if headers.get("origin", f"//{host}").lower().partition("//")[2] != host:
        raise Forbidden(
            "with no API key, Remq answers no other site's pages",
            code="foreign_origin",
            field="Origin",
        )


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
