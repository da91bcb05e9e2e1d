"""What failed runs did that successful ones don't, though no call failed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memory_ops.kinds.task.playbooks.conditions import may_be_shown, splits_between
from memory_ops.kinds.task.playbooks.episode import NOWHERE, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs, taking, tasks
from memory_ops.kinds.task.playbooks.steps import uses_of_arguments
from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.models.ids import digest

_ALPHA = 0.05
_FAILING = 0.85
_FEWEST_TASKS = 3
_FEWEST_PAIRS = 2
_MANY_TASKS = 5
_USUALLY = 0.7
_MOST_PITFALLS = 3


class Habit(NamedTuple):
    key: str
    text: str
    steps: tuple[str, ...]
    doing: list[Episode]
    avoiding: list[Episode]
    needs_pairs: bool = False
    """Harder tasks alone could explain it, so attempts at one task must differ in it."""


def pitfall_lines(runs: Runs, shown: Collection[str]) -> list[Line]:
    """`shown` are the steps that the playbook names."""
    habits = [habit for habit in _habits(runs, shown) if tasks(habit.doing) >= _FEWEST_TASKS]
    # Those that need no pairs come first, since they name the cause.
    chances = ((habit.needs_pairs, _chance(habit), habit.key, habit) for habit in habits)
    proven = sorted(each for each in chances if each[1] * len(habits) <= _ALPHA)
    lines: list[Line] = []
    for *_, habit in proven:
        failed = [each for each in habit.doing if not each.succeeded]
        # Guessing an address and skipping the look-up that gives it are one mistake.
        told = {id(each) for line in lines for each in line.episodes}
        if 2 * sum(id(each) in told for each in failed) <= len(failed):
            count = runs.say.failed.format(count=len(failed), of=len(habit.doing))
            lines.append(Line(habit.key, "pitfall", habit.text, failed, habit.steps, count))
    return lines[:_MOST_PITFALLS]


def _chance(habit: Habit) -> float:
    """That its runs fail so much more often by luck. Each task counts once for each outcome."""
    failed = {each.task for each in habit.doing if not each.succeeded}
    spared = {each.task for each in habit.avoiding if each.succeeded}
    if (
        sum(not each.succeeded for each in habit.doing) < _FAILING * len(habit.doing)
        or len(failed) < _FEWEST_TASKS
        or (habit.needs_pairs and len(failed & spared) < _FEWEST_PAIRS and not _is_clean(habit))
    ):
        return 1
    doing = {(each.task, each.succeeded) for each in habit.doing}
    avoiding = {(each.task, each.succeeded) for each in habit.avoiding}
    all_failed = len(failed) + len(avoiding) - len(spared)
    return excess_p(len(failed), len(doing), all_failed, len(doing) + len(avoiding))


def _is_clean(habit: Habit) -> bool:
    """Live traffic seldom has two attempts at a task, but it may leave no room for doubt."""
    spared = sum(bool(each.succeeded) for each in habit.avoiding)
    never_works = not any(each.succeeded for each in habit.doing)
    return (
        never_works
        and tasks(habit.doing) >= _MANY_TASKS
        and spared >= _USUALLY * len(habit.avoiding)
    )


def _habits(runs: Runs, shown: Collection[str]) -> Iterator[Habit]:
    say, judged = runs.say, [*runs.successes, *runs.failures]
    good = dict.fromkeys(step.key for each in runs.successes for step in each.steps)
    for key in filter(shown.__contains__, good):
        yield from _in_arguments(runs, key, taking(key, judged))
        if runs.latest[key].changes and not runs.is_guided:
            yield from _in_states(runs, key)
    if runs.goal:
        reached = taking(runs.goal, judged)
        for key in (key for key in good if key in shown and key != runs.goal):
            first = [e for e in taking(key, reached) if _comes_first(e, key, runs.goal)]
            skipping = [each for each in reached if key not in each.by_key]
            text = say.skipped.format(step=runs.name(key), goal=runs.name(runs.goal))
            yield Habit(f"skip {key}", text, (key,), skipping, first, needs_pairs=True)
    for key in sorted({key for each in runs.failures for key in each.changes} - {*good, runs.goal}):
        text, others = say.unasked.format(step=runs.name(key)), [e for e in judged if e.changes]
        avoiding = [each for each in others if key not in each.by_key]
        yield Habit(f"extra {key}", text, (), taking(key, judged), avoiding, needs_pairs=True)


def _in_arguments(runs: Runs, key: str, takers: Sequence[Episode]) -> Iterator[Habit]:
    say, step = runs.say, runs.name(key)
    for name, uses in uses_of_arguments(key, takers).items():
        if not (good := [argument for each, argument in uses if each.succeeded]):
            continue
        without = [each for each in takers if name not in each.by_key[key].arguments]
        text, giving = say.left_out.format(name=name, step=step), [each for each, _ in uses]
        yield Habit(f"omit {key} {name}", text, (key,), without, giving, needs_pairs=True)

        source = Counter(argument.source for argument in good).most_common(1)[0][0]
        if source in runs.latest and source != key and not good[0].format:
            guessing = [each for each, argument in uses if argument.source == NOWHERE]
            copying = [each for each, argument in uses if argument.source == source]
            text = say.made_up.format(name=name, step=step, source=runs.name(source))
            yield Habit(f"guess {key} {name}", text, (key, source), guessing, copying)


def _in_states(runs: Runs, key: str) -> Iterator[Habit]:
    """Making the change though a result had spoken against it."""
    failed, succeeded = (
        [(each, each.states_before(each.by_key[key])) for each in taking(key, its)]
        for its in (runs.failures, runs.successes)
    )
    for split in splits_between(runs, failed, succeeded):
        if split.contrary and tasks(split.having) >= _FEWEST_TASKS and may_be_shown(runs, split):
            met = {id(each) for each in split.having}
            avoiding = [*split.contrary, *(each for each, _ in failed if id(each) not in met)]
            text = runs.say.in_spite_of.format(step=runs.name(key), condition=split.text)
            name, doing = f"despite {digest([key, split.state])[:8]}", split.having + split.strays
            yield Habit(name, text, (key,), doing, avoiding, needs_pairs=True)


def _comes_first(episode: Episode, key: str, goal: str) -> bool:
    return episode.by_key[key].positions < episode.by_key[goal].positions
