"""`remq serve`: putting a data folder's gateway on a TCP port."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, aclosing, closing
from types import FrameType

import httpx
import structlog
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._runtime.flower import flower_beside
from remq._runtime.host import Host
from remq._runtime.listeners import FORWARDED_FROM, listener_kind_of
from remq._runtime.service import server_config
from remq._runtime.signals import stop_requests
from remq._runtime.wiring import LISTENER, ListenerKind

log = structlog.get_logger()


def serve(settings: Settings, *, flower: bool, on_listening: Callable[[str], None]) -> None:
    with ExitStack() as stack:
        stop = stack.enter_context(stop_requests())
        listener = stack.enter_context(_bind(settings.host, settings.port))
        address, port = listener.getsockname()[:2]
        listener_kind = listener_kind_of(settings, address)
        host = stack.enter_context(closing(Host(settings)))
        if host.service:
            host.service.warm_up()
        else:
            log.warning("forwarding_to_the_folders_owner", data_dir=str(settings.data_dir))
        if flower:
            broker = host.service.broker if host.service else None
            stack.enter_context(flower_beside(settings, broker))
        on_listening(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        if not stop.is_set():
            _Server(host, listener_kind).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, host: Host, listener_kind: ListenerKind) -> None:
        super().__init__(server_config(self._answer))
        self._host, self._listener_kind = host, listener_kind
        unlimited = httpx.Limits(max_connections=None)  # an SSE client holds one for hours
        transport = httpx.AsyncHTTPTransport(uds=str(host.socket), verify=False, limits=unlimited)
        self._to_owner = httpx.AsyncClient(transport=transport, timeout=None)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if service := self._host.service:
            service.app.state.closing = True
        super().handle_exit(sig, frame)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._host.service is None and not self._host.owner_listens():
            await run_in_threadpool(self._host.attach)
        service, scope[LISTENER] = self._host.service, self._listener_kind
        answer = service.app if service else await self._forward(Request(scope, receive))
        await answer(scope, receive, send)

    async def _forward(self, request: Request) -> Response:
        target = request.scope["raw_path"] + b"?" + request.scope["query_string"]
        sent = self._to_owner.build_request(
            request.method,
            httpx.URL("http://remq", raw_path=target),
            headers=request.headers.raw,
            content=request.stream(),
        )
        sent.headers[FORWARDED_FROM] = self._listener_kind  # in place of any that the caller sent
        try:
            answer = await self._to_owner.send(sent, stream=True)
        except httpx.TransportError:  # the owner has just gone, and we are about to take over
            return Response(status_code=503, headers={"Retry-After": "1"})
        headers = {k: v for k, v in answer.headers.items() if k not in ("date", "server")}
        return StreamingResponse(_body_of(answer), answer.status_code, headers)


async def _body_of(answer: httpx.Response) -> AsyncIterator[bytes]:
    async with aclosing(answer):
        async for chunk in answer.aiter_raw():
            yield chunk


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {host}:{port}: {error.strerror}. Choose with --host and --port"
        ) from error
    # Accepted sockets inherit this. asyncio sets it only on sockets that it made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
