"""Wording pydantic's errors, and reading a refusal back from the gateway's answer."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from memory_ops.models.errors import CallerError, Outage
from memory_ops.models.service import Fault, Problem


class _FastApiFault(BaseModel):
    loc: list[str | int]
    msg: str


class _ReMeRefusal(BaseModel):
    detail: list[_FastApiFault]


def faults_in(errors: Iterable[Mapping[str, Any]], *, skip: int = 0) -> list[Fault]:
    """Without the input, which may hold a secret. `skip` drops leading steps, such as `body`."""
    faults = []
    for error in errors:
        path = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error["loc"][skip:])
        detail = error["msg"].removeprefix("Value error, ")
        faults.append(Fault(field=path.removeprefix("."), detail=detail))
    return faults


def problem_in(status: int, content: bytes) -> Problem:
    with suppress(ValidationError):
        return Problem.model_validate_json(content)
    return foreign_answer(status)


def reme_problem_in(status: int, content: bytes) -> Problem:
    """ReMe's routes refuse a bad field as FastAPI does."""
    with suppress(ValidationError, IndexError):
        faults = faults_in(map(dict, _ReMeRefusal.model_validate_json(content).detail), skip=1)
        return Problem(
            title="",
            status=status,
            detail=str(faults[0]),
            code=CallerError.code,
            field=faults[0].field or None,
            errors=faults,
        )
    return problem_in(status, content)


def foreign_answer(status: int) -> Problem:
    detail = f"the server answered {status}, and not as Remq does: check the URL"
    return Problem(title="", status=status, detail=detail, code="not_remq")


def unreachable(cause: Exception) -> Outage:
    return Outage(f"Remq cannot be reached ({type(cause).__name__}: {cause})", code="unreachable")
