"""What extraction found, with the messages that show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memory_ops.kinds.task.goal import Goal
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.run import Action, ParsedAttempt

LessonType = Literal["success", "failure", "recovery", "comparison"]


@dataclass(frozen=True)
class Finding:
    type: LessonType
    when_to_use: str
    content: str
    cue: str
    confidence: float

    repeat_key: str
    holds_anywhere: bool

    actions: tuple[tuple[ParsedAttempt, Action], ...]
    """The steps that it rests on."""

    error: tuple[str, str] | None = None
    """The action's key and the error's class, for a lesson about an error."""

    said: tuple[tuple[ParsedAttempt, int], ...] = ()
    """Other messages that it rests on, by position."""

    @property
    def runs(self) -> set[ParsedAttempt]:
        return {run for run, _ in (*self.actions, *self.said)}


def situation(run: ParsedAttempt, goal: Goal, actions: Iterable[Action]) -> str:
    """When a lesson about the run's task applies."""
    say = phrases_in(run.language)
    if goal.text:
        return say.request.format(goal=goal.text)
    names = list(dict.fromkeys(run.name(action) for action in actions))
    return say.no_request.format(actions=say.comma.join(names[-3:]))
