"""What is sent in the background: redacted before it is kept, and given its age as it leaves."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from memory_ops.models.jobs import Job
from memory_ops.models.outcomes import Outcome
from memory_ops.models.tools import NewToolCall
from memory_ops.text.recalled import without_recalled, without_recalled_in
from memory_ops.text.redaction import redact, redact_json, redact_name
from remq._client import sources, tools
from remq._client.exchange import Steps, exchange
from remq._client.paths import in_workspace

Kind = Literal["run", "score", "call"]


@dataclass(frozen=True)
class Item:
    kind: Kind
    workspace: str
    began: float
    """When its run was opened, or else when the call was made."""
    body: dict[str, Any]
    ended: float = 0.0
    """When its run ended, and so gave its score."""


def run_item(
    workspace: str, began: float, ended: float, redacted: list[dict[str, Any]], **fields: Any
) -> Item:
    return Item("run", workspace, began, {"messages": redacted, **_safe(fields)}, ended)


def score_item(workspace: str, began: float, ended: float, **fields: Any) -> Item:
    return Item("score", workspace, began, _safe(fields), ended)


def call_item(workspace: str, began: float, call: NewToolCall) -> Item:
    body = _safe(call.model_dump(mode="json"))
    body |= {
        "input": redact_json(without_recalled_in(call.input), call.tool),
        "output": redact_json(without_recalled_in(call.output)),
        "task": call.task and redact(without_recalled(call.task)),
    }
    return Item("call", workspace, began, body)


def request_for(items: Sequence[Item], key: str) -> Steps[Job | Outcome]:
    """Calls may be many; they have ids. A run goes alone, and `key` makes it safe to repeat."""
    kind, workspace, now = items[0].kind, items[0].workspace, time.time()
    bodies = [{**item.body, "age_seconds": max(now - item.began, 0)} for item in items]
    if kind == "call":
        return tools.add_tool_calls(workspace, bodies)
    bodies[0]["score_age_seconds"] = max(now - items[0].ended, 0)
    if kind == "run":
        return sources.add_trajectories(workspace, bodies, idempotency_key=key)
    return exchange(Outcome, "POST", in_workspace(workspace, "outcomes"), body=bodies[0])


def stored_name(name: object) -> str:
    """The name as the gateway keeps it."""
    return redact_name(str(name))


def _safe(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        field: stored_name(value) if field in ("tool", "user", "run_id", "task_id") else value
        for field, value in fields.items()
        if value is not None
    }
