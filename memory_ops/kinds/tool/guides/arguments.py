"""A call's arguments as paths and values, and what may be said of a value in a shared guide."""

import re
from collections import deque
from collections.abc import Container
from functools import lru_cache
from typing import Any

from memory_ops.text import shapes
from memory_ops.text.words import name_parts, word_set
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import Identifiers, field_kind

Arguments = dict[str, list[Any]]
"""The values at each path. A path through a list, such as `items[].sku`, can have several."""

_MOST_VALUES = 200
_MOST_ITEMS = 20
_DEEPEST = 5
_KEY = re.compile(r"[$@-]{0,2}[^\W\d][\w.-]{0,39}")
_CHOICE = re.compile(r"[\w.+/-]{1,32}")
_PREFIX = re.compile(r"([A-Za-z]+(?:_[a-z]+)?[_:-]|[A-Z]{1,4})\d\w*")
_PERSONAL = word_set(
    "user username customer client member account owner author person who to from cc bcc email "
    "mail phone mobile tel ssn dob birth birthday age gender zip postcode postal lat latitude lon "
    "lng longitude salary income password secret pin cvv iban passport handle"
)
_PROSE = word_set(
    "query q search keyword keywords text message content body prompt title subject note comment "
    "summary description thought input path file filename"
)
_DATE = r"\d{4}-\d\d-\d\d"
_FORMATS = {
    "blank": r"\s*",
    "a YYYY-MM-DD date": _DATE,
    "an ISO time with a zone": rf"{_DATE}[T ][\d:.]{{5,18}}(?:Z|[+-]\d\d:?\d\d)",
    "an ISO time without a zone": rf"{_DATE}[T ][\d:.]{{5,18}}",
    "a date with slashes": r"\d{1,4}/\d\d?/\d{1,4}",
    "a number in a string": r"-?\d+(?:\.\d+)?",
    "an email address": r"[\w.+-]+@[\w-]+\.[\w.-]+",
    "an https URL": r"https://\S+",
    "an http URL": r"http://\S+",
    "a UUID": r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})",
    "an absolute path": r"(?:/|[A-Z]:\\)\S*",
    "a code in capitals": r"[A-Z0-9]{2,12}",
}
_FORMAT = re.compile("|".join(f"({pattern})" for pattern in _FORMATS.values()))
_FORMAT_NAMES = list(_FORMATS)
_LONGEST_FORMATTED = 300


def flatten(given: Any) -> Arguments:
    """Outer arguments come first. An input that isn't an object is the one argument `input`."""
    if isinstance(given, str) and isinstance(parsed := json_in(given), dict):
        given = parsed
    if not isinstance(given, dict):
        given = {} if given in (None, "") else {"input": given}
    found: Arguments = {}
    waiting = deque((_shown(key), value, 1) for key, value in given.items())
    for _ in range(_MOST_VALUES):
        if not waiting:
            break
        path, value, depth = waiting.popleft()
        found.setdefault(path, []).append(value)
        if depth < _DEEPEST and isinstance(value, dict):
            waiting += [(f"{path}.{_shown(k)}", inner, depth + 1) for k, inner in value.items()]
        elif depth < _DEEPEST and isinstance(value, list):
            waiting += [(f"{path}[]", inner, depth + 1) for inner in value[:_MOST_ITEMS]]
    return found


def inner_keys(given: Any) -> set[str]:
    return {key for path in flatten(given) for key in path.replace("[]", "").split(".")[1:]}


def without_keys(given: Any, keys: Container[str], depth: int = 0) -> Any:
    """`given`, with `*` for these inner keys."""
    if isinstance(given, str) and not depth and isinstance(parsed := json_in(given), dict):
        given = parsed
    if isinstance(given, list) and depth <= _DEEPEST:
        return [without_keys(each, keys, depth + 1) for each in given]
    if not isinstance(given, dict) or depth > _DEEPEST:
        return given
    return {
        "*" if depth and any(part in keys for part in key.split(".")) else key: without_keys(
            value, keys, depth + 1
        )
        for key, value in given.items()
    }


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


def type_of(value: Any) -> str:
    if value is None:
        return "null"
    names = {bool: "true or false", str: "a string", list: "a list", dict: "an object"}
    return names.get(type(value), "a number")


def format_of(text: str) -> str | None:
    found = _FORMAT.fullmatch(text) if len(text) <= _LONGEST_FORMATTED else None
    return _FORMAT_NAMES[found.lastindex - 1] if found and found.lastindex else None


def prefix_of(path: str, value: Any) -> str | None:
    """The `inv_` of `inv_1234`, which tells an id's type. A person's id may start with a name."""
    if not isinstance(value, str) or len(value) > 60 or is_personal(path):
        return None
    found = _PREFIX.fullmatch(value)
    return found[1] if found else None


@lru_cache(maxsize=4_096)
def is_personal(path: str) -> bool:
    field = _field(path)
    return field_kind(field) == "person" or not _PERSONAL.isdisjoint(name_parts(field))


@lru_cache(maxsize=4_096)
def identifies(path: str) -> bool:
    """Whether the argument, by its name, holds an id, a name, a place or a personal detail."""
    return is_personal(path) or field_kind(_field(path)) is not None


def choice_of(path: str, value: Any) -> str | None:
    """The value as a guide would show it, if it could be one of a few options."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and _CHOICE.fullmatch(value) and _is_option(path, value):
        return f'"{value}"'
    return None


@lru_cache(maxsize=4_096)
def _is_option(path: str, value: str) -> bool:
    if identifies(path) or name_parts(_field(path))[-1:] in ([word] for word in _PROSE):
        return False
    return _is_general(value)


def _is_general(word: str) -> bool:
    # In quotes, a capitalised word or a Chinese name is taken for a name.
    return Identifiers.of_values(f"'{word}'").generalise(word) == word


@lru_cache(maxsize=4_096)
def _shown(key: str) -> str:
    """An object may be keyed by ids or addresses, which are data and not arguments."""
    is_data = re.search(r"\d{3}", key) or shapes.replace(key) != key
    return key if _KEY.fullmatch(key) and not is_data else "*"


def _field(path: str) -> str:
    return path.replace("[]", "").rpartition(".")[2]
