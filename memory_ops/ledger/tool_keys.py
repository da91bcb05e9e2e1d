"""What a call is found by when it arrives again. It is stored, so a change needs a migration."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from memory_ops.models.ids import digest

_CLOCK_SKEW = timedelta(minutes=5)
_LONG_AGO = datetime(1, 1, 2, tzinfo=UTC)
_SENT = ("tool", "given_id", "user", "input", "output", "success", "task", "tokens", "version")
_RANDOM_ID_CHARS = 20
_WORD = re.compile(r"[^\W_]+")
_UNKNOWN_OBJECT = re.compile(r'(?:^|")<\w+>(?:$|")')  # what the decorator writes for one
_NOTHING = ("none", "null", "redacted")


def is_unique(given_id: str | None) -> bool:
    """Whether it is long enough to be random, as a UUID and most providers' ids are."""
    return len(given_id or "") >= _RANDOM_ID_CHARS


def resend_key(call: Mapping[str, Any], *, timed: bool) -> str:
    """Some providers give every call the same id, so all that was sent counts."""
    if is_unique(call["given_id"]):
        return digest([call[name] for name in _SENT])
    seconds = None if call["seconds"] is None else float(call["seconds"])
    time = call["time"].timestamp() if timed else None
    return digest([*(call[name] for name in _SENT), seconds, time])


def search_keys(call: Mapping[str, Any]) -> dict[str, Any]:
    """What the call's report from the other way is likely to share, and when it can have been."""
    not_before, not_after = span_of(call["time"], call["time_margin"])
    return {
        "way": "run" if call["source_id"] else "direct",
        "input_key": digest(plain_arguments(call["input"])),
        "output_key": digest(output_words(call["output"])) if call["success"] else "failed",
        "not_before": not_before,
        "not_after": not_after,
    }


def span_of(time: datetime, margin: float | None) -> tuple[datetime, datetime]:
    """With no margin, `time` is when the call arrived, and it was made at any time before."""
    reach = _CLOCK_SKEW + timedelta(seconds=margin or 0)
    return _LONG_AGO if margin is None else _shifted(time, -reach), _shifted(time, reach)


def plain_arguments(arguments: Mapping[str, Any] | str) -> dict[str, Any]:
    """Without what a framework changes between the model and the function: types, and nulls."""
    plain: dict[str, Any] = _plain({"": arguments} if isinstance(arguments, str) else arguments)
    return plain


def output_words(output: str) -> list[str]:
    """The same for a value written as JSON and as Python prints it."""
    with suppress(ValueError, RecursionError):
        output = json.dumps(json.loads(output), ensure_ascii=False)
    text = _UNKNOWN_OBJECT.sub(" ", output).replace("\\n", " ").replace("\\t", " ")
    return [word for word in _WORD.findall(text.casefold()) if word not in _NOTHING]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)


def _shifted(time: datetime, by: timedelta) -> datetime:
    try:
        return time + by
    except OverflowError:
        return time
