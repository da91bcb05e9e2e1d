"""Turning an HTTP response into JSON documents, or into the failure that it reports."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from memory_ops.llm.completion import Document, first_choice
from memory_ops.llm.failures import Cause, Failure, classify

MAX_RETRY_AFTER_SECONDS = 300.0
_UNPARSED_OUTPUT = re.compile(r"Failed to parse input at pos \d+: ?(.*)", re.DOTALL)
_ERROR_CHARS = 4_000
# Not `input` or `flagged_input`, which repeat the request.
_ERROR_FIELDS = ("error", "message", "detail", "msg", "loc", "code", "type", "param", "metadata")


def read_response(status: int, headers: Mapping[str, str], text: str) -> list[Document] | Failure:
    wait = retry_after(headers)
    body = _loaded(text)
    if status >= 300:
        words = (text if body is None else _words(body))[:_ERROR_CHARS]
        if status == 500 and (output := _UNPARSED_OUTPUT.match(words)):
            # llama.cpp's way to return output that isn't the JSON asked for: a reply to repair.
            return [{"choices": [{"message": {"content": output[1]}}]}]
        cause = classify(status, words, wait)
        ran = cause in (Cause.SERVER_ERROR, Cause.TIMEOUT)
        return Failure(cause, status, words, wait, model_ran=ran)

    # Not `openai.Stream` (3.76): it takes a stream that was cut short for a whole one, drops a last
    # event with no blank line after it, and reads nothing from an answer that is plain JSON.
    events = [line[5:].strip() for line in text.split("\n") if line.startswith("data:")]
    values = [_loaded(event) for event in events if event not in ("[DONE]", "")]
    if not events:
        values = body if isinstance(body, list) else [body]
    documents = [value for value in values if isinstance(value, dict)]
    for document in documents:
        if error := _error_in(document):
            return _failure_after_start(error, wait)
    ended = "[DONE]" in events or any(first_choice(d).get("finish_reason") for d in documents)
    if events and not ended:
        return Failure(Cause.CONNECTION_LOST, model_ran=True)
    if not documents or len(documents) < len(values):
        return Failure(Cause.BAD_REPLY, status, model_ran=True)
    return documents


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that the provider asks for, in seconds. Capped: Azure may ask for a day."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            seconds = _seconds_until(value)
        if not math.isnan(seconds):
            return min(max(seconds, 0.0), MAX_RETRY_AFTER_SECONDS)
    return None


def _seconds_until(http_date: str) -> float:
    try:
        date = parsedate_tz(http_date)
        return mktime_tz(date) - time.time() if date else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _loaded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _error_in(document: Document) -> object:
    choice = first_choice(document)
    if document.get("object") == "error":
        return document
    if error := document.get("error") or choice.get("error"):
        return error
    if choice.get("finish_reason") in ("error", "insufficient_system_resource"):
        return "the model stopped with an error"
    return None


def _failure_after_start(error: object, wait: float | None) -> Failure:
    """An error inside a 200 may carry the status that it would have had as its code."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if len(code) == 3 and code.isdecimal() and code >= "400" else None
    words = _words(error)[:_ERROR_CHARS]
    return Failure(classify(status or 500, words, wait), status, words, wait, model_ran=True)


def _words(error: object, depth: int = 6) -> str:
    """What an error says, be it nested, flat, in an array or passed on from upstream."""
    if isinstance(error, dict):
        error = [error.get(name) for name in (*_ERROR_FIELDS, "raw")]
    if isinstance(error, list) and depth:
        return "; ".join(dict.fromkeys(filter(None, (_words(part, depth - 1) for part in error))))
    return error if isinstance(error, str) else ""
