"""ReMe's flows for tool memory."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from statistics import fmean

from memory_ops.compat.answers import Envelope, Queued, failure, update_result
from memory_ops.compat.requests import ToolCallResult, ToolCalls, Tools, ToolSummary, local_time
from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.kinds.tool.excerpts import as_text
from memory_ops.kinds.tool.guides.submit import submit_guide
from memory_ops.kinds.tool.ledger import tool_stats
from memory_ops.kinds.tool.submit import submit_tool_calls
from memory_ops.lifecycle.transfer.reme_format import ReMeObject, call_hash, tool_to_reme
from memory_ops.lifecycle.workspace_settings import mark_single_user
from memory_ops.models.ids import digest
from memory_ops.models.jobs import Job
from memory_ops.models.quotes import BLANK
from memory_ops.models.tools import NewToolCall, ToolCallBatch
from memory_ops.text.redaction import redact_name

_RECENT_CALLS = 20
_CHARS_IN_A_TOKEN = 4
_NO_NAMES = "tool_names is required"
_NO_MATCH = "No matching tool memories found"


def add_calls(engine: Engine, request: ToolCalls) -> Envelope | Queued:
    workspace, sent = request.workspace_id, request.tool_call_results
    check_items(engine, sent, "tool_call_results")
    calls = [call for call in map(_call, sent) if call]
    if not calls:
        all_invalid = f"All {len(sent)} tool_call_results were invalid and filtered out"
        return failure("no_valid_calls", all_invalid if sent else "No valid tool_call_results")
    tools = _distinct(call.tool for call in calls)
    known = _totals(engine, workspace, tools)
    if engine.settings.reme.single_user:
        mark_single_user(engine, workspace)
    job = submit_tool_calls(engine, workspace, ToolCallBatch(calls=calls))

    def describe(done: Sequence[Job]) -> Envelope:
        own = {call_hash(call.input, as_text(call.output)) for call in calls}
        items, totals = _objects(engine, workspace, tools, own), _totals(engine, workspace, tools)
        invalid = len(sent) - len(calls)
        repeats = Counter(skip.reason for skip in done[0].result.skipped)["duplicate"]
        lines = [
            f"Processed {len(tools)} tool(s): {len(known)} updated, "
            f"{len(tools) - len(known)} newly created",
            *(
                f"[{'Updated' if tool in known else 'New'}] {tool}: {successes} of {count} worked"
                for tool, (count, successes) in totals.items()
            ),
            *([f"Validation Summary: {invalid} of {len(sent)} left out"] if invalid else []),
            f"Deduplication Summary: {len(calls) - repeats} added, {repeats} sent before",
        ]
        metadata = {
            "deleted_memory_ids": [it["memory_id"] for it in items if it["when_to_use"] in known],
            "memory_list": items,
            "validation_stats": {
                "total_input": len(sent),
                "valid": len(calls),
                "filtered": invalid,
            },
            "deduplication_stats": {
                "total_new": len(calls),
                "deduplicated": repeats,
                "added": len(calls) - repeats,
            },
            "update_result": update_result(deleted=len(known), inserted=len(tools)),
        }
        return Envelope(answer="\n".join(lines), metadata=metadata)

    return Queued([job], describe)


def summarise(engine: Engine, request: ToolSummary) -> Envelope | Queued:
    check_items(engine, request.tool_names, "tool_names")
    workspace, named = request.workspace_id, _distinct(request.tool_names)
    known = _totals(engine, workspace, named)
    tools = [tool for tool in named if tool in known]
    if not tools:
        return _none_of(named)

    def describe(done: Sequence[Job]) -> Envelope:
        items = _objects(engine, workspace, tools)
        changed = [id_ for job in done for id_ in (*job.result.created, *job.result.updated)]
        heading = (
            f"Processed {len(tools)} tool(s): {len(changed)} summarized, "
            f"{len(tools) - len(changed)} skipped"
        )
        metadata = {
            "memory_list": items,
            "deleted_memory_ids": changed,
            "update_result": update_result(deleted=len(changed), inserted=len(changed)),
        }
        return Envelope(answer=_listed(heading, items), metadata=metadata)

    return Queued([submit_guide(engine, workspace, tool) for tool in tools], describe)


def retrieve(engine: Engine, request: Tools) -> Envelope:
    check_items(engine, request.tool_names, "tool_names")
    items = _objects(engine, request.workspace_id, _distinct(request.tool_names))
    if not items:
        return _none_of(request.tool_names)
    answer = _listed(f"Retrieved {len(items)} tool memory(ies):", items)
    return Envelope(answer=answer, metadata={"memory_list": items})


def _call(sent: ToolCallResult) -> NewToolCall | None:
    """None if it names no tool, or shows nothing of the call."""
    texts = [as_text(value) for value in (sent.input, sent.output) if value not in ("", {})]
    if not sent.tool_name or not texts:
        return None
    estimate = sum(map(len, texts)) // _CHARS_IN_A_TOKEN
    return NewToolCall(
        tool=sent.tool_name,
        input=sent.input,
        output=sent.output,
        success=sent.success,
        # Without its time, a call that is sent again can't be told from one that is made again.
        id=digest(sent.model_dump()) if sent.create_time else None,
        seconds=sent.time_cost if sent.time_cost > 0 else None,  # 0 is ReMe's default
        tokens=sent.token_cost if sent.token_cost >= 0 else estimate,
        time=local_time(sent.create_time),
    )


def _distinct(tools: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(redact_name, tools)))


def _totals(engine: Engine, workspace: str, tools: Sequence[str]) -> dict[str, tuple[int, int]]:
    with engine.ledger.read() as db:
        return tool_stats.totals(db, workspace, tools, len(tools))


def _objects(
    engine: Engine, workspace: str, tools: Sequence[str], own: Container[str] = ()
) -> list[ReMeObject]:
    """`own` are the hashes of the calls that the caller has just sent."""
    with engine.ledger.read() as db:
        found = [item for tool in tools if (item := tool_to_reme(db, workspace, tool))]
    for item in found:
        calls = item["tool_call_results"]
        item["tool_call_results"] = [c if c["call_hash"] in own else _wordless(c) for c in calls]
    return [{**item, "content": _with_statistics(item)} for item in found]


def _wordless(call: ReMeObject) -> ReMeObject:
    """Any user's agent may have made it, so only its figures and its arguments' names remain."""
    arguments = dict.fromkeys(call["input"], BLANK) if isinstance(call["input"], dict) else BLANK
    texts = dict.fromkeys(("output", "summary", "evaluation"), "")
    return call | texts | {"input": arguments, "call_hash": call["metadata"]["remq_id"]}


def _with_statistics(item: ReMeObject) -> str:
    calls = item["tool_call_results"][-_RECENT_CALLS:]

    def mean(key: str) -> float:
        return fmean([call[key] for call in calls if call[key] >= 0] or [0])

    # A guide that was loaded from ReMe ends with the figures of its own day.
    guide = item["content"].partition("\n## Statistics\n")[0].strip()
    return (
        f"{guide}\n\n## Statistics\n"
        f"- **Success Rate**: {mean('success'):.2%}\n"
        f"- **Average Score**: {mean('score'):.3f}\n"
        f"- **Average Time Cost**: {mean('time_cost'):.3f}s\n"
        f"- **Average Token Cost**: {mean('token_cost'):.1f}"
    ).lstrip()


def _listed(heading: str, items: Sequence[ReMeObject]) -> str:
    tools = (f"Tool: {item['when_to_use']}\n{item['content']}" for item in items)
    return f"{heading}\n\n" + "\n\n---\n\n".join(tools)


def _none_of(names: Sequence[str]) -> Envelope:
    return failure("not_found", _NO_MATCH) if names else failure("invalid_request", _NO_NAMES)
