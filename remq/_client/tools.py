"""Operations on tool memory."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.checks import Check, StoppedCall
from memory_ops.models.jobs import Job
from memory_ops.models.messages import Message
from memory_ops.models.tools import (
    NewToolCall,
    Recommendation,
    SeriesStep,
    Tool,
    ToolSeries,
    ToolSummary,
)
from remq._client.exchange import Steps, exchange
from remq._client.jobs import submit
from remq._client.paths import in_workspace


def add_tool_calls(
    workspace: str,
    calls: Iterable[NewToolCall | Mapping[str, Any]],
    *,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Record calls, which count at once. `wait` is for `recommend` to know their tasks' meaning."""
    body = {"calls": list(calls)}
    return submit(in_workspace(workspace, "tool-calls"), body, wait, idempotency_key)


def list_tools(
    workspace: str, *, limit: int | None = None, cursor: str | None = None
) -> Steps[Page[ToolSummary]]:
    """A page of the tools that have calls, by name."""
    path = in_workspace(workspace, "tools")
    return exchange(Page[ToolSummary], "GET", path, limit=limit, cursor=cursor)


def get_tool(workspace: str, tool: str) -> Steps[Tool]:
    """A tool's statistics, its guide and its rules."""
    return exchange(Tool, "GET", in_workspace(workspace, "tools", tool))


def tool_series(
    workspace: str,
    tool: str,
    *,
    step: SeriesStep = "day",
    since: datetime | str | None = None,
    until: datetime | str | None = None,
    limit: int | None = None,
) -> Steps[ToolSeries]:
    """How a tool's calls went in the latest `limit` hours or days that had any."""
    path = in_workspace(workspace, "tools", tool, "series")
    since, until = (t.isoformat() if isinstance(t, datetime) else t for t in (since, until))
    return exchange(ToolSeries, "GET", path, step=step, since=since, until=until, limit=limit)


def update_guide(
    workspace: str, tool: str, *, wait: bool = False, idempotency_key: str | None = None
) -> Steps[Job]:
    """Bring a tool's guide and rules up to date now, instead of when that falls due."""
    return submit(in_workspace(workspace, "tools", tool, "guide"), None, wait, idempotency_key)


def recommend(
    workspace: str, task: str, *, tools: Sequence[str] | None = None, explore: bool = False
) -> Steps[Recommendation]:
    """Tools for a task, best first. `explore` gives little-tried ones their chance."""
    body = {"task": task, "tools": tools, "explore": explore}
    path = in_workspace(workspace, "tools", "recommend")
    return exchange(Recommendation, "POST", path, body=body)


def check_call(
    workspace: str,
    tool: str,
    input: Any = None,
    *,
    messages: Sequence[Message | Mapping[str, Any]] | None = None,
    run_id: str | None = None,
    user: str | None = None,
    defaults: Mapping[str, Any] | None = None,
    preview: bool = False,
) -> Steps[Check]:
    """The rules that warn of a call that is about to be made. `messages` is the run so far."""
    call = {"tool": tool, "input": input, "defaults": defaults or {}}
    body = {
        "call": call,
        "messages": messages,
        "run_id": run_id,
        "user": user,
        "preview": preview or None,
    }
    return exchange(Check, "POST", in_workspace(workspace, "check"), body=body)


def list_stopped_calls(
    workspace: str,
    *,
    tool: str | None = None,
    rule: str | None = None,
    since: datetime | str | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[StoppedCall]]:
    """A page of the calls that checks stopped, newest first."""
    path = in_workspace(workspace, "stopped-calls")
    since = since.isoformat() if isinstance(since, datetime) else since
    return exchange(
        Page[StoppedCall],
        "GET",
        path,
        tool=tool,
        rule=rule,
        since=since,
        limit=limit,
        cursor=cursor,
    )


def add_rule(
    workspace: str,
    tool: str,
    when: Sequence[Mapping[str, Any]],
    text: str,
    *,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Write a rule: a call for which all of `when` holds is stopped, and the model told `text`."""
    path = in_workspace(workspace, "tools", tool, "rules")
    return submit(path, {"when": when, "text": text}, wait, idempotency_key)
