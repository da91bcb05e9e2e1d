"""Facts about a call, and whether a rule holds of them."""

from dataclasses import dataclass
from typing import Any

from memory_ops.kinds.tool.guides.arguments import is_number
from memory_ops.kinds.tool.rules.records import number_in
from memory_ops.models.conditions import Condition, Fact, Rule

Facts = dict[str, list[Any]]
"""By `key_of`, an entry for each value of the argument: a plain value, or a list of names.

What has no key is unknown. None stands for a value that is too private to keep.
"""

QUOTED = "quoted"
"""The one key that is known only afterwards: the comparisons whose numbers the error gives."""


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
    if condition.above is not None:
        return is_number(entry) and entry > condition.above
    if condition.below is not None:
        return is_number(entry) and entry < condition.below
    # Facts hold a number that was sent as a string as the number.
    numbers = (number_in(value) for value in condition.values) if is_number(entry) else ()
    listed = [*condition.values, *numbers]
    return any(value in listed for value in members(entry)) == bool(condition.one_of)


def members(entry: Any) -> list[Any]:
    return entry if isinstance(entry, list) else [entry]
