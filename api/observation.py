"""An id, a metric, a span and a log line for each request."""

import re
import time
from contextlib import AbstractContextManager, nullcontext

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_ops.ledger import metrics
from memory_ops.models.ids import new_id
from memory_ops.telemetry import Attributes, span

from .public_paths import is_public

log = structlog.get_logger()

_HEADER = "x-request-id"
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:-]{1,128}")


class Observation:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        sent = Headers(scope=scope)
        given = sent.get(_HEADER, "")
        request_id = scope[_HEADER] = given if _PLAIN_ID.fullmatch(given) else new_id()
        started, status, job = time.perf_counter(), 500, None

        async def send_with_id(message: Message) -> None:
            nonlocal status, job
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers[_HEADER] = request_id
                status, job = message["status"], headers.get("location", "").partition("/jobs/")[2]
            await send(message)

        with (
            structlog.contextvars.bound_contextvars(request=request_id),
            _span_of(scope["path"], sent.get("traceparent")) as traced,
        ):
            try:
                await self._app(scope, receive, send_with_id)
            finally:
                _record(scope, status, job, time.perf_counter() - started, traced)


def _span_of(path: str, parent: str | None) -> AbstractContextManager[Attributes]:
    """A Remq that exports to itself would otherwise trace its own exports for ever."""
    is_quiet = is_public(path) or path in ("/v1/traces", "/v1/logs", "/metrics")
    return nullcontext({}) if is_quiet else span("request", "SERVER", parent)


def id_header(scope: Scope) -> dict[str, str]:
    return {_HEADER: scope[_HEADER]} if _HEADER in scope else {}


def _record(scope: Scope, status: int, job: str | None, seconds: float, traced: Attributes) -> None:
    route = getattr(scope.get("route"), "name", "none")  # not the path, which holds users' names
    metrics.REQUEST_SECONDS.labels(route, status).observe(seconds)
    traced |= {"name": route, "http.response.status_code": status}
    traced |= {"remq.job": job} if job else {}
    traced |= {"error.type": str(status)} if status >= 500 else {}
    write = log.info if job or status >= 400 else log.debug
    write("request", route=route, status=status, ms=round(seconds * 1_000, 1), job=job or None)
