"""OpenTelemetry GenAI spans. A run is a trace, or all the traces of one conversation."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Generic, TypeVar

from memory_ops.models.dialects.values import Fields, refusal, within, word
from memory_ops.traces.otel_content import execution, inputs, outputs, tool_name
from memory_ops.traces.otel_history import History
from memory_ops.traces.otel_spans import Span, spans_in
from memory_ops.traces.trace import Trace

Kept = TypeVar("Kept")

NO_CONTENT = (
    "the spans hold no GenAI messages or tool calls: have the instrumentation record them"
    " (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT)"
)
_NO_TIME = datetime.min.replace(tzinfo=UTC)
_DEEPEST = 100
# Other evaluations, of toxicity say, don't tell whether the task was done.
_OUTCOME = re.compile(r"^$|^score$|accura|complet|correct|pass|resol|reward|success")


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


def trace_of(given: Iterable[Span]) -> Trace | None:
    """The run that these spans tell of, or None if they are some other work's."""
    spans = sorted(_joined(given), key=lambda span: span.start or _NO_TIME)
    history = History()
    with within("spans"):
        for _, tell in sorted(_tellings(spans, history), key=lambda each: each[0] or _NO_TIME):
            tell()
    if not history.messages:
        if any(_operation(span) in ("chat", "generate_content") for span in spans):
            raise refusal(NO_CONTENT)
        return None
    trace_id = spans[0].trace if len(spans[0].trace) >= 24 else None
    fields = {"run_id": trace_id, "time": spans[0].start, "score": _score(spans)}
    return Trace("OpenTelemetry GenAI", history.messages, fields)


def _joined(spans: Iterable[Span]) -> list[Span]:
    """Each span once, with the log records that belong to it as its events."""
    joined: dict[object, Span] = {}
    for position, span in enumerate(spans):
        known = joined.setdefault((span.trace, span.id) if span.id else position, span)
        if known is not span and not span.name:
            known.events += span.events
        elif known is not span and not known.name:
            joined[span.trace, span.id] = replace(span, events=known.events + span.events)
    return list(joined.values())


def _tellings(
    spans: list[Span], history: History
) -> list[tuple[datetime | None, Callable[[], None]]]:
    by_id = {(span.trace, span.id): span for span in spans if span.id}
    models = [(span, inputs(span), outputs(span)) for span in spans if not tool_name(span)]
    # A framework's span and the SDK's span inside it tell of one exchange: the inner one is kept.
    asked = {id(a) for span, given, _ in models if given for a in _ancestors(span, by_id)}
    answered = {id(a) for span, _, said in models if said for a in _ancestors(span, by_id)}
    tellings: list[tuple[datetime | None, Callable[[], None]]] = []
    for span, given, said in models:
        if id(span) not in asked:
            tellings.append((span.start, partial(history.add_repeated, given, span.start)))
        if id(span) in answered:
            continue
        if _operation(span).startswith("invoke_"):
            tellings.append((span.end, partial(history.add_repeated, said, span.end)))
        else:
            tellings.append((span.start, partial(history.add_new, said, span.end)))
    for span in spans:
        name = tool_name(span)
        if name and not any(tool_name(outer) == name for outer in _ancestors(span, by_id)):
            call, result = execution(span)
            tellings.append((span.start, partial(history.add_execution, call, result, span.start)))
    return tellings


def _ancestors(span: Span, by_id: dict[tuple[str, str], Span]) -> list[Span]:
    found: list[Span] = []
    while len(found) < _DEEPEST and (parent := by_id.get((span.trace, span.parent))):
        found.append(span := parent)
    return found


def _operation(span: Span) -> str:
    return word(span.attributes.get("gen_ai.operation.name"))


def _score(spans: list[Span]) -> float | None:
    scores = [
        value
        for span in spans
        for each in (span.attributes, *(event for _, event in span.events))
        if isinstance(value := each.get("gen_ai.evaluation.score.value"), int | float)
        and 0 <= value <= 1
        and _OUTCOME.search(word(each.get("gen_ai.evaluation.name")))
    ]
    return float(scores[-1]) if scores else None
