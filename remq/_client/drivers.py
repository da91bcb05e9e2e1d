"""Running an operation's steps on httpx, blocking or not."""

import asyncio
import functools
import importlib
import inspect
import os
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator
from contextlib import aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, get_args, overload

import httpx

from memory_ops.models.errors import SettingsError
from remq._client.exchange import Send, Steps
from remq._per_process import per_process

P = ParamSpec("P")
T = TypeVar("T")

_DEFAULT_URL = "http://127.0.0.1:8002"
_BLOCK_BYTES = 256 * 1024
TIMEOUT_SECONDS = 60.0

# Or the first request would import them, and a child forked meanwhile would inherit their locks.
for _late in ("encodings.idna", "httpcore"):
    importlib.import_module(_late)


class Driver:
    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        self._options: dict[str, Any] = {
            "base_url": httpx.URL(gateway_url(url)),
            "headers": key_header(api_key),
            "timeout": timeout,
            "verify": httpx.create_ssl_context(),
        }

    @per_process
    def _blocking_http(self) -> httpx.Client:
        """Two processes on one connection would read each other's answers."""
        return httpx.Client(**self._options)


class BlockingDriver(Driver):
    @per_process
    def _http(self) -> httpx.Client:
        return self._blocking_http

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, steps: Steps[T]) -> T:
        try:
            send = next(steps)
            while True:
                if send.delay:
                    time.sleep(send.delay)
                outcome: httpx.Response | httpx.TransportError
                try:
                    outcome = self._send(send)
                except httpx.TransportError as error:
                    outcome = error
                send = steps.send(outcome)
        except StopIteration as end:
            result: T = end.value
            return result

    def _send(self, send: Send) -> httpx.Response:
        request = _request(self._http, send, _blocks(send.upload) if send.upload else None)
        with closing(self._http.send(request, stream=True)) as response:
            if send.download and response.is_success:
                with send.download.open("wb") as file:
                    file.writelines(response.iter_bytes())
            else:
                response.read()
        return response


class _PerLoop:
    """A connection works only on the event loop that opened it."""

    def __get__(self, driver: "AsyncDriver | None", owner: type) -> httpx.AsyncClient:
        if driver is None:
            return self  # type: ignore[return-value]  # only introspection asks the class
        clients, loop = driver._by_loop, asyncio.get_running_loop()
        if loop not in clients:
            for ended in [each for each in list(clients) if each.is_closed()]:
                clients.pop(ended, None)
            clients[loop] = httpx.AsyncClient(**driver._options)
        return clients[loop]


class AsyncDriver(Driver):
    _http = _PerLoop()

    @per_process
    def _by_loop(self) -> dict[asyncio.AbstractEventLoop, httpx.AsyncClient]:
        return {}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _run(self, steps: Steps[T]) -> T:
        try:
            send = next(steps)
            while True:
                await asyncio.sleep(send.delay)
                outcome: httpx.Response | httpx.TransportError
                try:
                    outcome = await self._send(send)
                except httpx.TransportError as error:
                    outcome = error
                send = steps.send(outcome)
        except StopIteration as end:
            result: T = end.value
            return result

    async def _send(self, send: Send) -> httpx.Response:
        request = _request(self._http, send, _async_blocks(send.upload) if send.upload else None)
        async with aclosing(await self._http.send(request, stream=True)) as response:
            if send.download and response.is_success:
                with send.download.open("wb") as file:
                    async for block in response.aiter_bytes():
                        await asyncio.to_thread(file.write, block)
            else:
                await response.aread()
        return response


class operation(Generic[P, T]):
    """A generator of requests, which returns on a blocking client and is awaited on the other."""

    def __init__(self, steps: Callable[P, Steps[T]]) -> None:
        self._steps = steps

    def method_for(self, client: type) -> Any:
        def blocking(driver: BlockingDriver, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return driver._run(self._steps(*args, **kwargs))

        async def awaitable(driver: AsyncDriver, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await driver._run(self._steps(*args, **kwargs))

        method: Any = awaitable if issubclass(client, AsyncDriver) else blocking
        signature = inspect.signature(self._steps)
        this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        functools.update_wrapper(method, self._steps)
        vars(method)["__signature__"] = signature.replace(
            parameters=[this, *signature.parameters.values()],
            return_annotation=get_args(signature.return_annotation)[-1],
        )
        return method

    if TYPE_CHECKING:

        @overload
        def __get__(self, on: BlockingDriver, _: type) -> Callable[P, T]: ...
        @overload
        def __get__(self, on: AsyncDriver, _: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
        def __get__(self, on: Driver, _: type) -> Any: ...


def gateway_url(url: str | None) -> str:
    url = url or os.environ.get("REMQ_URL") or _DEFAULT_URL
    if not url.startswith(("http://", "https://")):
        raise SettingsError(f"url must start with http:// or https://, as {_DEFAULT_URL} does")
    return url


def key_header(api_key: str | None) -> dict[str, str]:
    key = (api_key or os.environ.get("REMQ_API_KEY", "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise SettingsError("api_key holds a character that no key has")
    return {"Authorization": f"Bearer {key}"} if key else {}


def _blocks(path: Path) -> Generator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


async def _async_blocks(path: Path) -> AsyncIterator[bytes]:
    with closing(_blocks(path)) as blocks:
        while block := await asyncio.to_thread(next, blocks, b""):
            yield block


def _request(
    http: httpx.Client | httpx.AsyncClient,
    send: Send,
    upload: Iterator[bytes] | AsyncIterator[bytes] | None,
) -> httpx.Request:
    # A long poll may stay silent for as long as it was asked to wait.
    timeout = (http.timeout.read or TIMEOUT_SECONDS) + send.params.get("wait", 0)
    return http.build_request(
        send.method,
        send.path,
        params=send.params,
        content=upload or send.content,
        headers=send.headers,
        timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
    )
