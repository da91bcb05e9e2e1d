"""Shortening a message to what it asks."""

from memory_ops.text.recalled import without_recalled
from memory_ops.text.redaction import redact

_MESSAGE_CHARS = 1_000
# Redaction sees more than is kept, or a cut could leave half a secret that it no longer knows.
_REDACTED_CHARS = 32_000


def excerpt(text: str) -> str:
    """A long message is mostly pasted material, with the request before it or after it."""
    text = without_recalled(text)
    if len(text) > _REDACTED_CHARS:
        text = f"{text[: _REDACTED_CHARS // 2]}\n{text[-_REDACTED_CHARS // 2 :]}"
    text = redact(text)
    if len(text) <= _MESSAGE_CHARS:
        return text
    return f"{text[: _MESSAGE_CHARS // 2]}\n{text[-_MESSAGE_CHARS // 2 :]}"
