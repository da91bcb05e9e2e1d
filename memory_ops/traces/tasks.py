"""Telling which runs are attempts at one task, when they have no `task_id`."""

from collections.abc import Sequence

from memory_ops.models.ids import digest
from memory_ops.models.messages import Message


def asked_in(messages: Sequence[Message], user: str | None) -> str:
    """Equal only for one user's same words, in all turns: many chats open alike."""
    return digest([user, [message.content for message in messages if message.role == "user"]])
