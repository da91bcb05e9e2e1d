"""Webhooks: the addresses that are told of a workspace's events."""

from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from memory_ops.models.base import Answer, Request
from memory_ops.models.keys import KeyName

EventType = Literal[
    "job.succeeded", "job.failed", "job.cancelled", "memory.pending", "impact.changed"
]
EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)

_Url = Annotated[str, Field(max_length=2_000, description="An `https` or `http` address.")]
_Events = Annotated[list[EventType], Field(min_length=1, max_length=100)]


class NewWebhook(Request):
    name: KeyName = Field(description="How commands and the audit log name it.")
    url: _Url
    events: _Events | None = Field(None, description="Default: all that there are now.")


class WebhookEdit(Request):
    """A field that is left out stays as it is. Any edit has what waits sent at once."""

    url: _Url | None = None
    events: _Events | None = None
    enabled: bool | None = Field(None, description="While it is off, new events pass it by.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if all(value is None for _, value in self):
            raise ValueError("give `url`, `events` or `enabled`")
        return self


class Webhook(Answer):
    id: str = Field(description="How logs name it.")
    name: str
    url: str
    events: list[str]
    state: Literal["on", "failing", "off"]
    created_at: datetime
    waiting: int = Field(description="Events that have yet to be delivered.")
    delivered: int
    dropped: int = Field(description="Events that were given up on.")
    last_delivered_at: datetime | None
    failing_since: datetime | None = Field(description="Nothing has been delivered since then.")
    last_error: str | None = Field(description="It stays after the receiver has recovered.")
    last_error_at: datetime | None


class CreatedWebhook(Webhook):
    secret: str = Field(description="Shown this once. The receiver checks signatures with it.")
