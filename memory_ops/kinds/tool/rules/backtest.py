"""Replaying logs to see which calls a check would have stopped.

The tasks are dealt into five parts, and each part is checked with rules learned from the others.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from memory_ops.kinds.tool.excerpts import class_of_failure, kept_input
from memory_ops.kinds.tool.rules.builtin import repeats_failure, retries_work, unknown_tool
from memory_ops.kinds.tool.rules.facts import facts_of_run, task_of
from memory_ops.kinds.tool.rules.learn import WINDOW, learn
from memory_ops.kinds.tool.rules.matching import Observation, matches
from memory_ops.kinds.tool.rules.wording import describe
from memory_ops.models.conditions import Rule
from memory_ops.models.ids import digest
from memory_ops.models.quotes import origin_of
from memory_ops.models.sources import Trajectory
from memory_ops.text.redaction import redact, redact_json
from memory_ops.text.words import shorten
from memory_ops.traces.identifiers import Identifiers
from memory_ops.traces.steps import Arguments, Step, steps_of

_FOLDS = 5
_MOST_CALLS = 50_000
_EXAMPLES = 2
_EXAMPLE_CHARS = 160


class _Logged(NamedTuple):
    tool: str
    seen: Observation
    place: str
    arguments: Arguments
    error: str | None


@dataclass(frozen=True)
class Example:
    place: str
    call: str
    error: str | None


@dataclass(frozen=True)
class FoundRule:
    rule: Rule
    text: str
    failed: int
    of: int
    examples: list[Example]


@dataclass
class Report:
    runs: int
    tasks: int
    runs_left_out: int
    """The first ones of a log that is too long to hold."""
    calls: int = 0
    failed: int = 0
    stopped: Counter[str] = field(default_factory=Counter)
    """Failed calls, by what would have stopped them: `repeat`, `rule` or `unknown_tool`."""
    doubted: int = 0
    """Calls that worked, though they were expected to fail."""
    questioned: int = 0
    """Other calls that worked, and that are like those of failed runs."""
    questioned_in_failed_runs: int = 0
    missed: list[tuple[str, str, int]] = field(default_factory=list)
    """The commonest failures that went through: the tool, its error and their number."""
    rules: list[FoundRule] = field(default_factory=list)
    """Learned from all of the runs."""


class Backtest:
    def __init__(self, success_threshold: float) -> None:
        self._threshold = success_threshold
        self._runs: dict[str, tuple[str, list[_Logged]]] = {}
        self._calls = self._left_out = 0

    def add(self, run: Trajectory, place: str) -> None:
        """A run that comes again replaces its earlier form, as it does in a workspace."""
        key = digest([run.user, run.run_id] if run.run_id else run.model_dump_json())
        steps = steps_of(run.messages)
        task = run.task_id or task_of(run.messages, steps, run.user)
        calls = list(self._read(run, steps, place, key, task))
        self._calls += len(calls) - len(self._runs.pop(key, ("", []))[1])
        self._runs[key] = task, calls
        while self._calls > _MOST_CALLS and len(self._runs) > 1:
            self._calls -= len(self._runs.pop(next(iter(self._runs)))[1])
            self._left_out += 1

    def report(self) -> Report:
        tasks = dict.fromkeys(task for task, _ in self._runs.values())
        fold_of = {task: at % _FOLDS for at, task in enumerate(tasks)}
        calls = [call for _, its_calls in self._runs.values() for call in its_calls]
        report = Report(len(self._runs), len(tasks), self._left_out, len(calls))
        missed: Counter[tuple[str, str]] = Counter()
        for fold in range(min(_FOLDS, len(tasks))):
            learned = _Learned(call for call in calls if fold_of[call.seen.task] != fold)
            for call in (call for call in calls if fold_of[call.seen.task] == fold):
                reason, error = learned.reason_to_stop(call), call.seen.error
                if error is None and reason == "failed_run":
                    report.questioned += 1
                    report.questioned_in_failed_runs += bool(call.seen.run_failed)
                elif error is None:
                    report.doubted += reason is not None
                elif reason:
                    report.stopped[reason.replace("failed_run", "rule")] += 1
                else:
                    missed[call.tool, error] += 1
        report.failed = report.stopped.total() + missed.total()
        report.missed = [(tool, redact(error), n) for (tool, error), n in missed.most_common(3)]
        found = _Learned(calls).described({call.seen.id: call for call in calls})
        report.rules = sorted(found, key=lambda its: (its.rule.outcome != "error", -its.failed))
        return report

    def _read(
        self, run: Trajectory, steps: list[Step], place: str, key: str, task: str
    ) -> Iterator[_Logged]:
        known = Identifiers.of_run(run.messages, run.user) if any(s.error for s in steps) else None
        origin = origin_of(run.user, task)
        run_failed = None if run.score is None else run.score < self._threshold
        for at, (step, facts) in enumerate(
            zip(steps, facts_of_run(run.messages, steps), strict=True)
        ):
            if facts is not None:
                arguments = kept_input(step.arguments)
                error = step.error and class_of_failure(step.result, arguments, known)
                seen = Observation(f"{key}.{at}", facts, error, key, task, origin, run_failed)
                yield _Logged(step.tool, seen, place, arguments, step.error)


class _Learned:
    """What a workspace would know after these calls."""

    def __init__(self, calls: Iterable[_Logged]) -> None:
        seen: defaultdict[str, list[Observation]] = defaultdict(list)
        for call in calls:
            seen[call.tool].append(call.seen)
        self._usage = {
            tool: (len(its), sum(each.error is not None for each in its))
            for tool, its in seen.items()
        }
        self._latest = {tool: its[-WINDOW:] for tool, its in seen.items()}
        self._rules = {tool: learn(tool, its) for tool, its in self._latest.items()}
        self._flaky = {tool for tool, its in self._latest.items() if retries_work(its)}

    def reason_to_stop(self, call: _Logged) -> str | None:
        facts = call.seen.facts
        if repeats_failure(facts) and call.tool not in self._flaky:
            return "repeat"
        if outcomes := {
            its.outcome for its in self._rules.get(call.tool, ()) if matches(its, facts)
        }:
            return "rule" if "error" in outcomes else "failed_run"
        return "unknown_tool" if unknown_tool(call.tool, self._usage) else None

    def described(self, calls: dict[str, _Logged]) -> Iterator[FoundRule]:
        for tool, rules in self._rules.items():
            for rule in rules:
                wording = describe(rule, self._latest[tool])
                by_place = {calls[id_].place: calls[id_] for id_ in wording.failed_ids}
                examples = list(map(_example, list(by_place.values())[:_EXAMPLES]))
                yield FoundRule(rule, redact(wording.text), wording.failed, wording.of, examples)


def _example(call: _Logged) -> Example:
    arguments = json.dumps(redact_json(call.arguments), ensure_ascii=False)
    error = call.error and shorten(redact(call.error), _EXAMPLE_CHARS)
    return Example(call.place, f"{call.tool}({shorten(arguments, _EXAMPLE_CHARS)})", error)
