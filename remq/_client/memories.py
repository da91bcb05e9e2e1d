"""Operations on memories and workspaces."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.memories import (
    Memory,
    MemoryKind,
    MemoryLine,
    MemoryStatus,
    MemoryVersion,
    NewMemory,
    Triggers,
    Workspace,
)
from memory_ops.models.messages import Message
from memory_ops.models.retrieval import Retrieval
from remq._client.exchange import Steps, exchange
from remq._client.jobs import submit
from remq._client.paths import in_workspace


def retrieve(
    workspace: str,
    query: str | None = None,
    *,
    messages: Sequence[Message | Mapping[str, Any]] | None = None,
    kinds: Sequence[MemoryKind] | None = None,
    user: str | None = None,
    as_of: datetime | str | None = None,
    profile: bool | None = None,
    tools: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    since: datetime | str | None = None,
    top_k: int | None = None,
    max_tokens: int | None = None,
    also: Sequence[str] | None = None,
    run_id: str | None = None,
    explain: bool = False,
    preview: bool = False,
) -> Steps[Retrieval]:
    """The few memories that bear on a query or on the run so far. `.text` goes in the prompt."""
    body = {
        "query": query,
        "messages": messages,
        "kinds": kinds,
        "user": user,
        "as_of": as_of,
        "profile": profile,
        "tools": tools,
        "tags": tags,
        "since": since,
        "top_k": top_k,
        "max_tokens": max_tokens,
        "also": also,
        "run_id": run_id,
        "explain": explain,
        "preview": preview,
    }
    return exchange(Retrieval, "POST", in_workspace(workspace, "retrieve"), body=body)


def add_memories(
    workspace: str,
    memories: Iterable[NewMemory | Mapping[str, Any]],
    *,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Write memories directly. One that repeats a stored memory strengthens it."""
    body = {"memories": list(memories)}
    return submit(in_workspace(workspace, "memories"), body, wait, idempotency_key)


def list_memories(
    workspace: str,
    *,
    kind: MemoryKind | None = None,
    status: Literal[MemoryStatus, "all"] = "active",
    user: str | None = None,
    search: str | None = None,
    type: str | None = None,
    offset: int | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[Memory]]:
    """A page of memories, newest first. `search` keeps those that hold each word or phrase."""
    path = in_workspace(workspace, "memories")
    filters: dict[str, Any] = {"kind": kind, "status": status, "user": user, "search": search}
    filters |= {"type": type, "offset": offset}
    return exchange(Page[Memory], "GET", path, limit=limit, cursor=cursor, **filters)


def get_memory(workspace: str, memory_id: str) -> Steps[Memory]:
    """One memory, whatever its status."""
    return exchange(Memory, "GET", in_workspace(workspace, "memories", memory_id))


def edit_memory(
    workspace: str,
    memory_id: str,
    *,
    when_to_use: str | None = None,
    content: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    status: Literal["active", "pending", "retired"] | None = None,
    tags: Sequence[str] | None = None,
    expires_at: datetime | str | None = None,
    reason: str | None = None,
    version: int | None = None,
) -> Steps[Memory]:
    """Edit, retire or restore a memory. With `version`, raise `Conflict` if it has moved on.

    `expires_at="never"` lifts an expiry.
    """
    body = {
        "when_to_use": when_to_use,
        "content": content,
        "metadata": metadata,
        "status": status,
        "tags": tags,
        "expires_at": expires_at,
        "reason": reason,
        "version": version,
    }
    return exchange(Memory, "PATCH", in_workspace(workspace, "memories", memory_id), body=body)


def memory_triggers(workspace: str, memory_id: str) -> Steps[Triggers]:
    """The users' own words that a memory is found by, which no retrieval returns."""
    return exchange(Triggers, "GET", in_workspace(workspace, "memories", memory_id, "triggers"))


def memory_lines(workspace: str, memory_id: str) -> Steps[Page[MemoryLine]]:
    """A playbook's lines, each with the runs that stand behind it."""
    return exchange(
        Page[MemoryLine], "GET", in_workspace(workspace, "memories", memory_id, "lines")
    )


def memory_history(
    workspace: str, memory_id: str, *, limit: int | None = None, cursor: str | None = None
) -> Steps[Page[MemoryVersion]]:
    """A page of a memory's versions, oldest first."""
    path = in_workspace(workspace, "memories", memory_id, "history")
    return exchange(Page[MemoryVersion], "GET", path, limit=limit, cursor=cursor)


def list_workspaces(
    *, limit: int | None = None, cursor: str | None = None
) -> Steps[Page[Workspace]]:
    """A page of workspaces, oldest first."""
    return exchange(Page[Workspace], "GET", "/v1/workspaces", limit=limit, cursor=cursor)


def get_workspace(workspace: str) -> Steps[Workspace]:
    """A workspace and its counts."""
    return exchange(Workspace, "GET", in_workspace(workspace))
