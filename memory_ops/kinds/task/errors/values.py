"""How one call's arguments differ from another's."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from memory_ops.text.words import name_parts, topics
from memory_ops.traces.identifiers import field_kind, leaves
from memory_ops.traces.steps import Arguments, Step

_MAX_VALUES = 500
_MAX_VALUE_CHARS = 2_000
_ARGUMENT = re.compile(r"[\w$@.\[\]-]{1,80}")

Values = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Change:
    path: str
    """The argument, with dots for nesting: `payments.amount`."""
    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def brought(self) -> list[str]:
        return [value for value in self.new if value not in self.old]

    @property
    def lost(self) -> list[str]:
        return [value for value in self.old if value not in self.new]

    def is_blamed_by(self, error: str) -> bool:
        words = name_parts(" ".join([self.path, *(value[:60] for value in self.lost[:10])]))
        named = (topics(" ".join(words)) - {"id"}) & topics(" ".join(name_parts(error)))
        is_quoted = any(len(value) > 1 and value in error for value in self.lost)
        return bool(named) or is_quoted or (self.path != "id" and self.path in name_parts(error))


def values_of(arguments: Arguments) -> Values:
    """An empty value counts as none."""
    values = defaultdict(list)
    for path, value in islice(leaves(arguments), _MAX_VALUES):
        if value is not None and value != "":
            text = str(value).lower() if isinstance(value, bool) else str(value)
            values[".".join(path) or "input"].append(text[:_MAX_VALUE_CHARS])
    return {path: tuple(found) for path, found in values.items()}


def changes_between(old: Arguments, new: Arguments) -> list[Change]:
    """A key with spaces is data, and no argument."""
    before, after = values_of(old), values_of(new)
    changes = (Change(path, before.get(path, ()), after.get(path, ())) for path in before | after)
    return [each for each in changes if each.old != each.new and _ARGUMENT.fullmatch(each.path)]


def targets_of(arguments: Arguments) -> Values:
    """The arguments that say which thing a call is about."""
    return {
        path: values
        for path, values in values_of(arguments).items()
        if "." not in path and ({"path", "file", "url"} & set(name_parts(path)) or field_kind(path))
    }


def is_subject(step: Step, path: str) -> bool:
    """Whether an argument is the thing that a call acts on, and not one that it uses, as a card."""
    targets = targets_of(step.arguments)
    is_named = not set(name_parts(step.tool)).isdisjoint(name_parts(path))
    return path in targets and (is_named or len(targets) == 1)


def is_respelling(old: str, new: str) -> bool:
    """Whether `new` is the same thing written another way, and not the next thing along."""
    old, new = old[:200].lower(), new[:200].lower()
    old_digits, new_digits = (sorted(re.findall(r"[1-9]\d*", text)) for text in (old, new))
    if old_digits or new_digits:
        return old_digits == new_digits
    is_reordered = topics(" ".join(name_parts(old))) & topics(" ".join(name_parts(new)))
    return old in new or new in old or bool(is_reordered) or likeness(old, new) >= 0.75


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:200], other[:200]).ratio()
