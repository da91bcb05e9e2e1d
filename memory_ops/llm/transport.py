"""One HTTP exchange through the `openai` package. Slow to import, so import it late.

A blocking client's timeout restarts with every byte, so a server that trickles could hold a
thread for ever. Requests therefore run on a private event loop, where they can be cancelled.
"""

import asyncio
import json
import threading
from concurrent.futures import CancelledError
from urllib.parse import parse_qsl

import httpx2
import openai

from memory_ops.llm.completion import Document
from memory_ops.llm.failures import CLOSED, Cause, Failure
from memory_ops.llm.responses import read_response

_CONNECT_SECONDS = 5.0
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The package would add an organisation, a project and any header from the environment.
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": self.user_agent}


class Transport:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        address, _, query = base_url.partition("?")
        self._authorization = f"Bearer {api_key}" if api_key else openai.omit
        self._client = _Client(
            base_url=address,
            default_query=dict(parse_qsl(query)),
            api_key="unused",  # each request sets its own header, or none
            max_retries=0,
            # Text goes to the configured address and nowhere else.
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        self._lock = threading.Lock()
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="provider", daemon=True)
        self._thread.start()

    def post(self, path: str, body: Document, seconds: float) -> list[Document] | Failure:
        with self._lock:
            if self._closed:
                return CLOSED
            call = asyncio.run_coroutine_threadsafe(self._post(path, body, seconds), self._loop)
        try:
            response = call.result()
        except CancelledError:
            return Failure(CLOSED.cause, text=CLOSED.text, model_ran=True)
        if isinstance(response, Failure):
            return response
        text = response.content.decode(json.detect_encoding(response.content), "replace")
        return read_response(response.status_code, response.headers, text)

    def close(self) -> None:
        """Requests in flight end at once, as an outage."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _post(self, path: str, body: Document, seconds: float) -> httpx2.Response | Failure:
        options: openai.RequestOptions = {
            "headers": {"Authorization": self._authorization},
            "timeout": openai.Timeout(None, connect=min(_CONNECT_SECONDS, seconds / 2)),
        }
        try:
            async with asyncio.timeout(seconds):
                return await self._client.post(
                    path, body=body, cast_to=httpx2.Response, options=options
                )
        except TimeoutError:
            return Failure(Cause.TIMEOUT, model_ran=True)
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            if isinstance(cause := error.__cause__, _NEVER_SENT):
                return Failure(Cause.UNREACHABLE, text=str(cause) or type(cause).__name__)
            return Failure(Cause.CONNECTION_LOST, model_ran=True)

    async def _shut_down(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()
