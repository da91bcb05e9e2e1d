"""One request with its retries, written without I/O so that both clients share it."""

import json
import random
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from memory_ops.models import errors
from memory_ops.models.refusals import foreign_answer, problem_in, unreachable
from memory_ops.models.service import Problem

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

TRIES = 4
_RETRIED = frozenset({429, 502, 503, 504})
_PASSING = ("rate_limited", "token_budget_spent")
_LONGEST_DELAY_SECONDS = 10
_ERRORS: dict[int, type[errors.RemqError]] = {
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.TooLarge,
    429: errors.QueueFull,
}


@dataclass(frozen=True)
class Send:
    method: str
    path: str
    params: Mapping[str, Any] = field(default_factory=dict)
    content: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    """Seconds to sleep first."""
    upload: Path | None = None
    """A file to stream as the body."""
    download: Path | None = None
    """A file to stream a successful answer into."""


Steps = Generator[Send, httpx.Response | httpx.TransportError, T]
"""An operation yields requests, is sent what came of each, and returns its result."""


def exchange(
    answer: type[Model],
    method: str,
    path: str,
    *,
    body: Mapping[str, Any] | None = None,
    idempotency_key: str | None = None,
    **params: Any,
) -> Steps[Model]:
    """Every route is safe to repeat, by its nature or by its idempotency key."""
    headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
    content = None
    if body is not None:
        headers["Content-Type"] = "application/json"
        content = json.dumps(_given(body), default=to_jsonable_python).encode()
    return parsed(
        answer, (yield from deliver(Send(method, path, _given(params), content, headers)))
    )


def deliver(send: Send) -> Steps[httpx.Response]:
    """The successful answer. Any other is raised as the error that it describes."""
    delay = 0.0
    for attempt in range(TRIES):
        outcome = yield replace(send, delay=delay)
        delay = random.uniform(0.25, 0.5) * 2**attempt
        if isinstance(outcome, httpx.Response):
            if outcome.status_code not in _RETRIED:
                break
            asked = _retry_after(outcome) or 0
            if asked > (TRIES - 1 - attempt) * _LONGEST_DELAY_SECONDS:
                break  # every try that is left would come too early
            delay = min(delay + asked, _LONGEST_DELAY_SECONDS)

    if isinstance(outcome, httpx.TransportError):
        raise unreachable(outcome) from outcome
    if not outcome.is_success:
        raise error_of(problem_in(outcome.status_code, outcome.content), _retry_after(outcome))
    return outcome


def parsed(answer: type[Model], response: httpx.Response) -> Model:
    try:
        return answer.model_validate_json(response.content)
    except ValidationError:
        raise not_remq(response) from None


def not_remq(response: httpx.Response) -> errors.RemqError:
    return error_of(foreign_answer(response.status_code))


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _retry_after(response: httpx.Response) -> float | None:
    asked = response.headers.get("Retry-After", "")
    return float(asked) if asked.isdecimal() else None


def error_of(problem: Problem, retry_after: float | None = None) -> errors.RemqError:
    family = None if problem.code in _PASSING else _ERRORS.get(problem.status)
    if family is None and problem.status in _RETRIED:
        return errors.RetryableError(problem.detail, code=problem.code, retry_after=retry_after)
    if family is None:
        family = errors.CallerError if 400 <= problem.status < 500 else errors.PermanentError
    return family(problem.detail, code=problem.code, field=problem.field)
