"""Telling that a rule no longer holds, long before its old failures are outnumbered."""

import math
from collections.abc import Sequence

from memory_ops.kinds.tool.rules.matching import Observation
from memory_ops.models.conditions import Rule

_FEWEST = 3
_BY_CHANCE = 0.02
_RUNS_FOR_A_TASK = 3
_LEAST_SHARE = 0.6


def has_lapsed(rule: Rule, matched: Sequence[Observation]) -> bool:
    """Whether more calls worked in a row than chance explains, and failure hasn't set in again."""
    outcomes = [(its, wrong) for its in matched if (wrong := went_wrong(rule, its)) is not None]
    failures, streak_ended_at = 0, None
    tasks, runs, length = set[str](), set[str](), 0
    for at, (observation, wrong) in enumerate(outcomes):
        if wrong:
            failures, tasks, runs, length = failures + 1, set(), set(), 0
            continue
        tasks.add(observation.task)
        runs.add(observation.run)
        length += 1
        chance_to_work = 1 - (failures + 1) / (at + 1 - length + 2)
        needed = max(_FEWEST, math.log(_BY_CHANCE, chance_to_work))
        if max(len(tasks), len(runs) / _RUNS_FOR_A_TASK) >= needed:
            streak_ended_at = at
    if streak_ended_at is None:
        return False
    return not is_borne_out(rule, [its for its, _ in outcomes[streak_ended_at + 1 :]])


def is_borne_out(rule: Rule, matched: Sequence[Observation]) -> bool:
    outcomes = [wrong for its in matched if (wrong := went_wrong(rule, its)) is not None]
    return sum(outcomes) >= max(_FEWEST, _LEAST_SHARE * len(outcomes))


def went_wrong(rule: Rule, observation: Observation) -> bool | None:
    return observation.error is not None if rule.outcome == "error" else observation.run_failed
