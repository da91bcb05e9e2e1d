"""A request's items, each a trajectory or a trace in another format."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    ModelWrapValidatorHandler,
    PrivateAttr,
    model_validator,
)

from memory_ops.models.dialects.chat import CHAT, read_chat
from memory_ops.models.dialects.values import fields_of, items_of, refusal, within
from memory_ops.models.jobs import Skip
from memory_ops.models.sources import Trajectory, TrajectoryBatch
from memory_ops.models.unread import counting_unread, describe_unread
from memory_ops.traces import chat_logs, inspect_ai, platforms
from memory_ops.traces.read import COLLECTIONS, read_trace, reader_of
from memory_ops.traces.scores import is_misspelt

_OWN_KEYS = Trajectory.model_fields.keys()
# Beside `messages`, any of these shows that another program wrote the record.
_FOREIGN_KEYS = {
    *("model", "tools", "functions", "system", "max_tokens", "response", "choices"),
    *("info", "trajectory_format", "instance_id"),
}


def _trajectories(items: Any) -> Any:
    if not isinstance(items, list):
        return items
    if all(_is_native(item) for item in items):
        return items  # pydantic then reports the faults of every item at once
    read: list[Trajectory] = []
    for position, item in enumerate(items):
        with within(position):
            if _is_native(item):
                read.append(Trajectory.model_validate(item))
                continue
            record = fields_of(item)
            # These have `scores` of their own.
            for key in () if platforms.matches(record) or inspect_ai.matches(record) else record:
                if key not in _OWN_KEYS and is_misspelt(key, _OWN_KEYS):
                    raise refusal("unknown, and close to the name of a trajectory's field", key)
            read += [reading.trajectory for reading in read_trace(item)]
    return read


def _is_native(item: Any) -> bool:
    """Whatever isn't clearly another program's is held to the rules of a `Trajectory`."""
    if not isinstance(item, dict):
        return not isinstance(item, list)
    if item.keys() <= _OWN_KEYS:
        return True
    record = fields_of(item)
    reader = reader_of(record)
    if reader is None:
        return record.keys().isdisjoint(COLLECTIONS) and bool(record.keys() & _OWN_KEYS)
    if reader is not chat_logs or "messages" not in record or record.keys() & _FOREIGN_KEYS:
        return False
    try:
        return read_chat(items_of(record["messages"])).dialect == CHAT
    except ValueError:
        return True


class TraceBatch(TrajectoryBatch):
    _unread: Counter[str] = PrivateAttr(default_factory=Counter)

    trajectories: Annotated[
        list[Trajectory],
        Field(min_length=1, description="Trajectories, or traces in any format that Remq reads."),
        BeforeValidator(
            _trajectories,
            json_schema_input_type=list[Trajectory | dict[str, JsonValue] | list[JsonValue]],
        ),
    ]

    @property
    def skipped(self) -> list[Skip]:
        return [Skip(reason="unread", detail=describe_unread(self._unread))] if self._unread else []

    @model_validator(mode="wrap")
    @classmethod
    def _counting_unread(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        unread: Counter[str] = Counter()
        with counting_unread(unread):
            batch = validate(data)
        batch._unread += unread
        return batch
