"""Looking into JSON of unknown shape, and saying where it is at fault."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from memory_ops.models.messages import snake_case_keys
from memory_ops.models.plain_json import embedded_json

Fields = dict[str, Any]
Location = tuple[str | int, ...]

_ANY_TIME = TypeAdapter(datetime)


def refusal(problem: str, *location: str | int, kind: str = "unreadable") -> ValidationError:
    """Pydantic's own error, so that a trace's faults are reported like any other field's."""
    return _error([(kind, location, problem)])


@contextmanager
def within(*location: str | int) -> Iterator[None]:
    """Faults raised inside are those of a value at this location."""
    try:
        yield
    except ValidationError as error:
        faults = [(each["type"], location + each["loc"], each["msg"]) for each in error.errors()]
        raise _error(faults) from None


def fields_of(value: Any) -> Fields:
    """An object with its keys in snake case. Anything else has no fields."""
    return snake_case_keys(value) if isinstance(value, dict) else {}


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects_in(record: Fields, key: str) -> list[Fields]:
    """A list whose items can't be done without: anything but objects is refused."""
    items = record.get(key) or []
    if not isinstance(items, list):
        raise refusal("must be a list", key)
    for position, item in enumerate(items):
        if not isinstance(item, dict):
            raise refusal("must be an object", key, position)
    return [snake_case_keys(item) for item in items]


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = fields_of(value).get(key)
    return value


def first(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def word(value: Any) -> str:
    """A role, a type or a status, ready to be compared."""
    return value.strip().lower() if isinstance(value, str) else ""


def number(value: Any) -> float | None:
    """Some exporters quote their numbers."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if math.isfinite(found) else None


def exit_code(value: Any) -> int | None:
    return None if (code := number(value)) is None else int(code)


def decoded(value: Any) -> Any:
    """The object or list that a string spells in JSON; any other value as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return embedded_json(value, strict=False)
    except ValueError:
        return value


def time_of(value: Any) -> datetime | None:
    """A log can't be asked for its offset, and UTC reads the same on every machine."""
    if value is None:
        return None
    try:
        time = _ANY_TIME.validate_python(value)
    except ValidationError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_duration(value: Any) -> bool:
    """Logs call how long something took its `time` too. As a date, it would fall before 1974."""
    try:
        return 0 <= float(value) < 10**8
    except (TypeError, ValueError, OverflowError):
        return False


def seconds_between(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() if start and end and end >= start else None


def _error(faults: list[tuple[str, Location, str]]) -> ValidationError:
    details = [
        InitErrorDetails(
            type=PydanticCustomError(kind, "{problem}", {"problem": problem}), loc=at, input=None
        )
        for kind, at, problem in faults
    ]
    return ValidationError.from_exception_data("trace", details, hide_input=True)
