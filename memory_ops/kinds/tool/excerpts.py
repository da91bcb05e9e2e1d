"""What is kept of a call. Redact first: half a secret would no longer be recognised."""

import json
from itertools import islice
from typing import Any

from memory_ops.traces.failures import error_in
from memory_ops.traces.identifiers import Identifiers
from memory_ops.traces.steps import Arguments, error_class

NO_OUTPUT = "(no output)"
_OUTPUT_CHARS = 2_000
_INPUT_CHARS = 8_000
_TASK_CHARS = 1_000
_CLASS_CHARS = 200
_KEY_CHARS = 100
# The most characters in a text, members in a list or an object, and levels. The first that
# fits is used, so that ordinary arguments stay whole and large ones keep their shape.
_CUTS = ((2_000, 100, 8), (500, 50, 6), (100, 20, 3), (40, 20, 1))


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def kept_output(output: str) -> str:
    return _cut_text(output, _OUTPUT_CHARS)


def kept_task(task: str) -> str | None:
    return _cut_text(" ".join(task.split()), _TASK_CHARS) or None


def kept_input(arguments: Arguments) -> Arguments:
    if isinstance(arguments, str):
        return _cut_text(arguments, _INPUT_CHARS)
    for cut in _CUTS:
        if len(as_text(arguments)) <= _INPUT_CHARS:
            break
        arguments = _cut(arguments, *cut)
    return arguments


def class_of_failure(output: str, arguments: Arguments, known: Identifiers | None = None) -> str:
    if not output.strip():
        return NO_OUTPUT
    error = error_in(output, is_error=True) or ""
    return error_class(error, arguments, known)[:_CLASS_CHARS].strip() or "error"


def _cut(value: Any, chars: int, members: int, levels: int) -> Any:
    if isinstance(value, dict) and levels:
        kept = islice(value.items(), members)
        return {key[:_KEY_CHARS]: _cut(item, chars, members, levels - 1) for key, item in kept}
    if isinstance(value, list) and levels:
        return [_cut(item, chars, members, levels - 1) for item in value[:members]]
    text = as_text(value)
    return value if len(text) <= chars else _cut_text(text, chars)


def _cut_text(text: str, limit: int) -> str:
    """Its start and its end, which is where errors are."""
    if len(text) <= limit:
        return text
    end = limit // 4
    return f"{text[: limit - end - 1]}…{text[-end:]}"
