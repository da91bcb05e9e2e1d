"""Making JSON safe to parse, and safe to store anywhere."""

import json
import math
import re
from typing import Any

# PostgreSQL refuses NUL, and UTF-8 cannot hold half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Models read tag characters, and people can't see them. Only a region's flag needs a few.
_HIDDEN = re.compile("(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)|[\U000e0000-\U000e007f]+")
_BLOCK_CHARS = 1024 * 1024
_EMBEDDED_DEPTH, _EMBEDDED_VALUES = 32, 1_000_000


class TooDeep(ValueError):
    """The value nests deeper than allowed."""


def plain_text(text: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    return _HIDDEN.sub(r"\1", _UNSTORABLE.sub("\ufffd", text))


def plain_json(value: Any, max_depth: int) -> Any:
    """A copy with unstorable characters replaced, and NaN and infinity spelt as text."""
    if isinstance(value, str):
        return plain_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if not isinstance(value, dict | list | tuple):
        return value
    if max_depth == 0:
        raise TooDeep
    if isinstance(value, dict):
        return {plain_text(str(key)): plain_json(v, max_depth - 1) for key, v in value.items()}
    return [plain_json(item, max_depth - 1) for item in value]


def count_values(text: str) -> int:
    """About how many values parsing would build, found without building any.

    Parsed, `{},` takes 24 times its size. Brackets count inside strings too, since a string may
    hold JSON that is parsed in its turn.
    """
    count, in_string, escape = text.count("{") + text.count("["), 0, ""
    for start in range(0, len(text), _BLOCK_CHARS):
        block = (escape + text[start : start + _BLOCK_CHARS]).replace("\\\\", "")
        escape = "\\" if block.endswith("\\") else ""
        stretches = block.replace('\\"', "").split('"')
        count += "".join(stretches[in_string::2]).count(",")
        in_string = (in_string + len(stretches) - 1) % 2
    return count


def embedded_json(text: str, *, strict: bool = True) -> Any:
    """The value that a string spells. Raises `ValueError` if it is none, or too costly a one."""
    if len(text) > _EMBEDDED_VALUES and count_values(text) > _EMBEDDED_VALUES:
        raise ValueError(f"JSON in a string holds at most {_EMBEDDED_VALUES:,} values")
    try:
        return plain_json(json.loads(text, strict=strict), _EMBEDDED_DEPTH)
    except (TooDeep, RecursionError):
        raise TooDeep(f"JSON in a string nests at most {_EMBEDDED_DEPTH} deep") from None
