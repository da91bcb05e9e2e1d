"""Operations on personal memory."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.messages import Message
from memory_ops.models.personal import User, UserSummary
from remq._client.exchange import Steps, exchange
from remq._client.jobs import submit
from remq._client.paths import in_workspace


def add_conversation(
    workspace: str,
    user: str,
    messages: Iterable[Message | Mapping[str, Any]],
    *,
    conversation_id: str | None = None,
    time: datetime | str | None = None,
    age_seconds: float | None = None,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Submit a conversation, or its latest turns, to learn about `user` from its new messages."""
    body = {
        "user": user,
        "messages": list(messages),
        "conversation_id": conversation_id,
        "time": time,
        "age_seconds": age_seconds,
    }
    return submit(in_workspace(workspace, "conversations"), body, wait, idempotency_key)


def get_user(workspace: str, user: str, *, history: bool = False) -> Steps[User]:
    """A user's profile, and how much is known of them. `history` adds the profile's changes."""
    return exchange(User, "GET", in_workspace(workspace, "users", user), history=history or None)


def list_users(
    workspace: str,
    *,
    search: str | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[UserSummary]]:
    """A page of a workspace's users, in the order in which they first appeared."""
    path = in_workspace(workspace, "users")
    return exchange(Page[UserSummary], "GET", path, search=search, limit=limit, cursor=cursor)
