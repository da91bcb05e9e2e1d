"""Remq's memories as ReMe 0.2's Memory objects, and those read back."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.ledger import guides, tool_calls, tool_stats
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.ledger import export_rows, memories
from memory_ops.models.base import Input, Name
from memory_ops.models.memories import MAX_CONTENT_CHARS, MAX_WHEN_CHARS, Memory
from memory_ops.models.plain_json import embedded_json

ReMeObject = dict[str, Any]

_RECENT_CALLS = 100
_OWN_KEYS = {"when_to_use", "memory_id", "memory_type"}


def to_reme(memory: Memory, score: float | None = None) -> ReMeObject:
    """`score` is its confidence unless given. For a tool and its calls, use `tool_to_reme`."""
    runs = memory.outcomes
    uses = {"freq": runs.scored, "utility": round(runs.score_sum)} if runs.scored else {}
    fields = {
        "workspace_id": memory.workspace,
        "memory_id": memory.id,
        "memory_type": memory.kind,
        "when_to_use": memory.when_to_use,
        "content": memory.content,
        "score": float(memory.confidence if score is None else score),
        "time_created": _local(memory.created_at),
        "time_modified": _local(memory.updated_at),
        "author": memory.author,
        "metadata": {**memory.metadata, **uses},
    }
    if memory.kind == "personal":
        return {**fields, "target": memory.user, "reflection_subject": ""}
    return {**fields, "tool_call_results": []} if memory.kind == "tool" else fields


def tool_to_reme(db: Connection, workspace: str, tool: str) -> ReMeObject | None:
    """A tool's guide, if it has one, and its latest calls, oldest first. None with no calls."""
    calls = tool_calls.recent(db, workspace, tool, _RECENT_CALLS)[::-1]
    if not calls:
        return None
    memory_id = memory_id_of(workspace, tool)
    stored = (row.memory for row in memories.load(db, workspace, [memory_id]))
    guide = next((memory for memory in stored if memory.status == "active"), None)
    return {
        "workspace_id": workspace,
        "memory_id": memory_id,
        "memory_type": "tool",
        "when_to_use": tool,
        "content": guide.content if guide else "",
        "score": 0.0,
        "time_created": _local(guide.created_at if guide else calls[0].time),
        "time_modified": _local(guide.updated_at if guide else calls[-1].time),
        "author": guide.author if guide else "",
        "metadata": {},
        "tool_call_results": _call_results(db, workspace, calls, guide),
    }


def reme_memories(engine: Engine, workspace: str) -> Iterator[ReMeObject]:
    """Every active memory, oldest first, and then the tools.

    ReMe knows nothing of a tool that only trajectories called, and whoever shares a dump of
    lessons doesn't expect those runs' inputs and outputs in it.
    """
    with export_rows.snapshot(engine.ledger) as db:
        tools = tool_stats.names(db, workspace)
        guide_ids = {memory_id_of(workspace, tool) for tool in tools}
        for memory in (stored.memory for stored in export_rows.active(db, workspace)):
            if memory.id not in guide_ids:
                yield to_reme(memory)
        sent = (tool for tool in tools if tool_calls.has_own_calls(db, workspace, tool))
        yield from filter(None, (tool_to_reme(db, workspace, tool) for tool in sent))


def call_hash(arguments: JsonValue, output: str) -> str:
    """What ReMe tells a tool's calls apart by."""
    text = json.dumps(arguments, sort_keys=True) if isinstance(arguments, dict) else arguments
    return hashlib.md5(f"{text}|{output}".encode(), usedforsecurity=False).hexdigest()


def _call_results(
    db: Connection, workspace: str, calls: Sequence[StoredCall], guide: Memory | None
) -> list[ReMeObject]:
    verdicts = guides.verdicts(db, workspace, calls[0].tool, [call.seq for call in calls])
    results = []
    for call in calls:
        verdict = verdicts.get(call.seq)
        results.append(
            {
                "create_time": _local(call.time),
                "tool_name": call.tool,
                "input": call.input,
                "output": call.output,
                "token_cost": -1 if call.tokens is None else call.tokens,
                "success": call.success,
                "time_cost": call.seconds or 0.0,
                "summary": call.error_class or "",
                "evaluation": verdict.reason if verdict else "",
                "score": float(call.success and not (verdict and verdict.useless)),
                "is_summarized": guide is not None and call.time <= guide.updated_at,
                "call_hash": call_hash(call.input, call.output),
                "metadata": {"remq_id": call.id},
            }
        )
    return results


def _local(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M:%S")


def _zoned(time: datetime) -> datetime:
    """ReMe writes local time, with no zone."""
    try:
        return time.astimezone()
    except (OverflowError, OSError, ValueError):
        raise ValueError("the time is out of range") from None


def _from_json_text(value: object) -> object:
    """ReMe's stores keep nested values as JSON text."""
    return embedded_json(value) if isinstance(value, str) else value


_Time = Annotated[datetime, AfterValidator(_zoned)]


class _Lenient(Input, allow_inf_nan=False, hide_input_in_errors=True):
    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class ReMeCall(_Lenient):
    create_time: _Time | None = None
    input: dict[str, JsonValue] | str = ""
    output: str = ""
    token_cost: int = Field(-1, le=10**12)
    success: bool = True
    time_cost: float = Field(0, ge=0, le=1e9)
    metadata: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def remq_id(self) -> str | None:
        """By which a dump's calls are known again in the workspace that they came from."""
        id_ = self.metadata.get("remq_id")
        return id_ if isinstance(id_, str) else None


class ReMeMemory(_Lenient):
    memory_id: Name | None = None
    memory_type: Literal["task", "personal", "tool"] = "task"
    when_to_use: str = Field("", max_length=MAX_WHEN_CHARS)
    content: str = Field("", max_length=MAX_CONTENT_CHARS)
    score: float = 0
    time_created: _Time | None = None
    time_modified: _Time | None = None
    author: Name | None = None
    metadata: Annotated[dict[str, JsonValue], BeforeValidator(_from_json_text)] = Field(
        default_factory=dict
    )
    target: Name = "user"
    tool_call_results: Annotated[
        list[Annotated[ReMeCall, BeforeValidator(_from_json_text)]],
        BeforeValidator(_from_json_text),
    ] = Field(default_factory=list)

    @property
    def is_called_tool(self) -> bool:
        return self.memory_type == "tool" and bool(self.tool_call_results)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set & _OWN_KEYS:
            raise ValueError("this is not a memory, as it has no `when_to_use`")
        if self.is_called_tool and not 1 <= len(self.when_to_use) <= 256:
            raise ValueError("a tool's `when_to_use` is its name, of 1 to 256 characters")
        if not self.is_called_tool and not self.content.strip():
            raise ValueError("the memory has no `content`")
        return self


def from_reme(fields: Mapping[str, Any]) -> ReMeMemory:
    """Read a line of a dump, in either layout, or of the `local` store. It is not yet redacted."""
    inner = fields.get("metadata")
    inner = inner if isinstance(inner, dict) else {}
    if "unique_id" in fields:
        fields = {**inner, "memory_id": fields["unique_id"], "when_to_use": fields.get("content")}
    elif "experience_id" in fields:
        fields = {
            "memory_id": fields["experience_id"],
            "author": inner.get("author"),
            "time_created": inner.get("created_time"),
            "time_modified": inner.get("modified_time"),
            **fields,
        }
    return ReMeMemory.model_validate(fields)
