"""Operations on personal memory."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.messages import Message
from memory_ops.models.personal import User, UserSummary
from remq._client.drivers import AsyncDriver, BlockingDriver, awaitable, blocking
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
    body: dict[str, Any] = {
        "user": user,
        "messages": list(messages),
        "conversation_id": conversation_id,
        "time": time,
    }
    if age_seconds is not None:  # an older server would refuse the key
        body["age_seconds"] = age_seconds
    return submit(in_workspace(workspace, "conversations"), body, wait, idempotency_key)


def get_user(workspace: str, user: str, *, history: bool = False) -> Steps[User]:
    """A user's profile, and how much is known of them. `history` adds the profile's changes."""
    return exchange(User, "GET", in_workspace(workspace, "users", user), history=history or None)


def list_users(
    workspace: str, *, limit: int | None = None, cursor: str | None = None
) -> Steps[Page[UserSummary]]:
    """A page of a workspace's users, in the order in which they first appeared."""
    path = in_workspace(workspace, "users")
    return exchange(Page[UserSummary], "GET", path, limit=limit, cursor=cursor)


class Blocking(BlockingDriver):
    add_conversation = blocking(add_conversation)
    get_user = blocking(get_user)
    list_users = blocking(list_users)


class Async(AsyncDriver):
    add_conversation = awaitable(add_conversation)
    get_user = awaitable(get_user)
    list_users = awaitable(list_users)
