"""The words for one condition, and for what to do when it holds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from memory_ops.kinds.tool.guides.lines import listed
from memory_ops.kinds.tool.rules.call import names_a_thing
from memory_ops.kinds.tool.rules.limits import known_to_work, stated_limit
from memory_ops.kinds.tool.rules.matching import Observation, entries, members, passes
from memory_ops.kinds.tool.rules.names import Names
from memory_ops.models.conditions import Condition
from memory_ops.traces.effects import only_looks

_MOST_SHOWN = 8
_USUAL = 0.2
_REPEATS = {
    "no": "is new",
    "worked": "has already been made and worked",
    "just_failed": "has just failed",
    "failed": "failed earlier in the run",
    "guessed_again": "guesses an id after a guess that failed",
    "rejected": "was named in an earlier error of this tool",
}
_SIDES = ("below", "equal", "above")
_AIMS = {
    ("below",): "less than",
    ("below", "equal"): "at most",
    ("equal",): "equal to",
    ("equal", "above"): "at least",
    ("above",): "more than",
    ("below", "above"): "other than",
}
_OR_DECLINE = "or tell the user why it can't be done."


def clause(c: Condition, names: Names) -> str:
    subject, no = names.subject(c), c.test == "none_of"
    if not c.values:
        return f"{subject} is {names.limit(c)}"
    if c.fact == "repeat":
        states = [words for state, words in _REPEATS.items() if passes(c, state)]
        return f"{subject} {listed(states or ['is none of these'], 'or')}"
    if c.fact == "within":
        return (
            f"{subject} is {'not ' * passes(c, False)}in the record of {names.argument(c, c.name)}"
        )
    if c.fact == "comparison":
        aim = _AIMS.get(tuple(side for side in _SIDES if passes(c, side)), "compared with")
        return f"{subject} is {aim} {names.quantity(c, c.name)}"
    is_none = no and len(c.values) > 1
    shown = names.values(c, c.values, needed=c.fact in ("called", "command", "returned_as"))
    values, all_of = listed(shown, "or"), f"neither {' nor '.join(shown)}"
    if len(shown) > 2:
        all_of = f"none of {listed(shown)}"
    match c.fact:
        case "source":
            return f"{subject} {'did not come' if no else 'came'} from {values}"
        case "returned_by":
            return f"{subject} was {'not ' * no}returned by {values}"
        case "returned_as":
            return f"{subject} came from {'a field other than' if no else 'the field'} {values}"
        case "called":
            on = f" on {'the same ' * subject.startswith('`')}{subject}" if c.argument else ""
            if is_none:
                return f"{all_of} has been called{on} yet"
            return f"{values} has {'not yet' if no else 'already'} been called{on}"
        case "command":
            return f"the command {'does not run' if no else 'runs'} {values}"
    state = f"is {all_of if is_none else 'not ' * no + values}"
    if c.fact == "field" or not is_none:  # a list of an argument's options is of use with gaps
        vague = "is not as in the calls that worked" if no else "is as in the calls that failed"
        names.or_else(state, vague)
    return f"{subject} {state}"


def advice(
    c: Condition, names: Names, worked: Sequence[Observation], failed: Sequence[Observation]
) -> str:
    """The rule held of those that `failed`, and not of those that `worked`."""
    subject, no, usual = names.subject(c), c.test == "none_of", _usual(c, worked)

    def either(values: Sequence[Any]) -> str:
        return listed(names.values(c, values, from_rule=values is not usual), "or")

    match c.fact:
        case "returned_as" if no:
            return "Take it from that field."
        case "source" | "returned_by" | "returned_as":
            return _where_from(c, names, worked)
        case "called" if no:
            # A call that changes something is no step to take just to get past a rule.
            looks = [tool for tool in c.values if only_looks(str(tool))]
            return f"Call {either(looks or c.values)}{' on it' if c.argument else ''} first."
        case "called":
            return "Check what that call did: it may have settled this, or ruled it out."
        case "repeat" if c.one_of == ["worked"]:
            return "It is done already: go on from the earlier result."
        case "repeat":
            return "Read that error, and change what it names."
        case "within" if passes(c, False):
            return f"Take {subject} from that record, or find the record that has it."
        case "within":
            return f"Give a {subject} that the record doesn't have yet, or leave the call out."
        case "comparison":
            aim = _AIMS.get(tuple(side for side in _SIDES if not passes(c, side)), "fit")
            return f"Work both out again. Make the first {aim} the second, {_OR_DECLINE}"
        case "field":
            known = ""
            if c.one_of and usual:
                known = names.or_else(f"It worked where that was {either(usual)}. ", "")
            return f"{known}Check that the record and the tool are the right ones, {_OR_DECLINE}"
        case "command":
            wrong = [set(str(value).split()) for value in c.values]
            # Only another way to run the same thing is of use, and not the same less an option.
            usual = [
                its
                for its in usual
                if "…" not in its
                and any(
                    set(its.split()[-1:]) <= words and not set(its.split()) <= words
                    for words in wrong
                )
            ]
            if not usual:
                return f"Take another way, {_OR_DECLINE}"
        case "type" if usual == ["missing"]:
            return f"Leave {subject} out."
        case "type" if usual:
            return f"Give {subject} as {either([its for its in usual if its != 'missing'])}."
        case "format" if names_a_thing(c.argument):  # or it would be made up in the right format
            return _where_from(c, names, worked)
        case "format" if no:
            return f"Give it as {either(c.values[:1])}; look it up if you don't have it."
    if not c.values:
        return _within_limit(c, [*worked, *failed])
    if no:
        return "Use a value that has worked."
    return f"What worked instead: {either(usual)}." if usual else "Change that first."


def _where_from(c: Condition, names: Names, worked: Sequence[Observation]) -> str:
    by = c.model_copy(update={"fact": "returned_by"})
    if c.fact == "returned_by" and c.none_of:
        tools = c.none_of
    elif _usual(c.model_copy(update={"fact": "source"}), worked, every=True)[:1] == ["result"]:
        tools = _usual(by, worked, every=True)[:2]
    else:
        tools = []
    if tools:
        return f"Don't guess it: take it from a result of {listed(names.values(by, tools), 'or')}."
    return "Don't guess it: look it up, or ask the user for it."


def _usual(c: Condition, worked: Sequence[Observation], every: bool = False) -> list[Any]:
    """The fact's commonest values in calls that went well."""
    seen = Counter(
        value
        for each in worked
        for entry in entries(c, each.facts)
        if every or not passes(c, entry)
        for value in members(entry)
        if value is not None
    )
    least = 0 if c.fact in ("value", "command") else _USUAL * max(seen.values(), default=0)
    return [
        value
        for value, times in seen.most_common(None if c.fact == "command" else _MOST_SHOWN)
        if times >= least
    ]


def _within_limit(c: Condition, calls: Sequence[Observation]) -> str:
    """A threshold lies near the values that failed, so it need not be one that works."""
    side = "at most" if c.below is None else "at least"
    if (limit := stated_limit(c, calls)) is not None:
        return f"Make it {side} {limit:,.15g}, {_OR_DECLINE}"
    if (fine := known_to_work(c, calls)) is not None:
        return f"It has worked with {side} {fine:,.15g}. Keep to that, {_OR_DECLINE}"
    return f"Change it, {_OR_DECLINE}"
