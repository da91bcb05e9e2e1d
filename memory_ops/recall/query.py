"""What to search for."""

from collections.abc import Sequence

from memory_ops.models.messages import Message
from memory_ops.text.excerpt import excerpt
from memory_ops.text.recalled import without_recalled
from memory_ops.text.redaction import ConversationRedactor, redact
from memory_ops.traces.harness import own_words
from memory_ops.traces.steps import stuck_at

_LATER_MESSAGES = 4
_REDACTED_IN_ORDER = 32


def cleaned(text: str) -> str:
    return redact(without_recalled(text)).strip()


def without_told_secrets(messages: Sequence[Message]) -> list[Message]:
    """A bare password is one only after the question for it, so messages are read in order."""
    redactor, kept = ConversationRedactor(), list(messages)
    for at in range(max(0, len(kept) - _REDACTED_IN_ORDER), len(kept)):
        if kept[at].role in ("user", "assistant"):
            content = redactor.text(kept[at].role, excerpt(kept[at].content))
            kept[at] = kept[at].model_copy(update={"content": content})
    return kept


def asked_in(messages: Sequence[Message]) -> str:
    """The user's opening request and latest words. The middle of a long run is left out."""
    said = [
        text
        for message in messages
        if message.role == "user" and (text := own_words(message.content))
    ]
    kept = dict.fromkeys([*said[:1], *said[-_LATER_MESSAGES:]])
    return "\n".join(map(excerpt, kept))


def stuck_on(messages: Sequence[Message]) -> str:
    """The tool and its error, if the run's latest calls met one and no later call was answered."""
    step = stuck_at(messages)
    return redact(f"{step.tool} {step.error}") if step else ""
