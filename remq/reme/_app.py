"""ReMe's application object."""

import asyncio
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from remq._distribution import require_server
from remq._per_process import PerProcess
from remq.reme import _arguments
from remq.reme._options import translate
from remq.reme.schema import FlowResponse, dict_to_memory

if TYPE_CHECKING:
    from remq._runtime.host import Host


class ReMeApp:
    """Runs Remq in this process, behind ReMe's Python API.

    Options are ReMe's `key=value` strings, and keywords count as the same. Remq's own settings may
    stand among them, as in `ReMeApp("llm.default.model_name=M", data_dir="memory")`.
    A call starts the app if nothing has. Jobs unfinished at `stop` go on at the next start.
    """

    def __init__(
        self,
        *args: str,
        llm_api_key: str | None = None,
        llm_api_base: str | None = None,
        embedding_api_key: str | None = None,
        embedding_api_base: str | None = None,
        config_path: str | Path | None = None,
        **kwargs: Any,
    ) -> None:
        named = {
            "llm.default.params.api_key": llm_api_key,
            "llm.default.params.base_url": llm_api_base,
            "embedding_model.default.params.api_key": embedding_api_key,
            "embedding_model.default.params.base_url": embedding_api_base,
            "config": config_path,
        }
        texts = [f"{key}={value}" for key, value in kwargs.items() if isinstance(value, str)]
        others = {key: value for key, value in kwargs.items() if not isinstance(value, str)}
        self._options = _arguments.parse([*args, *texts]) | _arguments.flatten(others | named)
        self._launch = translate(self._options, serving=False)
        self._host: Host | None = None
        self._changing = PerProcess(threading.Lock)

    def start(self) -> None:
        self._started()

    def stop(self) -> None:
        with self._changing():
            if self._host is not None:
                from remq.reme._hosts import release

                host, self._host = self._host, None
                release(host)

    async def async_start(self) -> None:
        await asyncio.to_thread(self.start)

    async def async_stop(self) -> None:
        await asyncio.to_thread(self.stop)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def __aenter__(self) -> Self:
        await self.async_start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.async_stop()

    def execute(self, name: str, **fields: Any) -> dict[str, Any]:
        """Run a flow, and return what its HTTP route would. A failure raises a `RemqError`."""
        host = self._started()
        from remq.reme._calls import call

        return call(host, name, fields)

    async def async_execute(self, name: str, **fields: Any) -> dict[str, Any]:
        """`execute`, for asyncio."""
        host = self._host or await asyncio.to_thread(self._started)
        from remq.reme._calls import async_call

        return await async_call(host, name, fields)

    def execute_flow(self, name: str, **fields: Any) -> FlowResponse:
        """`execute`, with objects in place of the dict and of the items of `memory_list`."""
        return _as_objects(self.execute(name, **fields))

    async def async_execute_flow(self, name: str, **fields: Any) -> FlowResponse:
        """`execute_flow`, for asyncio."""
        return _as_objects(await self.async_execute(name, **fields))

    def run_service(self) -> None:
        """Serve HTTP or MCP, as `backend` says, until a signal. Call it on the main thread."""
        require_server()
        from remq.reme._serve import serve

        self.stop()  # the service must own the folder, or its own settings wouldn't apply
        serve(self._options)

    async def _is_ready(self) -> bool:
        return self._host is not None and await asyncio.to_thread(self._host.owner_listens)

    def _started(self) -> "Host":
        with self._changing():
            if self._host is None:
                require_server()
                # `_calls` too, so that no event loop has to wait for its imports.
                from remq.reme import _calls, _hosts  # noqa: F401

                self._host = _hosts.acquire(self._launch)
            return self._host


def _as_objects(envelope: dict[str, Any]) -> FlowResponse:
    response = FlowResponse.model_validate(envelope)
    if memories := response.metadata.get("memory_list"):
        response.metadata["memory_list"] = list(map(dict_to_memory, memories))
    return response
