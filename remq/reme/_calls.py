"""One flow as a request on the private socket, and its answer as a result or an exception."""

import asyncio
import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx
from pydantic_core import PydanticSerializationError, to_jsonable_python

from memory_ops.compat.flows import flow_named
from memory_ops.models.errors import CallerError, NotFound, Outage, PermanentError
from memory_ops.models.refusals import reme_problem_in
from remq._client.exchange import error_of
from remq._runtime.host import Host

Envelope = dict[str, Any]

_TOOL_FLOWS = ("add_tool_call_result", "summary_tool_memory", "retrieve_tool_memory")
# What ReMe, too, answers with `success: false`.
_NOTHING_TO_DO = ("no_valid_calls", "not_found", "invalid_request")


def call(host: Host, name: str, fields: Mapping[str, Any]) -> Envelope:
    request = _request(name, fields)
    transport = httpx.HTTPTransport(uds=str(host.socket), verify=False)
    with _reaching(), httpx.Client(transport=transport, timeout=None) as http:
        with suppress(httpx.ConnectError):  # the one failure after which it is safe to send again
            return _envelope(name, http.send(request))
        host.attach()
        return _envelope(name, http.send(request))


async def async_call(host: Host, name: str, fields: Mapping[str, Any]) -> Envelope:
    """It holds no thread while it waits, and no connection afterwards, so any loop may call."""
    request = await asyncio.to_thread(_request, name, fields)
    transport = httpx.AsyncHTTPTransport(uds=str(host.socket), verify=False)
    with _reaching():
        async with httpx.AsyncClient(transport=transport, timeout=None) as http:
            try:
                answer = await http.send(request)
            except httpx.ConnectError:
                await asyncio.to_thread(host.attach)
                answer = await http.send(request)
    return _envelope(name, answer)


def _request(name: str, fields: Mapping[str, Any]) -> httpx.Request:
    try:
        flow_named(name)
        body = json.dumps(fields, default=to_jsonable_python).encode()
    except NotFound as error:
        raise NotFound(f"{name!r}: {error}") from None
    except (PydanticSerializationError, TypeError, ValueError) as error:
        raise CallerError(f"the fields cannot be written as JSON: {error}") from None
    headers = {"Content-Type": "application/json"}
    return httpx.Request("POST", f"http://remq/{name}", content=body, headers=headers)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise Outage(
            "the process that had the data folder open stopped during the call. A write that it "
            "had accepted goes on: see `remq jobs`",
            code="unreachable",
        ) from error


def _envelope(name: str, answer: httpx.Response) -> Envelope:
    if not answer.is_success:
        raise error_of(reme_problem_in(answer.status_code, answer.content))
    envelope: Envelope = answer.json()
    code = envelope["metadata"].get("error", {}).get("code")
    if code == "wait_ran_out":
        warnings.warn(envelope["answer"], stacklevel=2)
    elif code and not (name in _TOOL_FLOWS and code in _NOTHING_TO_DO):
        # AgentScope never looks at `success`, and would report this as recorded.
        raise PermanentError(envelope["answer"], code=code)
    return envelope
