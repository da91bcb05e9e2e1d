"""A JSON copy of any value, made without changing it or using it up."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from itertools import takewhile
from pathlib import PurePath
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from memory_ops.models.plain_json import plain_json

VALUE_CHARS = 20_000
"""For a call's arguments, and for its result."""
_DEPTH = 24
_ITEM_CHARS = 8
_LEFT_OUT = "…"
# Far more than the gateway keeps of a text, so that it never keeps a secret that was cut in two.
_EDGE_CHARS = 8_000


def snapshot(value: object, chars: int) -> Any:
    """Of about `chars` characters at most. An unknown object becomes its type's name.

    Its `repr` could be slow, could fail, and often shows a connection's password.
    """
    room = chars

    def copy(value: object, depth: int) -> Any:
        nonlocal room
        room -= _ITEM_CHARS
        if isinstance(value, Enum):
            value = value.value
        if isinstance(value, date | time | timedelta | Decimal | UUID | PurePath):
            value = str(value)
        if isinstance(value, str):
            if len(value) > max(room, 2 * _EDGE_CHARS):
                value = value[:_EDGE_CHARS] + _LEFT_OUT + value[-_EDGE_CHARS:]
            room -= len(value)
            return value
        if value is None or isinstance(value, int | float):
            return value
        if depth == _DEPTH:
            return _LEFT_OUT
        if (fields := _fields(value)) is not None:
            return {str(copy(k, _DEPTH)): copy(v, depth + 1) for k, v in while_room(fields)}
        if isinstance(value, list | tuple | set | frozenset | deque):
            return [copy(item, depth + 1) for item in while_room(value)]
        return f"<{type(value).__name__}>"

    def while_room(items: Iterable[Any]) -> Iterable[Any]:
        return takewhile(lambda _: room > 0, items)

    return plain_json(copy(value, 0), _DEPTH)


def _fields(value: object) -> Iterable[tuple[Any, Any]] | None:
    """A field that its class keeps out of `repr` is left out here too."""
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, BaseModel):
        declared = type(value).model_fields.items()
        hidden = {name for name, field in declared if field.exclude or not field.repr}
        return ((name, item) for name, item in value if name not in hidden)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        return ((name, getattr(value, name, None)) for name in shown)
    return None
