"""A submitted conversation, made ready to be compared with what is stored."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from memory_ops.kinds.personal.small_talk import is_small_talk
from memory_ops.models.ids import digest
from memory_ops.models.messages import Message
from memory_ops.models.personal import Conversation
from memory_ops.text.recalled import without_recalled
from memory_ops.text.redaction import ConversationRedactor, redact_name
from memory_ops.text.tokens import estimate_tokens
from memory_ops.traces.harness import own_words
from memory_ops.traces.transcripts import redacted_messages

_CONTEXT_TOKENS = 150  # no more of another's message is ever shown to the LLM


@dataclass(frozen=True)
class SentMessage:
    index: int
    """Its place in the request."""
    fields: dict[str, Any]
    key: str
    is_statement: bool
    tokens: int
    own_words: str
    """The user's, as they were sent. They are never stored from here."""

    @property
    def id(self) -> str | None:
        return self.fields.get("id")


@dataclass(frozen=True)
class Sent:
    user: str
    conversation_id: str | None
    time: datetime | None
    messages: list[SentMessage]

    @property
    def conversation(self) -> str:
        return digest([self.user, self.conversation_id])


def as_sent(conversation: Conversation, question: str = "") -> Sent:
    """Without system prompts and recalled memory, which teach nothing and change at every turn.

    `question` is what the agent said before the first of these messages.
    """
    redactor = ConversationRedactor()
    redactor.text("assistant", question)
    conversation_id = conversation.conversation_id and redact_name(conversation.conversation_id)
    messages: list[SentMessage] = []
    for index, message in enumerate(conversation.messages):
        if message.role == "system":
            continue
        text = without_recalled(message.content).strip()
        [fields] = redacted_messages([message.model_copy(update={"content": text})], redactor)
        key = _key(message, fields)
        if conversation_id is None and messages:
            key = digest([messages[-1].key, key])
        own = own_words(text) if message.role == "user" else ""
        is_statement = not is_small_talk(own)
        tokens = estimate_tokens(text) if is_statement else _context_tokens(text)
        messages.append(SentMessage(index, fields, key, is_statement, tokens, own))
    return Sent(redact_name(conversation.user), conversation_id, conversation.time, messages)


def _key(message: Message, fields: dict[str, Any]) -> str:
    """The same words with another id, or else at another time, are another message."""
    instant = message.time and message.time.astimezone(UTC).isoformat()
    said = [fields.get(name) for name in ("role", "name", "content", "tool_calls")]
    return digest([said, fields.get("id") or instant])


def _context_tokens(text: str) -> int:
    return min(estimate_tokens(text[: 8 * _CONTEXT_TOKENS]), _CONTEXT_TOKENS)
