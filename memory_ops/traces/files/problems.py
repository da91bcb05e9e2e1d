"""Saying why a record was refused."""

from pydantic import ValidationError

from memory_ops.models.refusals import faults_in
from memory_ops.settings import LimitSettings
from memory_ops.traces.files.json_records import BadRecord
from memory_ops.traces.read import UNKNOWN_FORMAT

_MAX_PROBLEMS = 3


class NoTrace(BadRecord):
    """It is in no format at all, as opposed to a trace with a fault."""


def invalid(place: str, error: ValidationError) -> BadRecord:
    if error.errors()[0]["type"] == UNKNOWN_FORMAT and len(error.errors()[0]["loc"]) < 2:
        return NoTrace(place, "this is no trace in a format that Remq reads: it has no `messages`")
    problems = [str(fault) for fault in faults_in(error.errors()[:_MAX_PROBLEMS])]
    if error.error_count() > _MAX_PROBLEMS:
        problems.append(f"and {error.error_count() - _MAX_PROBLEMS} more")
    return BadRecord(place, "; ".join(problems))


def too_deep(place: str, limits: LimitSettings) -> BadRecord:
    return BadRecord(place, f"nested too deeply: a request may have {limits.json_depth} levels")
