"""Saying why a record was refused."""

from typing import TypeGuard

from pydantic import ValidationError

from memory_ops.models.refusals import faults_in
from memory_ops.settings import LimitSettings
from memory_ops.traces.files.json_records import BadRecord
from memory_ops.traces.files.json_text import NOT_UNICODE
from memory_ops.traces.trace import UNKNOWN_FORMAT

_MAX_PROBLEMS = 3
NOT_JSON = "not valid JSON at column 1: Expecting value"


class NoTrace(BadRecord):
    """It is in no format at all, as opposed to a trace with a fault."""


class GaveUp(BadRecord):
    pass


def is_foreign(record: object) -> TypeGuard[BadRecord]:
    """Whether a file that is no trace could have given this."""
    return isinstance(record, NoTrace | GaveUp) or (
        isinstance(record, BadRecord) and record.problem.startswith(("not valid JSON", NOT_UNICODE))
    )


def in_one_line(name: str, faults: list[BadRecord]) -> list[BadRecord]:
    """What to say of a file that gave nothing but these. Broken JSON keeps its places."""
    if not faults:
        return []
    rest = f" ({faults[-1].problem})" if isinstance(faults[-1], GaveUp) else ""
    if unknown := next((fault for fault in faults if isinstance(fault, NoTrace)), None):
        return [NoTrace(name, unknown.problem + rest)]
    if faults[0].problem.startswith(NOT_JSON) and faults[0].place == f"{name}:1":
        return [BadRecord(name, f"this is no trace: line 1 isn't JSON{rest}")]
    return faults[:1] if faults[0].problem == NOT_UNICODE else faults


def invalid(place: str, error: ValidationError) -> BadRecord:
    if error.errors()[0]["type"] == UNKNOWN_FORMAT and len(error.errors()[0]["loc"]) < 2:
        return NoTrace(place, "this is no trace in a format that Remq reads: it has no messages")
    problems = [str(fault) for fault in faults_in(error.errors()[:_MAX_PROBLEMS])]
    if error.error_count() > _MAX_PROBLEMS:
        problems.append(f"and {error.error_count() - _MAX_PROBLEMS} more")
    return BadRecord(place, "; ".join(problems))


def too_deep(place: str, limits: LimitSettings) -> BadRecord:
    return BadRecord(place, f"nested too deeply: a request may have {limits.json_depth} levels")
