"""Facts about a call, and whether a rule holds of them."""

import re
from dataclasses import dataclass
from typing import Any

from memory_ops.models.conditions import Condition, Fact, Rule

Facts = dict[str, list[Any]]
"""By `key_of`, an entry for each value of the argument: a plain value, or a list of names.

What has no key is unknown. None stands for a value that is too private to keep.
"""

QUOTED, FIGURES = "quoted", "figures"
"""The keys that are known only from a call's error: the comparisons whose numbers it gives, and
the round numbers in it."""

# With a leading zero or many digits it is an id.
_NUMBER = re.compile(
    r" ?[$€£¥￥]?([-+]?(?:0|[1-9][\d,]{0,14})(?:\.\d{1,20})?(?:[eE]\+?\d\d?)?)(?: [A-Za-z]{3})? ?"
)


@dataclass(frozen=True)
class Observation:
    """One call that was answered."""

    id: str
    facts: Facts
    error: str | None
    """The class of its error, or None if it worked."""
    run: str
    task: str
    """Calls for one task are no independent evidence."""
    origin: str
    """Whose words these are, for the rule for shared text."""
    run_failed: bool | None = None


def key_of(fact: Fact, argument: str = "", name: str = "") -> str:
    return f"{fact}|{argument}|{name}"


def matches(rule: Rule, facts: Facts) -> bool:
    return all(holds(condition, facts) for condition in rule.conditions)


def holds(condition: Condition, facts: Facts) -> bool:
    return any(passes(condition, entry) for entry in entries(condition, facts))


def entries(condition: Condition, facts: Facts) -> list[Any]:
    """What is known of the fact that the condition tests."""
    found = facts.get(key_of(condition.fact, condition.argument, condition.name))
    return found or (["missing"] if condition.fact == "type" else [])


def passes(condition: Condition, entry: Any) -> bool:
    if condition.above is not None or condition.below is not None:
        number = _plain(entry)
        if isinstance(number, bool) or not isinstance(number, int | float):
            return False
        return (
            number < condition.below
            if condition.below is not None
            else number > (condition.above or 0)
        )
    # A tool may refuse an argument for its case, but a record's state means the same in any.
    read = _in_any_case if condition.fact == "field" else _plain
    listed = list(map(read, condition.values))
    return any(read(value) in listed for value in members(entry)) == bool(condition.one_of)


def _in_any_case(value: Any) -> Any:
    return _plain(value.casefold() if isinstance(value, str) else value)


def _plain(value: Any) -> Any:
    """Frameworks read "true" and "1e3" as what they spell, so a rule does too."""
    if not isinstance(value, str):
        return value
    if found := _NUMBER.fullmatch(value):
        return float(found[1].replace(",", ""))
    return {"true": True, "false": False}.get(value.lower(), value)


def members(entry: Any) -> list[Any]:
    return entry if isinstance(entry, list) else [entry]
