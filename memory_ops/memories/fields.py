"""The fields of an export's records, redacted or given this workspace's ids as a file is read.

A record is validated twice: with an `Arrival` when it is read, and without when it is applied.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, JsonValue, TypeAdapter, ValidationInfo

from memory_ops.models.base import Name
from memory_ops.models.ids import digest
from memory_ops.text.recalled import without_recalled, without_recalled_in
from memory_ops.text.redaction import redact, redact_json, redact_name

_TIME_DIGITS = 12
_T = TypeVar("_T")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Arrival:
    """A file's move from the workspace that it was exported from to the one that it goes into."""

    origin: str
    workspace: str
    new_ids: dict[str, str] = field(default_factory=dict)
    """Of the memories whose ids follow from their workspace's name."""

    def source_id(self, id_: str) -> str:
        """No two workspaces may share a source's id. By XOR, it is itself again when back home."""
        here, there = (
            int(digest(name)[_TIME_DIGITS:], 16) for name in (self.workspace, self.origin)
        )
        return f"{int(id_, 16) ^ here ^ there:032x}"

    def memory_id(self, id_: str) -> str:
        return self.new_ids.get(id_) or redact_name(id_)

    def origin_id(self, id_: str) -> str:
        """A guide's contribution has no source, and names its memory instead."""
        return self.new_ids.get(id_) or self.source_id(id_)

    def key(self, key: str) -> str:
        return self.new_ids.get(key, key)


def on_arrival(change: Callable[[Arrival, Any], Any]) -> AfterValidator:
    def validate(value: Any, info: ValidationInfo) -> Any:
        return change(info.context, value) if info.context else value

    return AfterValidator(validate)


def _each_text_redacted(value: Any) -> Any:
    """For Remq's own structures, whose keys are not labels of secrets."""
    if isinstance(value, dict):
        return {redact(key): _each_text_redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _redacted(_: Arrival, value: object) -> object:
    adapter = _adapter(type(value))
    return adapter.validate_python(_each_text_redacted(adapter.dump_python(value, mode="json")))


Hex = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Share = Annotated[float, Field(ge=0, le=1)]

Words = Annotated[str, on_arrival(lambda _, text: redact(without_recalled(text)))]
Label = Annotated[Name, on_arrival(lambda _, name: redact_name(name))]
Data = Annotated[
    dict[str, JsonValue], on_arrival(lambda _, value: redact_json(without_recalled_in(value)))
]
Redacted = Annotated[_T, on_arrival(_redacted)]

SourceId = Annotated[Hex, on_arrival(Arrival.source_id)]
OriginId = Annotated[Hex, on_arrival(Arrival.origin_id)]
MemoryId = Annotated[Name, on_arrival(Arrival.memory_id)]
RepeatKey = Annotated[Hex, on_arrival(Arrival.key)]

Withdrawal = Annotated[Name, on_arrival(lambda _, job_id: digest(["exported", job_id]))]
"""It names no job of this store, so that reverting one never brings back what it didn't take."""
