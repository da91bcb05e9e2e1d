"""Which values and names are kept in facts: states and options, and no one's details."""

import re
from functools import lru_cache
from typing import Any

from memory_ops.kinds.tool.guides.arguments import choice_of, format_of, identifies, prefix_of
from memory_ops.kinds.tool.rules.records import number_in
from memory_ops.text import shapes
from memory_ops.text.words import name_parts
from memory_ops.traces.identifiers import field_kind

_OPTION = re.compile(r"[\w.+/-]{1,32}(?: [\w.+/-]{1,16}){0,2}")
_NAME = re.compile(r"[$@]?[^\W\d][\w. -]{0,59}")
_CODE = re.compile(r"([#@]?[A-Za-z]{0,4}[_-]?)(\d{1,30})")
_LONGEST_OPTION = 40


@lru_cache(maxsize=4_096)
def last_word(name: str) -> str:
    """The word that says what a field holds: `customer_tier` is a tier."""
    return "".join(name_parts(name)[-1:])


@lru_cache(maxsize=4_096)
def is_name(key: str) -> bool:
    """Whether a key names a field. An object may also be keyed by ids or dates."""
    return _NAME.fullmatch(key) is not None and not re.search(r"\d{3}|- ", key)


def kept(name: str, value: Any) -> Any:
    """The value if it is a number or one of a few options, else None."""
    if isinstance(value, bool):
        return value
    if (number := number_in(value)) is not None:
        return None if identifies(last_word(name)) else number
    is_short = isinstance(value, str) and len(value) <= _LONGEST_OPTION
    return value if is_short and _holds_options(name) and _is_option(value) else None


def form_of(path: str, text: str) -> str:
    """A string's format, in words that follow "is"."""
    if code := _CODE.fullmatch(text):
        digits = f"{len(code[2])} digit{'s' * (len(code[2]) > 1)}"
        is_own = code[1][:1] in ("#", "@") or prefix_of(path, text) or code[1].isupper()
        return (
            digits if not code[1] else f'"{code[1]}" and digits' if is_own else "letters and digits"
        )
    if known := format_of(text):
        return known
    if prefix := prefix_of(path, text):
        return f'"{prefix}" and digits'
    if " " in text.strip():
        return "several words"
    return "letters and digits" if re.search(r"\d", text) else "a word"


@lru_cache(maxsize=4_096)
def _holds_options(name: str) -> bool:
    field = name.replace("[]", "").rpartition(".")[2]
    return field_kind(field) is None and choice_of(last_word(name), "any") is not None


@lru_cache(maxsize=4_096)
def _is_option(text: str) -> bool:
    is_plain = _OPTION.fullmatch(text) is not None and shapes.replace(text) == text
    return is_plain and not any(map(shapes.is_id, shapes.TOKEN.findall(text)))
