"""Finding the rules of one tool.

The tests share a 5% chance of giving a rule to a tool whose failures have nothing to do with its
calls. The less reason there is to expect a condition, the more evidence it needs.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain, islice

from memory_ops.kinds.tool.rules.builtin import repeats_failure
from memory_ops.kinds.tool.rules.candidates import Calls, Candidate
from memory_ops.kinds.tool.rules.evidence import share
from memory_ops.kinds.tool.rules.limits import stated_limit
from memory_ops.kinds.tool.rules.matching import QUOTED, Observation, key_of
from memory_ops.kinds.tool.rules.search import Bar, Search, Trial
from memory_ops.kinds.tool.rules.suspects import is_explained, is_suspect
from memory_ops.models.conditions import Condition, Rule
from memory_ops.text.error_outline import is_passing
from memory_ops.traces.effects import only_looks, only_thinks

WINDOW = 1_000
"""Rules are learned from so many of a tool's latest calls."""

# An error that gives both of a comparison's numbers is no matter of chance.
_QUOTED = Bar(1, "call", fewest_tasks=1, least_rate=0.75)
_EXPLAINED = Bar(0.03, "call", fewest_tasks=1, least_rate=0.75)
_SUSPECT = Bar(0.008, "run", fewest_tasks=2, least_rate=0.65)
_ANY = Bar(0.007, "task", fewest_tasks=3, least_rate=0.65)
_PAIR = Bar(0.003, "task", fewest_tasks=4, least_rate=0.75)
_FAILED_RUN = Bar(0.001, "task", fewest_tasks=8, least_rate=0.8)

_FINDING = re.compile(
    r"\bFAIL(?:ED|URES?)?\b|(?i:\bassert|(?:\d|>) (?:\w+ )?(?:fail|error|problem|issue))"
    r"|\b(?!ModuleNot|Import|FileNot|Permission|Operational)\w+(?:Error|Exception)\b"
    r"|[Ww]ould reformat|\S:(?:\d+|<number>):"
)
_NO_SUCH_TOOL = re.compile(
    r"(?:not a valid|unknown|no such|invalid) (?:tool|function)|tool (?:\S+ )?not found", re.I
)
_FEWEST_ALWAYS = 5
_SURE = 0.8
_MOSTLY_QUOTED = 0.75
_MOST_ERRORS = 8
_ERROR_WORDS = 5
_FEWER_SUCCESSES = 5
_PAIRED_CHANCE = 0.01
_FEWEST_RETRIED = 10


def learn(tool: str, observations: Sequence[Observation]) -> list[Rule]:
    """The conditions under which its calls fail, and those under which their runs do."""
    calls = [each for each in observations if each.error is None or _is_a_mistake(each)]
    if _never_works(calls, observations):
        return [Rule(tool=tool, conditions=[])]
    scored = [each for each in calls if each.error is None and each.run_failed is not None]
    if only_looks(tool) or only_thinks(tool):  # it may go with failed runs, but does no harm
        scored = []
    return _merged([*_Errors(tool, calls).rules, *_FailedRuns(tool, scored).rules])


def _is_a_mistake(call: Observation) -> bool:
    """An outage is none, nor is a test that fails. A repeat would count one mistake many times."""
    error = call.error or ""
    is_finding = key_of("command") in call.facts and _FINDING.search(error)
    return not (is_finding or is_passing(error) or repeats_failure(call.facts))


def _never_works(mistakes: Sequence[Observation], calls: Sequence[Observation]) -> bool:
    """A name that is no tool has a warning of its own."""
    errors = {each.error for each in mistakes}
    return (
        all(each.error for each in calls)
        and len(errors) == 1
        and not _NO_SUCH_TOOL.search(errors.pop() or "")
        and len(mistakes) >= _FEWEST_ALWAYS
        and len({each.task for each in mistakes}) >= _ANY.fewest_tasks
    )


class _Errors:
    def __init__(self, tool: str, calls: Sequence[Observation]) -> None:
        self._search = Search(tool, calls, [each.error is not None for each in calls])
        self._errors: defaultdict[str, Calls] = defaultdict(int)
        self._quoted: defaultdict[str, Calls] = defaultdict(int)
        openings: dict[str, str] = {}
        for at, each in enumerate(calls):
            if each.error is not None:
                # The rest of an error often varies with the call.
                opening = " ".join(each.error.split()[:_ERROR_WORDS])
                self._errors[openings.setdefault(opening, each.error)] |= 1 << at
                for key in each.facts.get(QUOTED, ()):
                    self._quoted[key] |= 1 << at
        self.rules = [
            Rule(tool=tool, conditions=[_as_stated(p.condition(), calls) for p in trial.parts])
            for trial in self._search.cover(self._best)
        ]

    def _best(self, candidates: list[Candidate]) -> Trial | None:
        """The plainest cause whose calls mostly fail, or else the likeliest to fail."""
        found = []
        for trial in self._best_of_each_kind(candidates):
            if self._search.rate(trial) >= _SURE:
                return trial
            found.append(trial)
        return max(found, key=self._search.rate, default=None)

    def _best_of_each_kind(self, candidates: list[Candidate]) -> Iterator[Trial]:
        search = self._search
        left = {error: calls & search.left for error, calls in self._errors.items()}
        commonest = nlargest(_MOST_ERRORS, left, key=lambda error: left[error].bit_count())
        errors = {error: left[error] for error in commonest if left[error].bit_count() > 1}
        targets = list(dict.fromkeys([search.wrong & search.left, *errors.values()]))
        quoted = (
            Trial((each,), wrong)
            for wrong in errors.values()
            for each in candidates
            if is_suspect(each) and self._is_quoted(each, wrong)
        )
        explained = (
            Trial((each,), wrong)
            for error, wrong in errors.items()
            for each in candidates
            if is_explained(each, error)
        )
        suspect = (Trial((c,), wrong) for c in filter(is_suspect, candidates) for wrong in targets)
        other = (Trial((each,), wrong) for each in candidates for wrong in targets)
        kinds = (quoted, _QUOTED), (explained, _EXPLAINED), (suspect, _SUSPECT), (other, _ANY)
        for trials, bar in kinds:
            yield from islice(search.passed(list(trials), bar), 1)
        yield from islice(search.pairs(candidates, _PAIR, targets), 1)

    def _is_quoted(self, each: Candidate, wrong: Calls) -> bool:
        """Whether most of these errors, and more than one, give the numbers that it compares."""
        quoted = self._quoted.get(each.key, 0) & each.calls & wrong
        return quoted.bit_count() > 1 and share(each.calls & wrong, quoted) >= _MOSTLY_QUOTED


class _FailedRuns:
    def __init__(self, tool: str, calls: Sequence[Observation]) -> None:
        self._search = Search(tool, calls, [each.run_failed for each in calls])
        self.rules = [
            Rule(tool=tool, conditions=[p.condition() for p in trial.parts], outcome="failed_run")
            for trial in self._search.cover(self._best)
        ]

    def _best(self, candidates: list[Candidate]) -> Trial | None:
        search = self._search
        singles = search.passed([Trial((each,), search.wrong) for each in candidates], _FAILED_RUN)
        passed = chain(singles, search.pairs(candidates, _FAILED_RUN, [search.wrong]))
        return next(filter(self._is_no_mark_of_hard_tasks, passed), None)

    def _is_no_mark_of_hard_tasks(self, trial: Trial) -> bool:
        """Where tasks are tried several times, the attempts that match must be the worse ones."""
        tasks, wrong = self._search.tasks, self._search.wrong
        matched, others = self._search.sides(trial)
        ours, theirs = tasks.tally(matched, wrong), tasks.tally(others, wrong)
        retried = self._search.runs.count(matched | others) - tasks.count(matched | others)
        paired = (tasks.paired_chance(matched, others & ~p.calls, wrong) for p in trial.parts)
        return _FEWER_SUCCESSES * (1 - ours.rate) <= 1 - theirs.rate and (
            retried < max(_FEWEST_RETRIED, ours.groups) or max(paired) <= _PAIRED_CHANCE
        )


def _as_stated(condition: Condition, calls: Sequence[Observation]) -> Condition:
    limit = None if condition.values else stated_limit(condition, calls)
    return condition if limit is None else condition.model_copy(update={condition.test: limit})


def _merged(rules: Sequence[Rule]) -> list[Rule]:
    """One rule for each key. Rules that differ in one list or threshold become the wider one."""
    by_key: dict[str, Rule] = {}
    for rule in rules:
        first = by_key.setdefault(rule.key, rule)
        differing = [(a, b) for a in first.conditions for b in rule.conditions if _differ(a, b)]
        if len(differing) == 1:
            old, new = differing[0]
            old.above, old.below = new.above, new.below
            old.one_of = old.one_of and [*old.one_of, *new.values]
            old.none_of = old.none_of and ([v for v in old.values if v in new.values] or old.values)
    return list(by_key.values())


def _differ(a: Condition, b: Condition) -> bool:
    return a != b and (a.fact, a.argument, a.name, a.test) == (b.fact, b.argument, b.name, b.test)
