"""Spans, from the envelopes that exporters write: OTLP, Tempo, Jaeger and the Python SDK."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from memory_ops.models.dialects.values import Fields, dig, fields_of, first, items_of, time_of, word
from memory_ops.models.service import OWN_SCOPE
from memory_ops.traces import platforms

_NESTINGS = (
    *("trace", "result", "data", "batches", "resource_spans", "resource_logs"),
    *("scope_spans", "instrumentation_library_spans", "scope_logs", "spans", "log_records"),
)
_ID_KEYS = frozenset({"span_id", "trace_id", "context", "span_context"})
_NUMBERS = {"int_value": int, "double_value": float}
_SCALARS = ("string_value", "bool_value", *_NUMBERS)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Span:
    trace: str
    id: str
    parent: str
    name: str
    start: datetime | None
    end: datetime | None
    attributes: Fields

    failure: str | None = None
    """What its status says went wrong, which may be nothing. None if it didn't fail."""

    events: list[tuple[str, Fields]] = field(default_factory=list)
    is_log: bool = False


def spans_in(value: Any) -> list[Span]:
    """Every span in an envelope or a list. A log record comes as its span, with one event."""
    if isinstance(value, list):
        return [span for each in value for span in spans_in(each)]
    fields = fields_of(value)
    if dig(fields, "scope", "name") == OWN_SCOPE:
        return []
    if platforms.matches(fields):
        return list(map(span_of, platforms.spans(fields)))
    if nested := [fields[key] for key in _NESTINGS if isinstance(fields.get(key), list | dict)]:
        return spans_in(nested)
    attributes = _attributes(first(fields, "attributes", "tags"))
    if "messages" in fields or not (
        any(key.startswith(("gen_ai.", "openinference.")) for key in attributes)
        or (fields.keys() & _ID_KEYS and fields.keys() & {"name", "operation_name", "body"})
    ):
        return []
    return [span_of(fields)]


def span_of(given: Fields) -> Span:
    fields = fields_of(given)
    attributes = _attributes(first(fields, "attributes", "tags"))
    context = fields_of(first(fields, "context", "span_context")) | fields
    parent = first(fields, "parent_span_id", "parent_id")
    if parent is None:
        reference = next(iter(items_of(fields.get("references"))), fields.get("parent"))
        parent = dig(reference, "span_id")
    start = _time(first(fields, "start_time_unix_nano", "start_time", "time_unix_nano"))
    start = start if start and start > _EPOCH else _time(fields.get("observed_time_unix_nano"))
    end = _time(first(fields, "end_time_unix_nano", "end_time"))
    if start and not end and type(duration := fields.get("duration")) is int:
        end = _time((start - _EPOCH) // timedelta(microseconds=1) + duration)
    events = [
        _event(fields_of(event))
        for event in items_of(first(fields, "events", "span_events", "logs"))
    ]
    is_log = not fields.keys().isdisjoint(("body", "event_name", "observed_time_unix_nano"))
    return Span(
        trace=_id(context.get("trace_id"), 32),
        id=_id(context.get("span_id"), 16),
        parent=_id(parent, 16),
        name=str(first(fields, "name", "operation_name") or ""),
        start=start,
        end=end,
        attributes={} if is_log else attributes,
        failure=_failure(fields, attributes),
        events=[_event(fields)] if is_log else events,
        is_log=is_log,
    )


def _event(event: Fields) -> tuple[str, Fields]:
    attributes = _attributes(first(event, "attributes", "fields"))
    name = first(attributes, "event.name", "event") or first(event, "event_name", "name")
    body = _untyped(event.get("body"))
    return word(name), attributes | (body if isinstance(body, dict) else {})


def _failure(fields: Fields, attributes: Fields) -> str | None:
    status = fields_of(fields.get("status"))
    code = first(status, "code", "status_code") or attributes.get("otel.status_code")
    code = code or fields.get("status")
    if not (code == 2 or word(code).endswith("error") or attributes.get("error.type")):
        return None
    said = first(status | attributes, "message", "description", "otel.status_description")
    return str(said or attributes.get("error.type") or "")


def _id(value: Any, digits: int) -> str:
    return f"{value:0{digits}x}" if type(value) is int else str(value or "").removeprefix("0x")


def _time(value: Any) -> datetime | None:
    """Exporters count in nanoseconds or microseconds, and the size tells which."""
    if isinstance(value, str) and value.isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, int | float) and 10**14 < value < 10**20:
        return _EPOCH + timedelta(microseconds=value // 1000 if value > 10**17 else value)
    return time_of(value)


def _attributes(given: Any) -> Fields:
    if isinstance(given, dict):
        return given
    pairs = map(fields_of, items_of(given))
    return {str(pair.get("key")): _untyped(pair.get("value")) for pair in pairs}


def _untyped(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    typed = fields_of(value)
    if "array_value" in typed:
        return [_untyped(each) for each in items_of(dig(typed, "array_value", "values"))]
    if "kvlist_value" in typed:
        return _attributes(items_of(dig(typed, "kvlist_value", "values")))
    for key, number in _NUMBERS.items():
        if isinstance(typed.get(key), str):  # JSON has no 64-bit integers
            with suppress(ValueError):
                return number(typed[key])
    return next((typed[key] for key in _SCALARS if key in typed), None if value == {} else value)
