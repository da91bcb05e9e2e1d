"""Telling that a rule no longer holds, long before its old failures are outnumbered."""

import math
from collections import Counter
from collections.abc import Sequence

from memory_ops.kinds.tool.rules.matching import Observation, matches
from memory_ops.models.conditions import Rule
from memory_ops.text.error_outline import is_passing

_FEWEST = 3
_BY_CHANCE = 0.02
_RUNS_FOR_A_TASK = 3
_LEAST_SHARE = 0.6


def has_lapsed(rule: Rule, matched: Sequence[Observation]) -> bool:
    """Whether more calls worked in a row than chance explains, and failure hasn't set in again."""
    outcomes = [(its, wrong) for its in matched if (wrong := went_wrong(rule, its)) is not None]
    failures, streak_ended_at = 0, None
    tasks, runs, origins, length = set[str](), set[str](), set[str](), 0
    # One user may be allowed what the others are not.
    fewest_origins = min(2, len({its.origin for its, wrong in outcomes if wrong}))
    for at, (observation, wrong) in enumerate(outcomes):
        if wrong:
            failures, tasks, runs, origins, length = failures + 1, set(), set(), set(), 0
            continue
        tasks.add(observation.task)
        runs.add(observation.run)
        origins.add(observation.origin)
        length += 1
        chance_to_work = 1 - (failures + 1) / (at + 1 - length + 2)
        needed = max(_FEWEST, math.log(_BY_CHANCE, chance_to_work) if fewest_origins else 0)
        if (
            max(len(tasks), len(runs) / _RUNS_FOR_A_TASK) >= needed
            and len(origins) >= fewest_origins
        ):
            streak_ended_at = at
    if streak_ended_at is None:
        return False
    return not is_borne_out(rule, [its for its, _ in outcomes[streak_ended_at + 1 :]])


def of_an_exempt_user(rule: Rule, observed: Sequence[Observation]) -> set[str]:
    """The calls of one user, such as an administrator, who alone does what fails for others."""
    matched = [its for its in observed if matches(rule, its.facts)]
    failing = {its.origin for its in matched if went_wrong(rule, its)}
    worked = [its for its in matched if went_wrong(rule, its) is False]
    for origin, calls in Counter(its.origin for its in worked).most_common(1):
        if len(failing - {origin}) > 1 and calls >= max(_FEWEST, _LEAST_SHARE * len(worked)):
            return {its.id for its in worked if its.origin == origin}
    return set()


def is_borne_out(rule: Rule, matched: Sequence[Observation]) -> bool:
    outcomes = [wrong for its in matched if (wrong := went_wrong(rule, its)) is not None]
    return sum(outcomes) >= max(_FEWEST, _LEAST_SHARE * len(outcomes))


def went_wrong(rule: Rule, observation: Observation) -> bool | None:
    """None if the call says nothing either way, as in an outage."""
    if rule.outcome != "error":
        return observation.run_failed
    if observation.error is None:
        return False
    return None if is_passing(observation.error) else True
