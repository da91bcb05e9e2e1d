"""Removing secrets from text and JSON, before anything is stored, logged or sent to a model."""

from memory_ops.text.redaction.conversation import ConversationRedactor
from memory_ops.text.redaction.scrub import redact, redact_name, redact_tags
from memory_ops.text.redaction.structured import redact_json
from memory_ops.text.redaction.values import REDACTED

__all__ = [
    "REDACTED",
    "ConversationRedactor",
    "redact",
    "redact_json",
    "redact_name",
    "redact_tags",
]
