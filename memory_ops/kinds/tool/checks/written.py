"""Rules that a person writes. Each is a note whose metadata holds its conditions."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from memory_ops.engine import Engine
from memory_ops.memories.notes import submit_memories
from memory_ops.models.checks import RULE, NewRule, RuleMetadata
from memory_ops.models.errors import CallerError
from memory_ops.models.jobs import Job
from memory_ops.models.memories import Memory, MemoryBatch, NewMemory
from memory_ops.models.refusals import faults_in


def submit_rule(
    engine: Engine, workspace: str, tool: str, rule: NewRule, idempotency_key: str | None = None
) -> Job:
    when = rule.model_dump(mode="json", exclude_defaults=True)["when"]
    note = NewMemory.model_construct(
        kind="tool",
        when_to_use=f"Calling the tool `{tool}`",
        content=rule.text,
        metadata={"type": RULE, "tool": tool, "when": when},
    )
    return submit_memories(engine, workspace, MemoryBatch(memories=[note]), idempotency_key)


def check_metadata(metadata: Mapping[str, Any], field: str, before: Memory | None) -> None:
    """A rule that can't be read would never warn, and nobody would notice."""
    was_rule = before is not None and before.metadata.get("type") == RULE
    if metadata.get("type") != RULE and not was_rule:
        return
    if before and was_rule and before.author != "direct":
        if (metadata.get("type"), metadata.get("tool")) != (RULE, before.metadata.get("tool")):
            raise CallerError("a learned rule keeps its `type` and its `tool`", field=field)
        metadata = {"when": [], **metadata}
    try:
        RuleMetadata.model_validate(metadata)
    except ValidationError as error:
        fault = faults_in({**e, "loc": (field, *e["loc"])} for e in error.errors())[0]
        raise CallerError(str(fault), field=fault.field) from None
