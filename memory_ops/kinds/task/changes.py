"""How one call's arguments differ from another's."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from memory_ops.text.words import name_parts, topics
from memory_ops.traces.identifiers import field_kind, leaves
from memory_ops.traces.steps import Arguments

_MAX_VALUES = 500
_MAX_VALUE_CHARS = 2_000


@dataclass(frozen=True)
class Change:
    path: str
    """The argument, with dots for nesting: `payments.amount`. Empty for a command's operand."""

    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def brought(self) -> list[str]:
        return [value for value in self.new if value not in self.old]

    @property
    def picks_the_target(self) -> bool:
        """Whether the argument says which thing the call is about."""
        is_path = {"path", "file", "url"} & set(name_parts(self.path))
        return "." not in self.path and bool(is_path or field_kind(self.path))

    def is_blamed_by(self, error: str) -> bool:
        lost = [value for value in self.old if value not in self.new]
        words = name_parts(" ".join([self.path, *(value[:60] for value in lost[:10])]))
        named = (topics(" ".join(words)) - {"id"}) & topics(" ".join(name_parts(error)))
        return bool(named) or any(len(value) > 1 and value in error for value in lost)


def values_of(arguments: Arguments) -> dict[str, tuple[str, ...]]:
    values = defaultdict(list)
    for path, value in islice(leaves(arguments), _MAX_VALUES):
        text = str(value)
        if len(text) > _MAX_VALUE_CHARS:
            text = f"{text[:_MAX_VALUE_CHARS]}{hash(text)}"
        values[".".join(path) or "input"].append(text)
    return {path: tuple(found) for path, found in values.items()}


def changes_between(old: Arguments, new: Arguments) -> list[Change]:
    before, after = values_of(old), values_of(new)
    changes = (Change(path, before.get(path, ()), after.get(path, ())) for path in before | after)
    return [change for change in changes if change.old != change.new]


def is_respelling(old: str, new: str) -> bool:
    """Whether `new` is the same thing written another way, and not the next thing along."""
    old, new = old[:200].lower(), new[:200].lower()
    old_digits, new_digits = (sorted(re.findall(r"[1-9]\d*", text)) for text in (old, new))
    if old_digits or new_digits:
        return old_digits == new_digits
    return old in new or new in old or SequenceMatcher(None, old, new).ratio() >= 0.75
