"""Operations that submit what happened, and read it back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.sources import Source, Trajectory
from remq._client.exchange import Steps, exchange
from remq._client.jobs import submit
from remq._client.paths import in_workspace


def add_trajectories(
    workspace: str,
    trajectories: Iterable[Trajectory | Mapping[str, Any] | Sequence[Any]],
    *,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Submit runs to learn from: trajectories, lists of messages, or traces in other formats.

    With `wait`, return once they are learned or raise `JobFailed`.
    """
    body = {"trajectories": list(trajectories)}
    return submit(in_workspace(workspace, "trajectories"), body, wait, idempotency_key)


def relearn(
    workspace: str, *, wait: bool = False, idempotency_key: str | None = None
) -> Steps[Job]:
    """Distil the stored sources again, after adding or changing the LLM."""
    return submit(in_workspace(workspace, "relearn"), None, wait, idempotency_key)


def list_sources(
    workspace: str,
    *,
    memory_id: str | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[Source]]:
    """A page of what was submitted, newest first; with `memory_id`, what that memory rests on."""
    path = in_workspace(workspace, "sources")
    return exchange(Page[Source], "GET", path, memory_id=memory_id, limit=limit, cursor=cursor)


def get_source(workspace: str, source_id: str) -> Steps[Source]:
    """One source, with its content."""
    return exchange(Source, "GET", in_workspace(workspace, "sources", source_id))
