"""Which conditions are likely causes of an error before any call is counted.

Hundreds of conditions are tried on each tool, so one of them always fits a few failures by
chance. Those that are known to break calls, or that the error itself points to, are few, and
need less evidence.
"""

import re
from functools import lru_cache

from memory_ops.kinds.tool.rules.call import names_a_thing
from memory_ops.kinds.tool.rules.candidates import Candidate
from memory_ops.kinds.tool.rules.values import last_word
from memory_ops.text.error_outline import sort_of
from memory_ops.text.words import name_parts, topics

_SHORTFALLS = ("a shortfall", "a limit error")
_OUT_OF_RANGE = ("a limit error", "an invalid-input error")
_NO_SUCH = ("a not-found error", "an invalid-input error")


def is_suspect(each: Candidate) -> bool:
    """Whether it is one of the ways in which calls usually go wrong."""
    is_any = each.test == "one_of"
    match each.fact:
        case "source":
            return names_a_thing(each.argument) and is_any and each.operand == ["nowhere"]
        case "within":
            return names_a_thing(each.argument) and each.operand == [False]
        case "repeat":
            return each.operand != ["no"] and (not each.argument or names_a_thing(each.argument))
        case "type":
            return is_any
        case "value" | "format":
            return each.test == "none_of"
        case "called":
            return names_a_thing(each.argument) if each.argument else not is_any
        case "comparison":
            return is_any != ("equal" in each.operand)
    return False


def is_explained(each: Candidate, error: str) -> bool:
    """Whether the error's own words point to the condition."""
    said = _words(error)

    def names(label: str) -> bool:
        return bool(_words(label)) and _words(label) <= said

    values = [v for v in each.operand if isinstance(v, str)] if each.is_listing else []
    match each.fact:
        case "field" | "value" | "command" if values and all(map(names, values)):
            return True
        case "field":
            return names(each.name) and (each.is_listing or sort_of(error) in _SHORTFALLS)
        case "value" | "size" if not each.is_listing:
            return names(each.argument.rpartition(".")[2]) and sort_of(error) in _OUT_OF_RANGE
        case _ if not is_suspect(each):
            return False
        case "source" | "within":
            return sort_of(error) in _NO_SUCH
        case "repeat":
            return each.operand != ["worked"] or sort_of(error) in ("a conflict", *_NO_SUCH)
        case "called":
            return any(names(" ".join(name_parts(tool.rpartition(".")[2])[:1])) for tool in values)
        case "comparison":
            left, right = (names(_measure(label)) for label in (each.argument, each.name))
            is_more = each.test == "one_of" and each.operand == ["above"]
            return right and (left or (is_more and sort_of(error) in _SHORTFALLS))
    return names(each.argument.rpartition(".")[2])


def _measure(label: str) -> str:
    """What a quantity is of: `balance` for `sum(accounts[]->balance) * count(days)`."""
    return last_word(re.sub(r"\[\w*\]", "", re.split(" [*-] ", label)[0]))


@lru_cache(maxsize=4_096)
def _words(text: str) -> frozenset[str]:
    return frozenset(topics(" ".join(name_parts(re.sub(r"<\w+>", "", text)))))
