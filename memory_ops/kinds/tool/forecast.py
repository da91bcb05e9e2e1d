"""The chance that a tool will serve a task: that it is for such tasks, and that it then works.

A tool's success rate was earned on the tasks it was called for, and carries over to a new task
only as far as that is one of their kind. Among tools that are tried on everything, the fits are
alike and the rates decide. Among tools that each keep to their own tasks, the fits decide.
"""

import random
from dataclasses import dataclass

import numpy as np

from memory_ops.kinds.tool.likeness import Likeness, Numbers, Positions, ratios

NO_TASK = -1

_NEAREST_TASKS = 10
_FIT_WIDTH = 0.3
_FIT_POWER = 2
_FULLY_SIMILAR_RANK = 5
_LEAST_FULL_SIMILARITY = 0.1
_SHARPNESS = 2
_RECENT_CALLS = 10
_OVERALL_RATE_WORTH = 3


@dataclass(frozen=True)
class History:
    """Every tool's latest calls in flat arrays: tool after tool, and the latest first."""

    tool_count: int
    tools: Positions
    """Each call's tool, by number."""
    successes: Numbers
    tasks: Positions
    """Each call's task, as a position in the `Likeness`, or NO_TASK."""

    def by_tool(self, values: Numbers) -> Numbers:
        return np.bincount(self.tools, values, self.tool_count).astype(np.float64)


@dataclass(frozen=True)
class Forecast:
    expected: float
    certainty: float
    """How many calls on this very task would be as telling."""
    fit: float
    similar_calls: float
    similar_successes: float

    def draw(self, chance: random.Random) -> float:
        """A rate that the evidence leaves possible, for Thompson sampling."""
        worth = self.certainty + 2
        return chance.betavariate(self.expected * worth, (1 - self.expected) * worth)


def forecasts(history: History, likeness: Likeness) -> list[Forecast]:
    """One for each tool."""
    # NO_TASK picks the last weight, the appended 0.
    weights = np.append(_weights(likeness.similarity), 0)[history.tasks]
    overall, overall_worth = _recent_rates(history, np.ones(len(weights)))
    similar, worth = _recent_rates(history, weights)
    # Laplace's rule: a few lucky calls promise little, and none promise a half.
    usual = (overall * overall_worth + 1) / (overall_worth + 2)
    rates = (similar * worth + usual * _OVERALL_RATE_WORTH) / (worth + _OVERALL_RATE_WORTH)
    has_tasks = history.by_tool((history.tasks != NO_TASK).astype(np.float64)) > 0
    certainty = np.minimum(overall_worth, np.where(has_tasks, worth + _OVERALL_RATE_WORTH, np.inf))
    fits = _fits(history, likeness)
    evidence = history.by_tool(weights), history.by_tool(weights * history.successes)
    rows = np.column_stack([fits * rates, certainty, fits, *evidence])
    return [Forecast(*row) for row in rows.tolist()]


def _weights(similarity: Numbers) -> Numbers:
    """How far a call on each past task counts as one on the new task.

    The scale is set by the nearest few, since cosines by words run far below those by meaning.
    """
    nearest = np.sort(similarity)[::-1][:_FULLY_SIMILAR_RANK]
    full = max(nearest.mean() if len(nearest) else 0, _LEAST_FULL_SIMILARITY)
    weights: Numbers = np.clip(similarity / full, 0, 1) ** _SHARPNESS
    return weights


def _fits(history: History, likeness: Likeness) -> Numbers:
    """Near 1 for the tools whose own tasks are as close to the new one as any tool's are."""
    has_task, task_count = history.tasks != NO_TASK, len(likeness.similarity)
    if not has_task.any():
        return np.ones(history.tool_count)
    pairs = np.unique((history.tools * task_count + history.tasks)[has_task])
    tools, tasks = np.divmod(pairs, task_count)
    counts = np.bincount(tools, minlength=history.tool_count)
    # By its nearest tasks alone, so that a tool isn't marked down for having other uses too.
    tasks = tasks[np.lexsort((-likeness.similarity[tasks], tools))]
    nearest = np.arange(len(tools)) - tools.searchsorted(tools) < _NEAREST_TASKS
    closeness = np.full(history.tool_count, -np.inf)
    sizes = np.minimum(counts[counts > 0], _NEAREST_TASKS)
    closeness[counts > 0] = likeness.to_centres(tasks[nearest], sizes)
    shown = np.exp(-(((closeness.max() - closeness) / _FIT_WIDTH) ** _FIT_POWER))
    # The fewer tasks a tool has had, the likelier it is to suit one that it has not been seen on.
    unseen = shown[counts > 0].mean() / (counts + 1)
    fits: Numbers = shown + (1 - shown) * unseen
    return fits


def _recent_rates(history: History, weights: Numbers) -> tuple[Numbers, Numbers]:
    """Each tool's weighted rate, and the number of calls that it is as sure as (Kish's).

    A call fades with the like calls that came after it, and not with the clock: those are what
    could show that the tool has changed. Each doubling of age counts about the same, so the
    rate turns quickly, yet a long record still narrows it.
    """
    ahead = np.cumsum(weights) - weights
    fading = 1 / (1 + (ahead - ahead[history.tools.searchsorted(history.tools)]) / _RECENT_CALLS)
    total = history.by_tool(weights * fading)
    rates = ratios(history.by_tool(weights * fading * history.successes), total)
    return rates, ratios(total**2, history.by_tool(weights * fading**2))
