"""Reading what awaits review, and deciding on it."""

from collections.abc import Iterable, Mapping
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.review import Decided, Decision, Proposal
from remq._client.exchange import Steps, exchange
from remq._client.paths import in_workspace


def list_proposals(
    workspace: str, *, limit: int | None = None, cursor: str | None = None
) -> Steps[Page[Proposal]]:
    """A page of the memories and changes that await review, oldest memory first."""
    path = in_workspace(workspace, "review")
    return exchange(Page[Proposal], "GET", path, limit=limit, cursor=cursor)


def decide_proposals(
    workspace: str, decisions: Iterable[Decision | Mapping[str, Any]]
) -> Steps[Decided]:
    """Approve, edit or reject. Each decision has a proposal's `id` and `version`.

    One whose words have changed since then goes on waiting, and is listed in `undecided`.
    """
    body = {"decisions": list(decisions)}
    return exchange(Decided, "POST", in_workspace(workspace, "review"), body=body)
