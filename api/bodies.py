"""Reading a request within the limits, into text that any ledger can store."""

import io
import json
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.models.base import ITEM_LISTS
from memory_ops.models.errors import CallerError, TooLarge
from memory_ops.models.plain_json import TooDeep, count_values, plain_json
from memory_ops.traces.lengths import check_lengths

from .permissions import authorize
from .problems import MalformedBody, NotJson

_PARSED_ON_THE_LOOP_BYTES = 64 * 1024
_ITEM_LISTS = (*ITEM_LISTS, "tool_call_results", "tool_names", "memory_dicts", "memory_ids")
_SLACK_FOR_REME = 10  # its flows say in their own answer that a list is too long
_COMPRESSED = ("gzip", "deflate", "br", "zstd")
CUT_OFF = "the connection closed before the body's end"


class GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if "\x00" in request.scope["path"] or b"%00" in request.scope["query_string"]:
                raise CallerError("must not hold a NUL character", field="url")
            await authorize(self, request)
            if self.body_field is None:
                return await handle(request)
            if not (self.body_field.field_info.is_required() or _has_body(request)):
                return await handle(request)
            engine: Engine = request.app.state.engine
            check_type(request, "application/json")
            body = await read_body(request, engine.settings.limits.body_bytes)
            if len(body) <= _PARSED_ON_THE_LOOP_BYTES:
                value = _parse(body, engine.settings.limits.json_depth)
            else:
                value = await run_in_threadpool(self._validated, engine, body)
            return await handle(_Parsed(request, body, value))

        return guarded

    def _validated(self, engine: Engine, body: bytes) -> Any:
        """Left to FastAPI, a large body is validated on the event loop, and stops every request."""
        assert self.body_field is not None
        slack = 1 if self.path.startswith("/v1/") else _SLACK_FOR_REME
        value = _parse(
            body, engine.settings.limits.json_depth, partial(_check_counts, engine, slack)
        )
        model, faults = self.body_field.validate(value, loc=("body",))
        if faults:
            raise RequestValidationError(faults)
        return model


class _Parsed(Request):
    def __init__(self, request: Request, body: bytes, value: Any) -> None:
        super().__init__(request.scope, request.receive)
        self._raw, self._value = body, value

    async def body(self) -> bytes:
        return self._raw

    async def json(self) -> Any:
        return self._value


def check_type(request: Request, *accepted: str) -> None:
    # A web page can make a browser send other types to any address without asking first.
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in accepted:
        raise NotJson(f"must be {accepted[0]}", field="Content-Type")


def _has_body(request: Request) -> bool:
    headers = request.headers
    return headers.get("content-length", "0") != "0" or "transfer-encoding" in headers


async def read_bytes(request: Request, limit: int) -> bytes:
    too_large = TooLarge(f"a request body holds at most {limit:,} bytes (limits.body_bytes)")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = io.BytesIO()
    try:
        async for chunk in request.stream():
            if body.tell() + len(chunk) > limit:
                raise too_large
            body.write(chunk)
    except ClientDisconnect:
        raise MalformedBody(CUT_OFF) from None
    return body.getvalue()


async def read_body(request: Request, limit: int) -> bytes:
    """A body of JSON, if it is small enough to hold and holds few enough values to parse."""
    body = await read_bytes(request, limit)
    if request.headers.get("content-encoding", "").lower() in _COMPRESSED:
        raise NotJson("send the body uncompressed", field="Content-Encoding")
    most: int = request.app.state.engine.settings.limits.json_values
    if len(body) > most:
        await run_in_threadpool(check_values, body, most)
    return body


def check_values(body: bytes, most: int) -> None:
    if count_values(body.decode(json.detect_encoding(body), "ignore")) > most:
        raise CallerError(
            f"a request holds at most {most:,} JSON values (limits.json_values)",
            code="too_many_items",
        )


def _check_counts(engine: Engine, slack: int, body: Any) -> None:
    """The engine checks these too, but only after millions of items have been validated."""
    if not isinstance(body, dict):
        return
    limits = engine.settings.limits
    for field in _ITEM_LISTS:
        if isinstance(items := body.get(field), list) and len(items) > slack * limits.items:
            check_items(engine, items, field)
    check_lengths(body, limits.messages, slack)


def _parse(body: bytes, max_depth: int, check_first: Callable[[Any], None] | None = None) -> Any:
    try:
        value = json.loads(body)
        if check_first:
            check_first(value)
        return plain_json(value, max_depth)
    except (TooDeep, RecursionError):
        raise CallerError(
            f"JSON may nest at most {max_depth} deep (limits.json_depth)", code="json_too_deep"
        ) from None
    except ValueError as error:
        raise MalformedBody(f"the body is not JSON: {error}") from None
