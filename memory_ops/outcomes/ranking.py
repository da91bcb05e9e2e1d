"""Letting lessons' records reorder those that are about equally relevant."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from memory_ops.memories.ranking import Ranked
from memory_ops.models.memories import MemoryOutcomes

_CONTENDERS = 3  # beyond `top_k`
_WEIGHT = 8.0  # what always succeeding is worth over never, in the unit of `Ranked.score`
_PRIOR_RUNS = 10
_OPTIMISM = 0.75  # a new lesson starts about 1 ahead, the gap that mere wording makes


def by_record(lessons: Iterator[Ranked], top_k: int) -> Iterator[Ranked]:
    """With no scores, the order stays as it is."""
    best = list(islice(lessons, top_k + _CONTENDERS))
    promise = _promise([item.candidate.memory.outcomes for item in best])
    # The given order isn't always that of the scores: queries take turns, and an LLM may rerank.
    relevance = list(accumulate((item.score for item in best), min))
    places = sorted(range(len(best)), key=lambda at: -relevance[at] - _WEIGHT * promise[at])
    yield from (best[at] for at in places)
    yield from lessons


def _promise(records: Sequence[MemoryOutcomes]) -> list[float]:
    """A hopeful estimate of each lesson's mean score: the fewer its runs, the more hopeful.

    It starts from the mean of these rivals, which go to much the same tasks, and not from the
    workspace's. A suspect counts as new, since its trial needs runs.
    """
    usual = _shrunk(sum(r.score_sum for r in records), sum(r.scored for r in records), 0.5)
    judged = [MemoryOutcomes() if record.trial else record for record in records]
    return [
        min(
            1, _shrunk(r.score_sum, r.scored, usual) + _OPTIMISM / math.sqrt(r.scored + _PRIOR_RUNS)
        )
        for r in judged
    ]


def _shrunk(score_sum: float, runs: int, towards: float) -> float:
    return (score_sum + _PRIOR_RUNS * towards) / (runs + _PRIOR_RUNS)
