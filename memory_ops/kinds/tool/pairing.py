"""Recognising one call in two reports: one sent directly, and one found in a trajectory.

A function never sees the id that the model gave its call, so the contents have to decide.
"""

import re
from collections import Counter
from typing import Any, TypeVar

from sqlalchemy import Connection

from memory_ops.kinds.tool.ledger import tool_pairs
from memory_ops.kinds.tool.ledger.tool_calls import Call, Report, StoredCall
from memory_ops.ledger.tool_keys import output_words, plain_arguments

Told = TypeVar("Told", bound=Call)

_COMPARED_WORDS = 50
_REDACTED = "[REDACTED"
_EXCEPTION_NAME = re.compile(r"^[A-Z]\w*: ")  # as the decorator writes it


def other_report(db: Connection, workspace: str, call: Call) -> StoredCall | None:
    """The stored call that this one tells of again. Each is told of again only once."""
    for found in tool_pairs.candidates(db, workspace, call):
        if same := [other for other in found if _is_one_call(*_by_way(call, other))]:
            return min(
                same,
                key=lambda other: (
                    other.user != call.user,
                    other.success != call.success,
                    abs(other.time - call.time),
                ),
            )
    return None


def combined(first: Report, second: Report) -> Report:
    """The same whichever came first, but for its id.

    The direct report knows how the call went, and the trajectory what the model passed.
    """
    direct, run = _by_way(first, second)
    outcome = run if not direct.output and direct.success == run.success else direct
    timed = run if direct.time_margin is None else direct
    return Report(
        id=first.id,
        tool=run.tool,
        job_id=run.job_id,
        source_id=run.source_id,
        input=run.input or direct.input,
        output=outcome.output,
        success=outcome.success,
        error_class=outcome.error_class,
        time=timed.time,
        time_margin=timed.time_margin,
        task=direct.task or run.task,
        user=direct.user or run.user,
        seconds=run.seconds if direct.seconds is None else direct.seconds,
        tokens=direct.tokens,
        version=direct.version,
    )


def _by_way(one: Told, other: Told) -> tuple[Told, Told]:
    return (one, other) if one.way == "direct" else (other, one)


def _is_one_call(direct: Call, run: Call) -> bool:
    same_id = direct.given_id is not None and direct.given_id == run.given_id
    passed, received = plain_arguments(run.input), plain_arguments(direct.input)
    if not (_within(passed, received) or (same_id and not received)):
        return False
    if not direct.success and not run.success:
        return True  # every framework words a failure in its own way
    told = direct.output if direct.success else _EXCEPTION_NAME.sub("", direct.output)
    shorter, longer = sorted(map(output_words, (told, run.output)), key=len)
    if not shorter:
        return direct.success == run.success
    # A result may have been wrapped, or cut short.
    return Counter(shorter[:_COMPARED_WORDS]) <= Counter(longer)


def _within(passed: Any, received: Any) -> bool:
    """A framework may fill in defaults before it calls the function."""
    if isinstance(passed, dict) and isinstance(received, dict):
        return all(_within(value, received.get(name)) for name, value in passed.items())
    if isinstance(passed, list) and isinstance(received, list) and len(passed) == len(received):
        return all(map(_within, passed, received))
    # A trajectory shows more of what is secret, so it may have lost a value that the call kept.
    return passed == received or any(_REDACTED in str(each) for each in (passed, received))
