"""A run's requests, one by one. A user who says "and also…" starts a task with its own lesson."""

from dataclasses import dataclass

from memory_ops.kinds.task.goal import Goal, asks_for_more
from memory_ops.kinds.task.run import Action, ParsedAttempt

_MAX_EPISODES = 4


@dataclass(frozen=True)
class Episode:
    span: range
    """Positions in the run's messages."""

    actions: list[Action]
    goal: Goal


def whole(run: ParsedAttempt) -> Episode:
    return Episode(range(len(run.messages)), run.actions, run.goal)


def goal_behind(run: ParsedAttempt, action: Action | None) -> Goal:
    """The request that `action` served, or else the whole run's."""
    served = (e.goal for e in episodes_of(run) if action and action.step.called_at in e.span)
    return next((goal for goal in served if goal.text), run.goal)


def episodes_of(run: ParsedAttempt) -> list[Episode]:
    """A further request starts an episode only once the agent has acted on the one before."""
    acted_at = {
        action.step.called_at
        for action in run.actions
        if action.step.worked and not (action.only_looks or action.step.by_user)
    }
    starts, has_acted = [0], False
    for at, message in enumerate(run.messages):
        if has_acted and message.role == "user" and asks_for_more(message.content):
            starts.append(at)
            has_acted = False
        has_acted |= at in acted_at
    if len(starts) == 1:
        return [whole(run)]
    starts = starts[:_MAX_EPISODES]
    episodes = []
    for span in map(range, starts, [*starts[1:], len(run.messages)]):
        actions = [action for action in run.actions if action.step.called_at in span]
        episodes.append(Episode(span, actions, run.goal_in(span, actions)))
    return episodes
