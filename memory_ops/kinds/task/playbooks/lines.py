"""The runs of one playbook, and a line that some of them stand behind."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from memory_ops.kinds.task.playbooks.episode import Episode, Step
from memory_ops.kinds.task.playbooks.outdated import Outdated
from memory_ops.kinds.task.playbooks.phrases import phrases_in
from memory_ops.memories.shared_text import COMMON, Reader, may_show
from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import Vocabulary

_FEEDING = 3

Section = Literal["step", "branch", "pitfall", "note"]


@dataclass(frozen=True)
class Line:
    key: str
    """It stays the same while the line gives the same advice."""
    section: Section
    text: str
    episodes: Sequence[Episode]
    steps: tuple[str, ...] = ()
    """The keys of those that it names."""
    count: str = ""
    """How many runs stand behind it, in words."""
    quotes: tuple[Quote, ...] = ()
    is_numbered: bool = False
    """It has its place in the order of steps."""
    cited: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By run, the positions that an LLM gave for it."""


class Runs:
    def __init__(self, episodes: Sequence[Episode]) -> None:
        self.all = _without_prompted(episodes)
        self.outdated = Outdated(episodes)
        self.successes = [
            each
            for each in self.all
            if each.succeeded and each.steps and not self.outdated.is_needed_by(each)
        ]
        self.idle = [each for each in self.successes if not each.changes]
        self.failures = [each for each in self.all if each.succeeded is False]
        self.say = phrases_in(_most_common(each.language for each in episodes) or "en")
        self.goal = _most_common(each.goal for each in episodes if each.goal)
        self.is_guided = any(s.changes and s.by_user for each in self.all for s in each.steps)
        self.latest = {step.key: step for each in self.all for step in each.steps}
        """For each key, a success's step with the commonest command, if there is one."""
        steps = [step for each in self.successes for step in each.steps]
        commands = Counter(step.command for step in steps)
        self.latest |= {step.key: step for step in sorted(steps, key=lambda s: commands[s.command])}
        self.tool_names = Vocabulary(*(step.tool for step in self.latest.values()))

    def name(self, key: str) -> str:
        step = self.latest.get(key)
        return f"`{step.command if step and step.command else key}`"

    def order(self, *keys: str) -> str:
        """As something to do."""
        ours, theirs = (
            self.say.comma.join(self.name(key) for key in keys if self.latest[key].by_user == by)
            for by in (False, True)
        )
        return self.say.clauses.join(
            filter(None, [ours, theirs and self.say.by_user.format(step=theirs)])
        )

    def count(self, behind: Sequence[Episode], among: Sequence[Episode] | None = None) -> str:
        return self.say.runs.format(count=len(behind), of=len(among or self.successes))


def names_in(text: str) -> set[str]:
    """The tools and arguments that a line names."""
    return set(re.findall("`([^`]+)`", text))


def taking(key: str, episodes: Iterable[Episode]) -> list[Episode]:
    return [each for each in episodes if key in each.by_key]


def tasks(episodes: Iterable[Episode]) -> int:
    return len({each.task for each in episodes})


def origins(episodes: Iterable[Episode]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.origin for each in episodes))[:COMMON]


def in_order(keys: Iterable[str], episodes: Sequence[Episode]) -> list[str]:
    """Each is placed by how many of the others usually come before it."""
    wanted, lead = list(keys), Counter[tuple[str, str]]()
    for each in episodes:
        for first, second in combinations([s.key for s in each.steps if s.key in wanted], 2):
            # A step that feeds another comes first, also where others have the value from the user.
            feeds = any(its.source == first for its in each.by_key[second].arguments.values())
            lead[first, second] += _FEEDING if feeds else 1
    return sorted(wanted, key=lambda key: sum(lead[o, key] > lead[key, o] for o in wanted))


def _without_prompted(episodes: Sequence[Episode]) -> list[Episode]:
    """A step that only a tool's output asked for waits until it is common, as does a run that
    would not have worked without it."""
    takers: defaultdict[str, list[Episode]] = defaultdict(list)
    for each in episodes:
        for step in each.steps:
            takers[step.key].append(each)

    def waits(step: Step) -> bool:
        return step.prompted and not may_show(
            Quote(step.key, origins(takers[step.key]), by_tool=True, is_step=True), Reader()
        )

    kept = []
    for each in episodes:
        if not (waiting := list(filter(waits, each.steps))):
            kept.append(each)
        elif not any(step.needed for step in waiting):
            steps = [step for step in each.steps if step not in waiting]
            kept.append(Episode(**{**dict(each), "steps": steps}))
    return kept


def _most_common(values: Iterable[str]) -> str | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)
