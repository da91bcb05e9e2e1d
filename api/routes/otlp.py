"""OTLP/HTTP. Its own specification describes it, so the OpenAPI document leaves it out."""

import gzip
import io
import json
import re
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError, Message
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from pydantic import ValidationError

from memory_ops.engine import Engine
from memory_ops.kinds.task.spans.receive import receive, runs_of_erased_traces
from memory_ops.lifecycle.erasure.submit import erase_source
from memory_ops.models.caller import current_caller
from memory_ops.models.errors import CallerError, Forbidden, NotFound, RemqError, TooLarge
from memory_ops.models.refusals import faults_in
from memory_ops.models.unread import describe_unread
from memory_ops.models.workspaces import check_name
from memory_ops.traces import otlp

from ..bodies import check_type, check_values, read_bytes
from ..parameters import TheEngine, make_router
from ..permissions import needs
from ..problems import MalformedBody, NotJson, problem_of

router = make_router("otlp", "/v1")

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_HEADER = "X-Remq-Workspace"
_ROUTE: dict[str, Any] = {
    "include_in_schema": False,
    "openapi_extra": needs("write", checks_workspaces=True),
}
_REASONS_NAMED = 5


@router.post("/traces", **_ROUTE)
async def export_traces(engine: TheEngine, request: Request) -> Response:
    return await _export(engine, request, "traces")


@router.post("/logs", **_ROUTE)
async def export_logs(engine: TheEngine, request: Request) -> Response:
    return await _export(engine, request, "logs")


async def _export(engine: Engine, request: Request, signal: otlp.Signal) -> Response:
    is_json = request.headers.get("content-type", "").lower().startswith(_JSON)
    try:
        check_type(request, _PROTOBUF, _JSON)
        workspace = _named_workspace(request)
        body = await read_bytes(request, engine.settings.limits.body_bytes)
        packing = request.headers.get("content-encoding", "identity").lower()
        export = await run_in_threadpool(_read, engine, signal, body, packing, is_json)
        await run_in_threadpool(_store, engine, workspace, export)
    except RemqError as error:
        problem = problem_of(error)
        answer = _answer(Status(message=json.loads(bytes(problem.body))["detail"]), is_json)
        answer.status_code = problem.status_code
        answer.headers.update({k: v for k, v in problem.headers.items() if k == "retry-after"})
        return answer
    return _answer(_success(signal, export), is_json)


def _named_workspace(request: Request) -> str | None:
    if (given := request.headers.get(_HEADER)) is None:
        return None
    workspace = check_name(given.encode("latin-1").decode(errors="replace"), _HEADER)
    current_caller.get().require_workspace(workspace, _HEADER)
    return workspace


def _read(
    engine: Engine, signal: otlp.Signal, body: bytes, packing: str, is_json: bool
) -> otlp.Export:
    limits = engine.settings.limits
    body = _unpacked(body, packing, limits.body_bytes)
    try:
        if is_json:
            check_values(body, limits.json_values)
            if not isinstance(request := json.loads(body or "{}"), dict):
                raise MalformedBody("the body is not an OTLP request: it must be an object")
            return otlp.from_json(signal, request)
        most = limits.json_values
        if len(body) > 2 * most and otlp.has_more_fields(signal, body, most):
            problem = f"a request holds at most {most:,} values (limits.json_values)"
            raise CallerError(problem, code="too_many_items")
        return otlp.from_protobuf(signal, body)
    except ValidationError as error:
        raise MalformedBody(f"the body is not OTLP: {faults_in(error.errors())[0]}") from None
    except (DecodeError, ValueError, RecursionError):
        raise MalformedBody(f"the body is not OTLP in {_JSON if is_json else _PROTOBUF}") from None


def _unpacked(body: bytes, packing: str, limit: int) -> bytes:
    if packing == "identity":
        return body
    if packing != "gzip":
        raise NotJson("must be gzip, or left out", field="Content-Encoding")
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
    except (EOFError, OSError, zlib.error):
        raise MalformedBody("the gzip data is cut off or damaged") from None
    if len(body) > limit:
        raise TooLarge(f"a request unpacks to at most {limit:,} bytes (limits.body_bytes)")
    return body


def _store(engine: Engine, named: str | None, export: otlp.Export) -> None:
    """A collector sends many services' spans at once, and the key may be for some of them."""
    by_workspace: dict[str, otlp.Sent] = {}
    for service, sent in export.by_service.items():
        try:
            together = by_workspace.setdefault(named or _workspace_of(service), otlp.Sent())
        except CallerError as error:
            if len(export.by_service) == 1:
                raise
            export.rejected[str(error)] += len(sent.told)  # a 400 would lose the others' spans too
            continue
        together.told += sent.told
        together.ended |= sent.ended
        together.users |= sent.users
    allowed = [name for name in by_workspace if current_caller.get().may_use(name)]
    if refused := sum(len(sent.told) for name, sent in by_workspace.items() if name not in allowed):
        why = f"your key is not for the workspace that service.name names: set {_HEADER}"
        if not any(by_workspace[name].told for name in allowed):
            raise Forbidden(why)
        export.rejected[why] += refused
    for name in allowed:
        export.rejected += receive(engine, name, by_workspace[name])
        for source_id in runs_of_erased_traces(engine, name, by_workspace[name]):
            with suppress(NotFound):  # another request got there first
                erase_source(engine, name, source_id)


def _workspace_of(service: str) -> str:
    if not service or service.startswith("unknown_service"):  # what an SDK says when none is set
        return "default"
    return check_name(re.sub(r"[/\\]", "-", service), "service.name")


def _success(signal: otlp.Signal, export: otlp.Export) -> Message:
    rejected: Counter[str] = +export.rejected
    notes = [f"{count:,} rejected: {why}" for why, count in rejected.most_common(_REASONS_NAMED)]
    notes += [describe_unread(export.unread)] if export.unread else []
    count = "rejected_spans" if signal == "traces" else "rejected_log_records"
    partial: Any = {count: rejected.total(), "error_message": "; ".join(notes)} if notes else None
    if signal == "traces":
        return ExportTraceServiceResponse(partial_success=partial)
    return ExportLogsServiceResponse(partial_success=partial)


def _answer(message: Message, is_json: bool) -> Response:
    if is_json:
        return Response(json.dumps(MessageToDict(message)), media_type=_JSON)
    return Response(message.SerializeToString(), media_type=_PROTOBUF)
