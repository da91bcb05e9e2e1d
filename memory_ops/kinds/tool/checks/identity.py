"""Which stored rule a newly learned one revises, so that its id and its edits carry over."""

from collections.abc import Mapping, Sequence
from itertools import count

from memory_ops.kinds.tool.checks.lapsing import went_wrong
from memory_ops.kinds.tool.rules.matching import Observation, matches
from memory_ops.models.conditions import Rule
from memory_ops.models.ids import digest


def with_ids(
    learned: Sequence[Rule], before: Mapping[str, Rule], observed: Sequence[Observation]
) -> dict[str, Rule]:
    """As calls gather, "is delivered" may become "is not pending": its failures tell."""
    ids = {rule.key: id_ for id_, rule in before.items()}
    found = {ids[rule.key]: rule for rule in learned if rule.key in ids}
    for rule in (rule for rule in learned if rule.key not in ids):
        own = _failures(rule, observed)
        shares = {
            id_: _overlap(own, _failures(old, observed))
            for id_, old in before.items()
            if id_ not in found and old.outcome == rule.outcome
        }
        same = [id_ for id_ in sorted(shares, key=lambda id_: -shares[id_]) if shares[id_] > 0.5]
        fresh = (digest(["rule", rule.key, number]) for number in count())
        found[same[0] if same else next(id_ for id_ in fresh if id_ not in before)] = rule
    return found


def _failures(rule: Rule, observed: Sequence[Observation]) -> set[str]:
    return {its.id for its in observed if went_wrong(rule, its) and matches(rule, its.facts)}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))
