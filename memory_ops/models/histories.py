"""Recognising a run's history when it is sent again, as it was or longer.

These hashes are stored, so they must never change.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from memory_ops.models.ids import digest
from memory_ops.text.recalled import without_recalled, without_recalled_in

StoredMessage = Mapping[str, Any]

_ANNOTATIONS = ("is_error", "time", "seconds")


class History:
    """A run's messages, less what an agent renews at each turn: the system prompt, what was
    recalled, and the messages' ids and times."""

    def __init__(self, messages: Sequence[StoredMessage]) -> None:
        self.messages = [message for message in messages if _counts(message)]
        self.prefixes = [""]
        """The hash of the first 0, 1, 2... messages."""
        for message in self.messages:
            text = without_recalled(message.get("content", "")).strip()
            calls = message.get("tool_calls")
            said = [message["role"], text, calls and without_recalled_in(calls)]
            self.prefixes.append(digest([self.prefixes[-1], said]))

    @property
    def length(self) -> int:
        return len(self.messages)

    def starts_with(self, history: str | None, length: int | None) -> bool:
        return length is not None and 0 < length <= self.length and self.prefixes[length] == history

    def opening(self, user: str | None, task_id: str | None) -> str:
        """What every form of a run shares once the agent has answered."""
        answers = (at for at, m in enumerate(self.messages, 1) if m["role"] == "assistant")
        return digest([user, task_id, self.prefixes[next(answers, self.length)]])

    def columns(self, user: str | None, task_id: str | None, *, named: bool) -> dict[str, Any]:
        """A run that its caller `named` is found by that name alone, and has no `opening`."""
        opening = None if named else self.opening(user, task_id)
        return {"history": self.prefixes[-1], "length": self.length, "opening": opening}


def first_messages(messages: Sequence[StoredMessage], length: int) -> list[StoredMessage]:
    """The messages as they stood when the history had this length."""
    counted = [at for at, message in enumerate(messages) if _counts(message)]
    return list(messages[: counted[length - 1] + 1] if length < len(counted) else messages)


def with_annotations(
    messages: Sequence[StoredMessage], earlier: Sequence[StoredMessage]
) -> list[StoredMessage]:
    """How a call went is often known only in its own turn, so a longer form inherits that."""
    known = filter(_counts, earlier)
    annotated: list[StoredMessage] = []
    for message in messages:
        before = next(known, {}) if _counts(message) else {}
        annotated.append({**{k: before[k] for k in _ANNOTATIONS if k in before}, **message})
    return annotated


def _counts(message: StoredMessage) -> bool:
    if message["role"] == "system":
        return False
    is_step = message["role"] == "tool" or "tool_calls" in message
    return is_step or bool(without_recalled(message.get("content", "")).strip())
