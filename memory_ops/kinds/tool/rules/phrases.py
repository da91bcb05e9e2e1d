"""The words for one condition, and for what to do when it holds."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from memory_ops.kinds.tool.guides.arguments import is_number
from memory_ops.kinds.tool.guides.lines import listed
from memory_ops.kinds.tool.rules.history import OPERANDS
from memory_ops.kinds.tool.rules.matching import Observation, entries, members, passes
from memory_ops.memories.shared_text import COMMON
from memory_ops.models.conditions import Condition
from memory_ops.models.quotes import BLANK, Quote

_MOST_SHOWN = 8
_USUAL = 0.2
_QUANTITY = re.compile(r"(?:(sum|count)\()?([^\s()]+?(?:\(\))?)(?:->(.+?))?(\)*)")
_TYPES = {
    "string": "a string",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "object": "an object",
}
_SOURCES = {
    "result": "a tool's result",
    "user": "the user",
    "system": "the system prompt",
    "call": "an earlier call",
    "nowhere": "nowhere in the conversation",
}
_REPEATS = {
    "no": "is new",
    "worked": "has already been made and worked",
    "just_failed": "has just failed",
    "failed": "failed earlier in the run",
    "rejected": "was named in an earlier error of this tool",
}
_RELATIONS = {"above": "more than", "equal": "equal to", "below": "less than"}


class Phrases:
    """It collects in `quotes` the words that it takes from runs."""

    def __init__(
        self, calls: Sequence[Observation], worked: Sequence[Observation], own: bool
    ) -> None:
        self._calls, self._worked, self._own = calls, worked, own
        self.quotes: list[Quote] = []

    def clause(self, c: Condition) -> str:
        subject, no = self._subject(c), c.test == "none_of"
        if not c.values:
            limit = c.above if c.below is None else c.below
            return f"{subject} is {c.test} {limit:,.10g}"
        values = self._values(c, c.values, needed=not no or len(c.values) == 1)
        match c.fact:
            case "source":
                return f"{subject} {'did not come' if no else 'came'} from {values}"
            case "returned_by":
                return f"{subject} was {'not ' * no}returned by {values}"
            case "returned_as":
                return f"{subject} came from {'a field other than' if no else 'the field'} {values}"
            case "called":
                on = f" on the same {subject}" if c.argument else ""
                return f"{values} has {'not yet' if no else 'already'} been called{on}"
            case "repeat":
                states = [s for s in _REPEATS if (s in c.values) != no]
                return f"{subject} {listed([_REPEATS[s] for s in states] or ['is none'], 'or')}"
            case "within":
                inside = (True in c.values) != no
                return f"{subject} is {'' if inside else 'not '}in the record of `{c.name}`"
            case "comparison":
                return f"{subject} is {'not ' * no}{values} {self._quantity(c, c.name)}"
            case "command":
                return f"the command {'does not run' if no else 'runs'} {values}"
        return f"{subject} is {'not ' * no}{values}"

    def advice(self, c: Condition) -> str:
        subject, no, usual = self._subject(c), c.test == "none_of", self._usual(c)
        match c.fact:
            case "source" | "returned_by" | "returned_as":
                return self._where_from(c, subject)
            case "called" if no:
                on = " on it" if c.argument else ""
                return f"Call {self._values(c, c.values)}{on} first."
            case "called":
                return "Check whether that call has already settled it, or rules this one out."
            case "repeat" if c.values == ["worked"]:
                return "Use the earlier result."
            case "repeat":
                return "Read that error, and change what it names."
            case "within" if passes(c, False):
                return f"Take {subject} from that record."
            case "within":
                return f"Check that {subject} is meant to be what the record already has."
            case "comparison":
                kept = [how for how in usual or _RELATIONS if not passes(c, how)]
                aim = f"make it {self._values(c, kept)} that, or " if kept else ""
                return f"Work both out again: {aim}say why it can't be done."
            case "field":
                others = f"It worked where that was {self._range(c, usual)}. " if usual else ""
                return f"{others}Check the record and the tool, or say why it can't be done."
            case "type" if usual == ["missing"]:
                return f"Leave {subject} out."
            case "type" if usual:
                return f"Give {subject} as {self._values(c, [t for t in usual if t != 'missing'])}."
        if no:
            return "Use one of those." if len(c.values) > 1 else "Use that."
        return f"What worked instead: {self._range(c, usual)}." if usual else "Change that first."

    def _where_from(self, c: Condition, subject: str) -> str:
        sources = self._usual(c.model_copy(update={"fact": "source"}), every=True)
        by = c.model_copy(update={"fact": "returned_by"})
        tools = c.values if c.fact == "returned_by" and c.none_of else self._usual(by, every=True)
        if c.fact == "returned_as" and c.none_of:
            return "Take it from that field."
        if tools and sources[:1] in ([], ["result"]):
            return f"Don't guess it: take it from the result of {self._values(by, tools[:2])}."
        return f"Don't guess it: look {subject} up, or ask the user for it."

    def _usual(self, c: Condition, every: bool = False) -> list[Any]:
        """The commonest values of the fact in calls that went well, or its least and greatest."""
        seen = Counter(
            value
            for each in self._worked
            for entry in entries(c, each.facts)
            if every or not passes(c, entry)
            for value in members(entry)
            if value is not None
        )
        if not c.values:
            numbers = list(filter(is_number, seen))
            return [min(numbers), max(numbers)] if numbers else []
        least = 0 if c.fact == "value" else _USUAL * max(seen.values(), default=0)
        return [value for value, times in seen.most_common(_MOST_SHOWN) if times >= least]

    def _range(self, c: Condition, usual: list[Any]) -> str:
        if c.values:
            return self._values(c, usual, given=False)
        # The far end could be one person's amount, so only the rule's own limit is told.
        return f"at most {c.above:,.10g}" if c.below is None else f"at least {c.below:,.10g}"

    def _subject(self, c: Condition) -> str:
        if c.fact == "comparison":
            return self._quantity(c, c.argument)
        if c.fact == "field":
            return f"{self._field(c, c.name)} in the record of {_argument(c.argument)}"
        if c.fact == "size":
            return f"the length of {_argument(c.argument)}"
        return _argument(c.argument) if c.argument else "the same call"

    def _quantity(self, c: Condition, label: str) -> str:
        factors = []
        for factor in label.split(" * "):
            found = _QUANTITY.fullmatch(factor)
            how, holder, field, _ = found.groups() if found else (None, factor, None, "")
            words = f"the result of `{holder[:-2]}`" if holder.endswith("()") else f"`{holder}`"
            words = f"{self._field(c, field)} of {words}" if field else words
            factors.append(
                {"sum": "the sum of ", "count": "the number of "}.get(how or "", "") + words
            )
        return " times ".join(factors)

    def _field(self, c: Condition, name: str) -> str:
        having = (each for each in self._calls if entries(c, each.facts))
        return self._quoted(name, f"`{name}`", having, by_tool=True, needed=True)

    def _values(
        self, c: Condition, values: Iterable[Any], needed: bool = False, given: bool = True
    ) -> str:
        return listed((self._value(c, value, needed, given) for value in values), "or")

    def _value(self, c: Condition, value: Any, needed: bool, given: bool) -> str:
        fixed = {"type": _TYPES, "source": _SOURCES, "comparison": _RELATIONS}.get(c.fact)
        if fixed or c.fact in ("repeat", "within"):
            return (fixed or {}).get(value, str(value))
        if not isinstance(value, str) or value == "null":
            return value if value == "null" else json.dumps(value)
        if c.fact == "format" and '"' not in value:
            return value
        is_name = c.fact in ("called", "returned_by", "returned_as", "command")
        passage = f"`{value}`" if is_name else value if c.fact == "format" else f'"{value}"'
        if c.fact == "returned_by" or (c.fact == "called" and " " not in value):
            return passage
        having = (o for o in self._calls if any(value in members(e) for e in entries(c, o.facts)))
        by_tool = c.fact in ("field", "returned_as")
        return self._quoted(value, passage, having, by_tool, needed, given)

    def _quoted(
        self,
        words: str,
        passage: str,
        having: Iterable[Observation],
        by_tool: bool,
        needed: bool,
        given: bool = True,
    ) -> str:
        if not (self._own and given):
            origins = tuple(dict.fromkeys(each.origin for each in having))[:COMMON]
            self.quotes.append(Quote(words, origins, by_tool, passage, None if needed else BLANK))
        return passage


def _argument(path: str) -> str:
    return "a path in the command" if path == OPERANDS else f"`{path}`"
