"""OpenTelemetry GenAI spans. A run is a trace, or all the traces of one conversation."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import partial
from typing import Generic, TypeVar

from memory_ops.models.dialects.values import Fields, refusal, within
from memory_ops.models.messages import Message
from memory_ops.traces.otel_content import Told, told_by
from memory_ops.traces.otel_history import History
from memory_ops.traces.otel_spans import Span, spans_in
from memory_ops.traces.trace import Trace

Kept = TypeVar("Kept")

NO_CONTENT = (
    "the spans hold no GenAI messages or tool calls: have the instrumentation record them"
    " (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT)"
)
_NO_TIME = datetime.min.replace(tzinfo=UTC)
_LAST = datetime.max.replace(tzinfo=UTC)
_DEEPEST = 100


class Runs(Generic[Kept]):
    """Sorts whatever stands for each span into runs."""

    def __init__(self) -> None:
        self._by_trace: dict[str, list[Kept]] = {}
        self._conversations: dict[str, str] = {}

    def add(self, span: Span, kept: Kept) -> None:
        self._by_trace.setdefault(span.trace, []).append(kept)
        if conversation := span.attributes.get("gen_ai.conversation.id"):
            self._conversations.setdefault(span.trace, f"conversation {conversation}")

    def all(self) -> list[list[Kept]]:
        runs: dict[str, list[Kept]] = {}
        for trace, kept in self._by_trace.items():
            runs.setdefault(self._conversations.get(trace, trace), []).extend(kept)
        return list(runs.values())


def matches(record: Fields) -> bool:
    return bool(spans_in(record))


def traces(record: Fields) -> list[Trace]:
    runs = Runs[Span]()
    for span in spans_in(record):
        runs.add(span, span)
    found = [trace for spans in runs.all() if (trace := trace_of(spans))]
    if not found:
        raise refusal(NO_CONTENT)
    return found


def trace_of(spans: Iterable[Span]) -> Trace | None:
    """The run that these spans tell of, or None if they are some other work's."""
    with within("spans"):
        return assemble([told_by(span) for span in spans])


def assemble(given: Iterable[Told]) -> Trace | None:
    spans = sorted(_joined(given), key=_order)
    history = History()
    for _, tell in sorted(_tellings(spans, history), key=lambda each: each[0] or _NO_TIME):
        tell()
    # With recording switched off, the tools' spans still come, as bare names.
    if any(span.kind == "model" for span in spans) and not any(map(_has_content, history.messages)):
        raise refusal(NO_CONTENT)
    if not history.messages:
        return None
    trace_id = spans[0].trace if len(spans[0].trace) >= 24 else None
    fields = {
        "run_id": trace_id,
        # Each turn of a chat is a trace, and repeats the turns before it.
        "generated_run_id": bool(trace_id),
        "time": spans[0].start,
        "user": next((span.user for span in spans if span.user), None),
        "score": score_in(spans),
        "tools": list({tool.name: tool for span in spans for tool in span.tools}.values()),
    }
    name = spans[0].format
    return Trace(name or "OpenTelemetry GenAI", history.messages, fields, is_whole=bool(name))


def score_in(spans: list[Told]) -> float | None:
    scores = [span.score for span in sorted(spans, key=_order) if span.score is not None]
    return scores[-1] if scores else None


def _has_content(message: Message) -> bool:
    is_said = bool(message.content) and not message.is_error
    return is_said or any(call.arguments for call in message.tool_calls)


def _order(span: Told) -> datetime:
    return span.start or _NO_TIME


def _joined(given: Iterable[Told]) -> list[Told]:
    """Each span once, with what its log records say if it doesn't say that itself."""
    pieces: dict[object, list[Told]] = {}
    for position, span in enumerate(given):
        pieces.setdefault((span.trace, span.id) if span.id else position, []).append(span)
    joined = []
    for together in pieces.values():
        logs = sorted((each for each in together if each.kind == "log"), key=_order)
        pieces_of_span = [each for each in together if each.kind != "log"]
        if logs:
            said = {
                key: [m for log in logs for m in getattr(log, key)] for key in ("given", "said")
            }
            pieces_of_span += [logs[0].model_copy(update=said), *reversed(logs)]
        span, *others = pieces_of_span
        for other in others:
            missing = {key: value for key, value in other if getattr(span, key) in (None, "", [])}
            span = span.model_copy(update=missing)
        joined.append(span)
    return joined


def _tellings(
    spans: list[Told], history: History
) -> list[tuple[datetime | None, Callable[[], None]]]:
    by_id = {(span.trace, span.id): span for span in spans if span.id}
    models = [span for span in spans if span.kind != "tool"]
    # A framework's span and the SDK's span inside it tell of one exchange: the inner one is kept.
    asked = {id(outer) for span in models if span.given for outer in _ancestors(span, by_id)}
    answered = {id(outer) for span in models if span.said for outer in _ancestors(span, by_id)}
    tellings: list[tuple[datetime | None, Callable[[], None]]] = []
    for span in models:
        if id(span) not in asked:
            tellings.append((span.start, partial(history.add_repeated, span.given, span.start)))
        if id(span) in answered:
            continue
        if span.kind == "agent":
            tell = partial(history.add_repeated, span.said, span.end)
            tellings.append((span.end or _LAST, tell))
        else:
            tellings.append((span.start, partial(history.add_new, span.said, span.end)))
    for span in spans:
        if (name := _tool(span)) and name not in map(_tool, _ancestors(span, by_id)):
            made, result = span.said
            tell = partial(history.add_execution, made.tool_calls[0], result, span.start)
            tellings.append((span.start, tell))
    return tellings


def _tool(span: Told) -> str | None:
    return span.said[0].tool_calls[0].name if span.kind == "tool" else None


def _ancestors(span: Told, by_id: dict[tuple[str, str], Told]) -> list[Told]:
    found: list[Told] = []
    while len(found) < _DEEPEST and (parent := by_id.get((span.trace, span.parent))):
        found.append(span := parent)
    return found
