"""Finding the rules of one tool."""

from collections.abc import Sequence

from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.kinds.tool.rules.candidates import columns_of
from memory_ops.kinds.tool.rules.matching import Observation
from memory_ops.models.conditions import Rule


def learn(tool: str, observations: Sequence[Observation]) -> list[Rule]:
    """The conditions under which its calls fail more often than chance explains."""
    bad = sum(1 << at for at, each in enumerate(observations) if each.error is not None)
    left = (1 << len(observations)) - 1
    found = [each for column in columns_of(observations) for each in column.candidates(left & ~bad)]
    rules = []
    while left & bad and found:
        tested = []
        for each in found:
            hits, size = (each.calls & left & bad).bit_count(), (each.calls & left).bit_count()
            if hits > 2 and hits >= 0.7 * size:
                p = excess_p(hits, size, (left & bad).bit_count(), left.bit_count())
                tested.append((p * each.ways * len(found), each))
        p, best = min(tested, key=lambda pair: pair[0], default=(1, found[0]))
        if p > 0.05:
            break
        rules.append(Rule(tool=tool, conditions=[best.condition()]))
        left &= ~best.calls
    return rules
