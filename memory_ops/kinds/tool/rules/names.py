"""Naming a condition's arguments, fields and values, and noting which words came from runs."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from memory_ops.kinds.tool.rules.call import OPERANDS, PROMPT
from memory_ops.kinds.tool.rules.limits import is_round
from memory_ops.kinds.tool.rules.matching import Observation, entries, key_of, members
from memory_ops.kinds.tool.rules.quantities import LAST_ERROR
from memory_ops.memories.shared_text import COMMON
from memory_ops.models.conditions import Condition
from memory_ops.models.quotes import BLANK, Quote
from memory_ops.text.vocabulary import PLAIN, parts_of

_TERM = re.compile(r"(?:(sum|count)\()?(.+?(?:\(\))?)(?:->(.+?))?\)?")
_JOINTS = {" * ": " times ", " - ": " minus "}
_OPENINGS = {"sum": "the sum of ", "count": "the number of ", None: ""}
_FIXED = {
    "type": {
        "string": "a string",
        "number": "a number",
        "boolean": "true or false",
        "list": "a list",
        "object": "an object",
    },
    "source": {
        "result": "a tool's result",
        "user": "the user",
        "system": "the system prompt",
        "call": "an earlier call",
        "nowhere": "nowhere in the conversation",
    },
}


class Names:
    def __init__(self, calls: Sequence[Observation], own: bool) -> None:
        """With `own`, the words of the conditions themselves are an operator's."""
        self._calls, self._own = calls, own
        self.quotes: list[Quote] = []

    def subject(self, c: Condition) -> str:
        if c.fact == "comparison":
            return self.quantity(c, c.argument)
        if not c.argument:
            return "the same call"
        argument = self.argument(c, c.argument)
        if c.fact == "field":
            return f"{self._field(c, c.name)} in the record of {argument}"
        return f"the length of {argument}" if c.fact == "size" else argument

    def argument(self, c: Condition, path: str) -> str:
        if path == OPERANDS:
            return "a file that the command names"
        having = [each for each in self._calls if key_of("type", path) in each.facts]
        # An object may be keyed by a user's data, and a name that never worked may be made up.
        outer, _, inner = path.replace("[]", "").partition(".")
        is_made_up = having and all(each.error for each in having)
        if (words := f"{outer}.{inner}".strip(".") if is_made_up else inner) and not _is_plain(
            words
        ):
            self._quote(words, f"`{path}`", having, by_tool=False, needed=True)
        return f"`{path}`"

    def limit(self, c: Condition) -> str:
        """Such as "above 500". An exact number lies next to someone's own."""
        number = c.above if c.below is None else c.below
        passage = f"{c.test} {number:,.15g}"
        if not (self._own or is_round(number or 0)):
            near = (o for o in self._calls if number in entries(c, o.facts))
            origins = tuple(dict.fromkeys(each.origin for each in near))[:COMMON]
            words, instead = f"{number:.15g}", f"{c.test} its limit"
            self.quotes.append(Quote(words, origins, c.fact == "field", passage, instead))
        return passage

    def quantity(self, c: Condition, label: str) -> str:
        if label == LAST_ERROR:
            return "the figure that the tool's last error gave"
        pieces = re.split(r"( [*-] )", label)
        return "".join(_JOINTS.get(piece) or self._term(c, piece) for piece in pieces)

    def values(
        self, c: Condition, values: Iterable[Any], needed: bool = False, from_rule: bool = True
    ) -> list[str]:
        """If one that is `needed` may not be shown, nor may the rule."""
        return [self._value(c, value, needed, from_rule) for value in values]

    def or_else(self, passage: str, instead: str) -> str:
        """`passage` gives way as a whole if a value in it may not be shown."""
        self.quotes = [
            replace(quote, passage=passage, instead=instead)
            if quote.passage in passage and quote.instead == BLANK
            else quote
            for quote in self.quotes
        ]
        return passage

    def _term(self, c: Condition, term: str) -> str:
        found = _TERM.fullmatch(term)
        how, holder, field = found.groups() if found else (None, term, None)
        is_reading = holder.endswith("()")
        words = f"the result of `{holder[:-2]}`" if is_reading else self.argument(c, holder)
        return _OPENINGS[how] + (f"{self._field(c, field)} of {words}" if field else words)

    def _field(self, c: Condition, name: str) -> str:
        words = name.partition("[")[0].removesuffix(".length")
        if not _is_plain(words):
            having = (each for each in self._calls if entries(c, each.facts))
            self._quote(words, f"`{name}`", having, by_tool=True, needed=True)
        return f"`{name}`"

    def _value(self, c: Condition, value: Any, needed: bool, from_rule: bool) -> str:
        if c.fact in _FIXED:
            return _FIXED[c.fact].get(value, str(value))
        if isinstance(value, bool) or (isinstance(value, float | int) and self._own):
            return json.dumps(value)
        words = f"{value:,.15g}" if isinstance(value, float | int) else str(value)
        if words == "null" or (c.fact == "format" and '"' not in words):
            return words
        if c.fact == "returned_by" or (c.fact == "called" and not words.startswith(PROMPT)):
            return f"`{words}`"
        if c.fact in ("called", "returned_as", "command"):
            words = words.removeprefix(PROMPT)
            passage = f"`{words}`"
        else:
            passage = words if c.fact == "format" else f'"{words}"'
        having = (o for o in self._calls if any(value in members(e) for e in entries(c, o.facts)))
        self._quote(words, passage, having, c.fact in ("field", "returned_as"), needed, from_rule)
        return passage

    def _quote(
        self,
        words: str,
        passage: str,
        having: Iterable[Observation],
        by_tool: bool,
        needed: bool,
        from_rule: bool = True,
    ) -> None:
        if not (self._own and from_rule):
            origins = tuple(dict.fromkeys(each.origin for each in having))[:COMMON]
            self.quotes.append(Quote(words, origins, by_tool, passage, None if needed else BLANK))


def _is_plain(name: str) -> bool:
    return all(part in PLAIN for part in parts_of(name))
