"""What the reader of a format gives."""

from dataclasses import dataclass, field
from typing import Any

from memory_ops.models.dialects.chat import Chat, read_chat, says_nothing
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    fields_of,
    is_duration,
    refusal,
    time_of,
    within,
)
from memory_ops.models.messages import Message

UNKNOWN_FORMAT = "unknown_format"


@dataclass(frozen=True)
class Exchange:
    """One call of a model, which a later one may repeat and continue, or name as its start."""

    id: Any = None
    follows: Any = None


@dataclass(frozen=True)
class Trace:
    """One run. A reader picks what goes in it, so gold answers beside a run stay behind."""

    format: str
    messages: list[Message]

    fields: Fields = field(default_factory=dict)
    """Other fields of a `Trajectory`, as the format gives them."""

    exchange: Exchange | None = None

    is_whole: bool = False
    """The format is known key by key, so no other key beside the run is a score or metadata."""


def chat_in(record: Fields, key: str) -> Chat:
    """The messages under a key, which data sets often hold as a string of JSON."""
    with within(key):
        return logged_chat(decoded(record.get(key)))


def logged_chat(messages: Any) -> Chat:
    """As `read_chat`, with a time that has no offset taken as UTC."""
    if not isinstance(messages, list):
        raise refusal("must be a list of messages")
    chat = read_chat([_in_utc(message) for message in messages])
    if messages and says_nothing(messages):
        raise refusal("none of them has any content", kind=UNKNOWN_FORMAT)
    return chat


def _in_utc(message: Any) -> Any:
    fields = fields_of(message)
    if is_duration(fields.get("time")):
        return fields | {"time": None}
    return fields | {"time": time} if (time := time_of(fields.get("time"))) else message
