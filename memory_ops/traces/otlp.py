"""An OTLP export request. Spans and log records that aren't an AI's are passed over unread."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from pydantic import ValidationError

from memory_ops.models.dialects.values import Fields, dig, fields_of, items_of, objects_in
from memory_ops.models.plain_json import TooDeep, plain_json
from memory_ops.models.refusals import faults_in
from memory_ops.models.service import OWN_SCOPE
from memory_ops.models.unread import counting_unread
from memory_ops.traces.otel_content import USER_KEYS, Told, told_by
from memory_ops.traces.otel_spans import span_of

Signal = Literal["traces", "logs"]

_REQUESTS: dict[str, type[Message]] = {
    "traces": ExportTraceServiceRequest,
    "logs": ExportLogsServiceRequest,
}
_LEVELS = {
    "traces": ("resource_spans", "scope_spans", "spans"),
    "logs": ("resource_logs", "scope_logs", "log_records"),
}
_AI_KEYS = (
    *("gen_ai.", "openinference.", "traceloop.span.", "langfuse.observation.", "langsmith.span."),
    *("ai.operationId", "ai.toolCall.", "gcp.vertex.agent."),
)
_IDS = {"traceId": "trace_id", "spanId": "span_id", "parentSpanId": "parent_span_id"}
_PARENT_IS_REMOTE = 0x200
_DEEPEST = 128  # OTLP takes four levels for each of a value's own


@dataclass
class Sent:
    """What one service sent."""

    told: list[Told] = field(default_factory=list)
    ended: set[str] = field(default_factory=set)
    """The traces whose outermost span in this service has come, which is usually their last."""
    users: dict[str, str] = field(default_factory=dict)
    """By trace. A web request's span often names the user, and says nothing else."""


@dataclass
class Export:
    by_service: dict[str, Sent] = field(default_factory=dict)
    rejected: Counter[str] = field(default_factory=Counter)
    """By reason."""
    unread: Counter[str] = field(default_factory=Counter)

    def add(self, service: str, item: Fields, *, is_ai: bool, is_root: bool) -> None:
        sent = self.by_service.setdefault(service, Sent())
        try:
            with counting_unread(self.unread):
                told = told_by(span_of(plain_json(item, _DEEPEST)))
        except TooDeep:
            self.rejected["nested too deeply"] += 1
            return
        except ValidationError as error:
            self.rejected[f"unreadable messages ({faults_in(error.errors()[:1])[0]})"] += 1
            return
        told.trace = told.trace.lower()
        if not (told.trace.strip("0") and 24 <= len(told.trace) <= 64):
            self.rejected["no valid trace id"] += is_ai
            return
        if is_ai:
            sent.told.append(told)
        if is_root:
            sent.ended.add(told.trace)
        if told.user:
            sent.users.setdefault(told.trace, told.user)


def from_protobuf(signal: Signal, body: bytes) -> Export:
    """Raises `DecodeError`."""
    export, (resources, scopes, items) = Export(), _LEVELS[signal]
    for resource in getattr(_REQUESTS[signal].FromString(body), resources):
        named = (pair for pair in resource.resource.attributes if pair.key == "service.name")
        service = next((pair.value.string_value for pair in named), "")
        others = (its for its in getattr(resource, scopes) if its.scope.name != OWN_SCOPE)
        for item in (each for scope in others for each in getattr(scope, items)):
            is_span = signal == "traces"
            names = [event.name for event in item.events] if is_span else [item.event_name]
            names += (
                pair.value.string_value if pair.key == "event.name" else pair.key
                for pair in item.attributes
            )
            is_root = is_span and _is_root(item.parent_span_id, item.flags)
            if (is_ai := _is_ai(names)) or (is_span and _names_a_user(names)):
                ids = {key: getattr(item, name, b"").hex() for key, name in _IDS.items()}
                export.add(service, MessageToDict(item) | ids, is_ai=is_ai, is_root=is_root)
            elif is_root:
                export.by_service.setdefault(service, Sent()).ended.add(item.trace_id.hex())
    return export


def from_json(signal: Signal, request: Fields) -> Export:
    """Raises `ValidationError` if it isn't nested as OTLP is."""
    export, (resources, scopes, items) = Export(), _LEVELS[signal]
    for resource in objects_in(fields_of(request), resources):
        service = dict(_strings(dig(resource, "resource", "attributes"))).get("service.name", "")
        others = (
            its for its in objects_in(resource, scopes) if dig(its, "scope", "name") != OWN_SCOPE
        )
        for item in (each for scope in others for each in objects_in(scope, items)):
            is_span = signal == "traces"
            names = [dig(event, "name") for event in items_of(item.get("events"))]
            names = [str(name) for name in (*names, item.get("event_name"))]
            names += (v if k == "event.name" else k for k, v in _strings(item.get("attributes")))
            is_root = is_span and _is_root(item.get("parent_span_id"), item.get("flags"))
            if (is_ai := _is_ai(names)) or (is_span and _names_a_user(names)):
                export.add(service, item, is_ai=is_ai, is_root=is_root)
            elif is_root:
                trace = str(item.get("trace_id")).lower()
                export.by_service.setdefault(service, Sent()).ended.add(trace)
    return export


def _strings(attributes: Any) -> Iterator[tuple[str, str]]:
    for pair in items_of(attributes):
        if isinstance(pair, dict) and isinstance(key := pair.get("key"), str):
            wanted = key in ("service.name", "event.name")
            yield key, str(dig(pair, "value", "string_value") or "") if wanted else ""


def _is_ai(names: list[str]) -> bool:
    return any(name.startswith(_AI_KEYS) for name in names)


def _names_a_user(names: list[str]) -> bool:
    return any(name in USER_KEYS for name in names)


def _is_root(parent: Any, flags: Any) -> bool:
    return not parent or (isinstance(flags, int) and bool(flags & _PARENT_IS_REMOTE))


def has_more_fields(signal: Signal, body: bytes, most: int) -> bool:
    """Found without parsing, which makes a hundred times its two bytes of an empty span."""
    waiting: list[tuple[Any, int, int]] = [(_REQUESTS[signal].DESCRIPTOR, 0, len(body))]
    while waiting and most >= 0:
        message, at, end = waiting.pop()
        while at < end and (most := most - 1) >= 0:
            tag, at = _varint(body, at)
            size = {1: 8, 5: 4}.get(tag & 7, 0)
            if tag & 7 in (0, 2):
                number, at = _varint(body, at)
                size = number if tag & 7 else 0
            known = message.fields_by_number.get(tag >> 3) if tag < 2**16 else None
            if tag & 7 == 2 and size and known and known.message_type:
                waiting.append((known.message_type, at, min(at + size, end)))
            at += size
    return most < 0


def _varint(body: bytes, start: int) -> tuple[int, int]:
    value = length = 0
    for length, byte in enumerate(body[start : start + 10], 1):
        value |= (byte & 0x7F) << 7 * (length - 1)
        if byte < 0x80:
            break
    return value, start + length
