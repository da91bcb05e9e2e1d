"""Erasing tool calls, and what guides and rules hold of them."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace

from memory_ops.jobs.control import stop
from memory_ops.kinds.tool.checks.withdraw import erase_from_rules
from memory_ops.kinds.tool.excerpts import class_of_failure, kept_task
from memory_ops.kinds.tool.guides.edition import edition_of, memory_id_of
from memory_ops.kinds.tool.guides.withdraw import withdraw_from_guides
from memory_ops.kinds.tool.ledger import (
    former_calls,
    guide_schedule,
    guides,
    rules,
    tool_calls,
    tool_stats,
)
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.ledger.tool_tables import paired_calls
from memory_ops.kinds.tool.record import record, withdraw
from memory_ops.ledger import jobs, memories, quoted_blocks
from memory_ops.memories.kind import Erasing
from memory_ops.models.jobs import Skip
from memory_ops.text.recalled import without_recalled_in

_CALLS_KEPT = Skip(
    reason="calls_kept", detail="The tool's calls are still stored. New ones bring a new guide."
)
_RULE_RETURNS = Skip(
    reason="calls_kept",
    detail="The tool's calls are still stored, and may teach the rule again. Retire it to stop it.",
)


def erase_calls(erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
    db, workspace = erasure.db, erasure.workspace
    if user:
        erasure.clear_jobs(tool_calls.jobs_of_user(db, workspace, user))
    lost = withdraw(db, workspace, user=user, source_ids=source_ids)
    erasure.removed.tool_calls += sum(lost.values())
    once_had = {
        *former_calls.take(db, workspace, "user", [user] if user else []),
        *former_calls.take(db, workspace, "source_id", source_ids),
    }
    _rewrite(erasure, {*lost, *once_had})


def erase_guides(erasure: Erasing, memory_ids: Collection[str]) -> None:
    for tool in guides.guided_tools(erasure.db, erasure.workspace):
        if memory_id_of(erasure.workspace, tool) in memory_ids:
            drop_guide(erasure, tool)
            erasure.skipped.append(_CALLS_KEPT)


def erase_rules(erasure: Erasing, memory_ids: Collection[str]) -> None:
    backings = rules.backings(erasure.db, erasure.workspace, sorted(memory_ids))
    erasure.skipped += [_RULE_RETURNS for backing in backings.values() if backing.rule]
    rules.delete(erasure.db, erasure.workspace, sorted(memory_ids))


def erase_tools(erasure: Erasing, ids: Sequence[str]) -> list[str]:
    """A tool is named by the id that its guide has or would have. Returns those that there were."""
    db, workspace = erasure.db, erasure.workspace
    by_id = {memory_id_of(workspace, tool): tool for tool in tool_stats.names(db, workspace)}
    named = {id_: by_id[id_] for id_ in ids if id_ in by_id}
    tools = sorted(named.values())
    erasure.removed.tool_calls += sum(withdraw(db, workspace, tools=tools).values())
    former_calls.take(db, workspace, "tool", tools)
    _rewrite(erasure, tools)
    if named:
        erasure.drop_imports(named)
    return sorted(named)


def erase_quoted_blocks(erasure: Erasing) -> None:
    db, workspace = erasure.db, erasure.workspace
    quoting = tool_calls.quoting(db, workspace)
    erasure.removed.quotes += len(quoting)
    tools = withdraw(db, workspace, ids=[call.id for call in quoting])
    for call in quoting:
        arguments, output, task = without_recalled_in([call.input, call.output, call.task or ""])
        error = None if call.success else class_of_failure(output, arguments)
        kept = Call(**{its.name: getattr(call, its.name) for its in fields(Call)})
        kept = replace(
            kept, input=arguments, output=output, task=kept_task(task), error_class=error
        )
        record(db, workspace, call.job_id, [kept])
    quoted_blocks.clear(db, paired_calls, workspace, tool_calls.TEXTS)
    _rewrite(erasure, tools)


def _rewrite(erasure: Erasing, tools: Collection[str]) -> None:
    """Write each tool's guide and rules again, by code alone, from the calls that are left.

    All of the LLM's advice goes, since it may quote a call that it saw and didn't cite. The
    guide's next update has the remaining calls judged afresh.
    """
    db, workspace = erasure.db, erasure.workspace
    erase_from_rules(erasure, tools)
    for tool in sorted(tools):
        rows = memories.load(db, workspace, [memory_id_of(workspace, tool)])
        if tool_stats.overall(db, workspace, tool) is None:
            erasure.delete_memories([row.memory.id for row in rows])
            drop_guide(erasure, tool)
            continue
        for row in rows:
            guides.delete_llm_advice(db, workspace, tool)
            unjudged = edition_of(db, workspace, tool).model_copy(update={"judged_through": 0})
            guides.save(db, workspace, tool, erasure.job_id, unjudged.model_dump(mode="json"))
            guide_schedule.calls_changed(db, workspace, {tool: 1})
            erasure.drop_text_edits(row)
            erasure.updated.update(
                withdraw_from_guides(db, workspace, [tool], erasure.job_id, erase=False)
            )
            erasure.cut_history(row.memory.id)


def drop_guide(erasure: Erasing, tool: str) -> None:
    """Delete what is kept beside a guide's memory, and stop any job from writing it again."""
    db, workspace = erasure.db, erasure.workspace
    standing = guide_schedule.standing(db, workspace, tool)
    if standing and standing.job_id and standing.job_status in jobs.UNFINISHED:
        stop(db, standing.job_id)
    guides.delete(db, workspace, tool)
    guide_schedule.delete(db, workspace, tool)
