"""Following a failed call to the next try at the same thing, and on to the one that worked."""

from collections.abc import Callable
from dataclasses import dataclass

from memory_ops.kinds.task.errors.classes import class_of
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.traces.harness import own_words

_LOOKAHEAD = 15


@dataclass(frozen=True)
class Retry:
    run: ParsedAttempt
    failed: Action
    between: list[Action]
    """The calls that worked before the next try."""
    next_try: Action
    worked: Action | None
    """The try that worked. None if the error came back at the next one."""

    @property
    def error(self) -> str:
        return self.failed.step.error or ""

    @property
    def last(self) -> Action:
        return self.worked or self.next_try

    @property
    def told(self) -> str:
        """What the user said before the next try."""
        messages = self.run.messages[self.failed.step.called_at : self.next_try.step.called_at]
        return "\n".join(own_words(m.content) for m in messages if m.role == "user").strip()


def following(run: ParsedAttempt, index: int) -> list[Action]:
    """A call that was sent before the error came back is no answer to it."""
    answered_at = run.actions[index].step.answered_at or 0
    return [
        action
        for action in run.actions[index + 1 : index + 1 + _LOOKAHEAD]
        if action.step.called_at > answered_at and action.step.answered_at is not None
    ]


def retry_of(run: ParsedAttempt, index: int, is_retry: Callable[[Action], bool]) -> Retry | None:
    """Another error shows only that this one is past if some later try then works."""
    failed, later = run.actions[index], following(run, index)
    tries = [action for action in later if is_retry(action)]
    if not tries:
        return None
    sent_at = tries[0].step.called_at
    before = later[: later.index(tries[0])]
    between = [a for a in before if a.step.worked and a.step.called_at <= sent_at]
    error = class_of(failed.step, run.known)
    for action in tries:
        if action.step.worked:
            return Retry(run, failed, between, tries[0], action)
        if class_of(action.step, run.known) == error:
            return Retry(run, failed, between, action, None) if action is tries[0] else None
    return None
