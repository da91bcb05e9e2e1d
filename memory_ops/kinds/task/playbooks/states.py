"""What results said that could decide a branch: statuses, flags, amounts and finding nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from memory_ops.kinds.task.playbooks.arguments import values_in
from memory_ops.kinds.task.playbooks.episode import State
from memory_ops.kinds.task.playbooks.requests import is_change
from memory_ops.kinds.task.run import Action
from memory_ops.kinds.tool.guides.arguments import identifies
from memory_ops.text.words import word_set
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import leaves

NOTHING = "<nothing>"
"""The value of a result that found nothing."""

_MOST_STATES = 60
_MOST_LEAVES = 500
_MOST_LINES = 30
_SWITCH = word_set("true false yes no on off")
_FIELD = re.compile(r"[^\W\d][\w -]{0,39}")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,6})(?:\.\d{1,4})?", re.A)
_VALUE = re.compile(rf"(?:[^\W\d]|[ -]){{1,30}}|\d[A-Za-z]|{_NUMBER.pattern}")
_LINE = re.compile(r"(?:[^\W\d]|[ ,'-]){4,60}")
_EDGES = re.compile(r"^\W+|\W+$")
_PAIR = re.compile(r"(.{1,40}?)(?:: |=|：)(.{1,30})")
_EMPTY = re.compile(r"(?i)\[\]|\{\}|null|none|no (?:\w+ ){1,3}found\.?|")


def states_in(actions: Sequence[Action]) -> list[tuple[str, str, str, int]]:
    """Each with the position at which it first came."""
    first: dict[State, int] = {}
    for action in _about_the_record(actions):
        for field, value in _said(action.step.result):
            first.setdefault(State(action.key, field, value), action.step.positions[-1])
    return [(*state, at) for state, at in islice(first.items(), _MOST_STATES)]


def number_in(value: str) -> float | None:
    return float(value) if _NUMBER.fullmatch(value) else None


def _about_the_record(actions: Sequence[Action]) -> list[Action]:
    """The look-ups. Of several with one tool, only those for a record that was then changed."""
    changed = {v for a in actions if is_change(a) for v in values_in(a.step.arguments)}
    looks = [action for action in actions if action.only_looks]
    on_it = [a for a in looks if changed.intersection(values_in(a.step.arguments))]
    narrowed = {action.key for action in on_it}
    return [action for action in looks if action.key not in narrowed or action in on_it]


def _said(result: str) -> Iterator[tuple[str, str]]:
    if _EMPTY.fullmatch(result[:60].strip()):
        yield "", NOTHING
    elif (parsed := json_in(result)) is None or isinstance(parsed, str):
        yield from _in_text(parsed or result)
    else:
        values = defaultdict(list)
        for path, leaf in islice(leaves(parsed), _MOST_LEAVES):
            values[path[-1] if path else ""].append(
                str(leaf).lower() if type(leaf) is bool else leaf
            )
        # A field that has several values belongs to a list's items, and says nothing of the whole.
        for field, (value, *others) in values.items():
            if all(other == value for other in others) and _is_state(field, str(value)):
                yield field, str(value)


def _in_text(text: str) -> Iterator[tuple[str, str]]:
    for line in re.split(r"[\n|;]|[.,] | \(", text[:4_000])[:_MOST_LINES]:
        line = _EDGES.sub("", line)
        if pair := _PAIR.fullmatch(line):
            field, value = (_EDGES.sub("", part) for part in pair.groups())
            if _is_state(field, value):
                yield field, value
        elif _LINE.fullmatch(line):
            yield "", line


def _is_state(field: str, value: str) -> bool:
    if not (_FIELD.fullmatch(field) and _VALUE.fullmatch(value)):
        return False
    return value.lower() in _SWITCH or not identifies(field)
