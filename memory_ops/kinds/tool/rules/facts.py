"""What is true of a call before it is made: of its arguments, and of where they came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from memory_ops.kinds.tool.rules.call import OPERANDS, Call, names_a_thing
from memory_ops.kinds.tool.rules.history import History
from memory_ops.kinds.tool.rules.limits import is_round
from memory_ops.kinds.tool.rules.matching import FIGURES, QUOTED, Facts, key_of
from memory_ops.kinds.tool.rules.quantities import comparisons
from memory_ops.kinds.tool.rules.records import figures_in, is_id, number_in
from memory_ops.kinds.tool.rules.values import form_of, is_name, kept
from memory_ops.models.conditions import Condition, Rule
from memory_ops.models.ids import digest
from memory_ops.models.messages import Message
from memory_ops.traces.steps import Arguments, Step, steps_of
from memory_ops.traces.tasks import asked_in

FACTS_VERSION = 3
"""Raise it when the same call would get other facts."""

_MOST_FACTS = 400
_MOST_RECORDS = 4
_MOST_FIGURES = 4
_SHORT = 60
_OWN = ("value", "type", "format", "size")
_TYPES = {type(None): "null", bool: "boolean", str: "string", list: "list", dict: "object"}

_Found = Iterator[tuple[str, list[Any]]]


def facts_of_run(messages: Sequence[Message], steps: Sequence[Step]) -> list[Facts | None]:
    """For each step, facts that are fit to store. None if it says nothing about the tool."""
    calls = [Call(step.tool, step.arguments) for step in steps]
    history = History(calls)
    found: list[Facts | None] = [None] * len(steps)
    for at in _replay(history, messages, steps, calls):
        step = steps[at]
        if not (step.by_user or step.answered_at is None):
            found[at] = _facts(calls[at], history, whole=False, error=step.error)
    return found


def task_of(messages: Sequence[Message], steps: Sequence[Step], user: str | None) -> str:
    """For a run with no `task_id`. An agent that works off a queue gets one prompt for all."""
    ids = (Call(step.tool, step.arguments).ids for step in steps)
    return digest([asked_in(messages, user), sorted(next(filter(None, ids), ()))])


def facts_of_call(tool: str, arguments: Arguments) -> Facts:
    """Facts that are fit to store, of a call whose run is unknown."""
    return _facts(Call(tool, arguments), None, whole=False)


def facts_before(
    tool: str,
    arguments: Arguments,
    messages: Sequence[Message] | None,
    rules: Sequence[Rule] | None = None,
) -> Facts:
    """For a call that is about to be made. They have its private values, so don't store them.

    Given `rules`, it saves time by finding only what those and `repeats_failure` ask about.
    """
    call = Call(tool, arguments)
    if not messages:
        return _facts(call, None, whole=True)
    if rules == [] and all(its.name != tool for message in messages for its in message.tool_calls):
        return {}
    steps = steps_of(messages)
    calls = [Call(step.tool, step.arguments) for step in steps]
    failed = [its for its, s in zip(calls, steps, strict=True) if s.error and s.tool == tool]
    if rules is not None:
        conditions = [condition for rule in rules for condition in rule.conditions]
        if not (conditions or failed):
            return {}
        for each in (call, *failed):
            each.traced = _asked_about(each.traced, conditions, with_ids=bool(failed))
    history = History([call, *failed])
    for at in _replay(history, messages, steps, calls):
        is_pending = steps[at].answered_at is None and steps[at].called_at == steps[-1].called_at
        if is_pending and calls[at].signature == call.signature:
            break
    return _facts(call, history, whole=True)


def _asked_about(
    traced: dict[str, list[str]], conditions: Sequence[Condition], with_ids: bool
) -> dict[str, list[str]]:
    labels = " ".join(f"{c.argument} {c.name}" for c in conditions if c.fact not in _OWN)
    return {
        path: its for path, its in traced.items() if path in labels or (with_ids and is_id(path))
    }


def _replay(
    history: History, messages: Sequence[Message], steps: Sequence[Step], calls: Sequence[Call]
) -> Iterator[int]:
    """Each step's number, at the moment when `history` has all that came before its call.

    Calls that are made at once run in order, so a call is told the results of those before it.
    """
    made: defaultdict[int, list[int]] = defaultdict(list)
    for number, step in enumerate(steps):
        made[step.called_at].append(number)
    for at, message in enumerate(messages):
        if message.role in ("user", "system"):
            history.hear(message.role, message.content)
        for number in made.get(at, ()):
            yield number
            step, call = steps[number], calls[number]
            if step.answered_at is None:
                history.begin(call)
            elif step.error is None:
                history.succeed(call, step.result)
            else:
                history.fail(call, step.result, step.error)


def _facts(call: Call, history: History | None, whole: bool, error: str | None = None) -> Facts:
    found = [*_of_arguments(call, whole)]
    if history:
        found += [*_of_flow(call, history, whole), *_of_records(call, history, whole)]
    compared = {
        key_of("comparison", c.left.label, c.right.label): c for c in comparisons(call, history)
    }
    if error:
        found.append((FIGURES, [*filter(is_round, figures_in(error))][:_MOST_FIGURES]))
        found.append((QUOTED, [key for key, each in compared.items() if each.is_quoted_in(error)]))
    found += [(key, each.results) for key, each in compared.items()]
    return {key: _distinct(its) for key, its in found[:_MOST_FACTS] if its}


def _distinct(entries: list[Any]) -> list[Any]:
    return [entry for at, entry in enumerate(entries) if entry not in entries[:at]]


def _of_arguments(call: Call, whole: bool) -> _Found:
    given = {path: values for path, values in call.arguments.items() if path != OPERANDS}
    # All types come first, since an argument that has none counts as missing.
    for path, values in given.items():
        lacking = len(values) < len(given.get(path.rpartition(".")[0], ()))
        types = [_TYPES.get(type(value), "number") for value in values]
        yield key_of("type", path), types + ["missing"] * lacking
    yield key_of("command"), [call.commands + call.options] if call.commands else []
    for path, values in given.items():
        plain = [value for value in values if not isinstance(value, dict | list | None)]
        yield key_of("value", path), _values(path, plain, whole)
        yield key_of("format", path), [form_of(path, v) for v in plain if isinstance(v, str)]
        yield key_of("size", path), [_size(v, whole) for v in values if isinstance(v, str | list)]


def _size(value: str | list[Any], whole: bool) -> int:
    # The length of a short string stands in for its value or format, which say it better.
    return max(len(value), _SHORT) if isinstance(value, str) and not whole else len(value)


def _values(name: str, values: list[Any], whole: bool) -> list[Any]:
    found = [(kept(name, value), value) for value in values]
    return [value if whole and safe is None else safe for safe, value in found]


def _of_flow(call: Call, history: History, whole: bool) -> _Found:
    yield key_of("repeat"), [history.repeats.of(call, history.guessed(call))]
    yield key_of("called"), [sorted(history.called)]
    for path, texts in call.traced.items():
        trails = [history.trails[text] for text in texts]
        yield key_of("source", path), [history.source_of(text) for text in texts]
        yield key_of("repeat", path), [history.repeats.of_value(call, text) for text in texts]
        # The same small number in two places is chance.
        if whole or names_a_thing(path) or any(number_in(text) is None for text in texts):
            yield key_of("called", path), [sorted(trail.called) for trail in trails]
            yield key_of("returned_by", path), [history.returned_by(text) for text in texts]
            names = [sorted(filter(is_name, trail.returned_as)) for trail in trails]
            yield key_of("returned_as", path), [each for each in names if each]


def _of_records(call: Call, history: History, whole: bool) -> _Found:
    named = (
        (path, records)
        for path, texts in call.traced.items()
        if (records := [fields for text in texts if (fields := history.trails[text].fields)])
    )
    for path, records in islice(named, _MOST_RECORDS):
        for name in filter(is_name, dict.fromkeys(name for each in records for name in each)):
            values = [each[name] for each in records if name in each]
            yield key_of("field", path, name), [*_field(name, values, whole)]
        holds = history.trails[call.traced[path][0]].holds
        for other, texts in call.traced.items() if "[" not in path else ():
            if other != path:
                yield key_of("within", other, path), [text in holds for text in texts]


def _field(name: str, values: list[Any], whole: bool) -> Iterator[Any]:
    for given, value in zip(values, _values(name, values, whole), strict=True):
        if given in (None, ""):
            yield "null"
        elif type(value) in (int, float) and not whole:
            # Enough for a threshold, and no longer someone's balance.
            yield float(f"{value:.2g}")
        elif value is not None:
            yield value
