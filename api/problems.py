"""Turning errors into RFC 9457 problem documents."""

import math
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from memory_ops.kinds.task.ingest import NothingIngested
from memory_ops.memories.generations import IndexMismatch
from memory_ops.models import errors
from memory_ops.models.refusals import faults_in
from memory_ops.models.service import Fault, Problem
from memory_ops.text.redaction import redact

from .mcp.sdk_version import McpUnavailable
from .observation import id_header

MEDIA_TYPE = "application/problem+json"
_MOST_FAULTS = 20
_LONGEST_WAIT_SECONDS = 86_400


class MalformedBody(errors.CallerError):
    code = "malformed_json"


class NotJson(errors.CallerError):
    code = "unsupported_media_type"


_STATUS: dict[type[errors.RemqError], int] = {
    MalformedBody: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    IndexMismatch: 409,
    errors.TooLarge: 413,
    NotJson: 415,
    errors.CallerError: 422,
    errors.QueueFull: 429,
    errors.RateLimited: 429,
    McpUnavailable: 501,
    errors.RetryableError: 503,
    errors.RemqError: 500,
}


def answer_with_problems(app: FastAPI) -> None:
    app.exception_handler(errors.RemqError)(_from_remq_error)
    app.exception_handler(RequestValidationError)(_from_validation_error)
    app.exception_handler(HTTPException)(_from_http_error)
    app.exception_handler(Exception)(_from_crash)


def problem_of(error: errors.RemqError) -> Response:
    status = next(_STATUS[family] for family in type(error).__mro__ if family in _STATUS)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if status in (429, 503):
        seconds = getattr(error, "retry_after", None) or 2
        headers["Retry-After"] = str(math.ceil(min(seconds, _LONGEST_WAIT_SECONDS)))
    refused = error.refused[:_MOST_FAULTS] if isinstance(error, NothingIngested) else []
    faults = [Fault(field=each.place, detail=each.problem) for each in refused] or None
    return _problem(
        status, error.code, str(error), field=error.field, faults=faults, headers=headers
    )


async def _from_remq_error(request: Request, error: errors.RemqError) -> Response:
    return problem_of(error)


async def _from_validation_error(request: Request, error: RequestValidationError) -> Response:
    found = error.errors()[:_MOST_FAULTS]
    faults = [
        Fault(field=redact(fault.field)[:300] or str(its["loc"][0]), detail=fault.detail)
        for its, fault in zip(found, faults_in(found, skip=1), strict=True)
    ]
    first, several = faults[0], faults if len(faults) > 1 else None
    return _problem(422, errors.CallerError.code, first.detail, field=first.field, faults=several)


async def _from_http_error(request: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    return _problem(error.status_code, code, error.detail, headers=error.headers)


async def _from_crash(request: Request, error: Exception) -> Response:
    detail = "Remq failed; the gateway's log has the details"
    # This answer is made outside every middleware.
    return _problem(500, "internal_error", detail, headers=id_header(request.scope))


def _problem(
    status: int,
    code: str,
    detail: str,
    *,
    field: str | None = None,
    faults: list[Fault] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    problem = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=f"{field}: {detail}" if field and not detail.startswith(field) else detail,
        code=code,
        field=field,
        errors=faults,
    )
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)
