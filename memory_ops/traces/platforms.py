"""Langfuse's observations and LangSmith's runs, which are spans under other names."""

from typing import Any

from memory_ops.models.dialects.values import Fields, decoded, dig, fields_of, first, items_of, word

FORMAT = "remq.format"
KIND = "remq.kind"


def matches(record: Fields) -> bool:
    return _is_langfuse(record) or _is_langsmith(record)


def spans(record: Fields) -> list[Fields]:
    return _langfuse(record) if _is_langfuse(record) else _langsmith(record)


def _is_langfuse(record: Fields) -> bool:
    return _is_observation(record) or any(
        _is_observation(fields_of(each)) for each in items_of(record.get("observations"))[:1]
    )


def _is_observation(record: Fields) -> bool:
    return record.keys() >= {"id", "trace_id", "type", "start_time"} and "span_id" not in record


def _langfuse(record: Fields) -> list[Fields]:
    trace = fields_of(record.get("trace")) or record
    found = []
    for each in map(fields_of, items_of(record.get("observations")) or [record]):
        original = decoded(dig(decoded(each.get("metadata")), "attributes"))
        attributes = (original if isinstance(original, dict) else {}) | {
            FORMAT: "Langfuse",
            KIND: each.get("type"),
            "input.value": each.get("input"),
            "output.value": each.get("output"),
            "user.id": first(each, "user_id") or trace.get("user_id"),
        }
        failure = (each.get("status_message") or "") if word(each.get("level")) == "error" else None
        scores = items_of(trace.get("scores") or record.get("scores"))
        verdicts = [(dig(score, "name"), dig(score, "value")) for score in scores]
        found.append(_span(each, each.get("parent_observation_id"), attributes, failure, verdicts))
    return found


def _is_langsmith(record: Fields) -> bool:
    batch = [run for key in ("post", "patch", "runs") for run in items_of(record.get(key))[:1]]
    return any(
        "id" in run and run.keys() & {"run_type", "dotted_order"}
        for run in map(fields_of, [record, *batch])
    )


def _langsmith(record: Fields) -> list[Fields]:
    """The SDK posts a run when it starts, and patches it when it ends."""
    runs: dict[str, Fields] = {}
    batch = [run for key in ("post", "patch", "runs") for run in items_of(record.get(key))]
    waiting = [fields_of(run) for run in batch] or [record]
    for run in waiting:
        known = runs.setdefault(str(run.get("id")), {"trace_id": run.get("id")})
        known |= {key: value for key, value in run.items() if value not in (None, {})}
        inherited = {"trace_id": known["trace_id"], "parent_run_id": run.get("id")}
        waiting += [fields_of(child) | inherited for child in items_of(run.get("child_runs"))]
    return [_run(run) for run in runs.values()]


def _run(run: Fields) -> Fields:
    about, parent = fields_of(dig(run, "extra", "metadata")), run.get("parent_run_id")
    attributes = {
        FORMAT: "LangSmith",
        KIND: run.get("run_type") or "chain",
        "input.value": run.get("inputs"),
        "output.value": run.get("outputs"),
        "user.id": about.get("user_id"),
        "gen_ai.conversation.id": first(about, "thread_id", "session_id", "conversation_id"),
    }
    feedback = {} if parent else fields_of(run.get("feedback_stats"))
    verdicts = [(name, dig(stats, "avg")) for name, stats in feedback.items()]
    return _span(run, parent, attributes, run.get("error") or None, verdicts)


def _span(
    given: Fields, parent: Any, attributes: Fields, failure: Any, verdicts: list[tuple[Any, Any]]
) -> Fields:
    return {key: given.get(key) for key in ("trace_id", "name", "start_time", "end_time")} | {
        "span_id": given.get("id"),
        "parent_span_id": parent,
        "attributes": attributes,
        "status": {} if failure is None else {"code": 2, "message": failure},
        "events": [
            {"attributes": {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": value}}
            for name, value in verdicts
        ],
    }
