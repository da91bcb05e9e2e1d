"""When each value of a slot held. It follows from the claims alone, whatever order they came in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from memory_ops.kinds.personal.ledger.personal_claims import StoredClaim


@dataclass
class Period:
    """One value's unbroken spell, and so one memory. A, then B, then A again are three."""

    claims: list[StoredClaim]
    end: datetime | None = None

    @property
    def start(self) -> datetime:
        return self.claims[0].claim.time


class _Value(NamedTuple):
    slot: str
    value: str


def periods(claims: Sequence[StoredClaim]) -> list[Period]:
    """Earliest first. A claim ends the periods of the values that it excludes."""
    rivalry = _Rivalry(claims)
    found: list[Period] = []
    open_: dict[_Value, Period] = {}
    for (time, _), group in groupby(sorted(claims, key=_moment), _moment):
        together = list(group)  # what one message asserts holds together
        values = set(map(_value, together))
        for held in open_.keys() - values:
            if any(rivalry.between(held, value) for value in values):
                open_.pop(held).end = time
        for stored in together:
            if (value := _value(stored)) not in open_:
                open_[value] = Period([])
                found.append(open_[value])
            open_[value].claims.append(stored)
    return found


class _Rivalry:
    """What the LLM said of a pair counts first; else two `single` values of a slot are rivals."""

    def __init__(self, stored: Sequence[StoredClaim]) -> None:
        claims = [each.claim for each in stored]
        self._single = {claim.value for claim in claims if claim.single}
        self._rivals = {frozenset((c.value, other)) for c in claims for other in c.rivals}
        self._compatible = {frozenset((c.value, other)) for c in claims for other in c.compatible}

    def between(self, one: _Value, other: _Value) -> bool:
        pair = frozenset((one.value, other.value))
        is_either_or = one.slot == other.slot and pair <= self._single
        return pair in self._rivals or (is_either_or and pair not in self._compatible)


def _value(stored: StoredClaim) -> _Value:
    return _Value(stored.claim.slot, stored.claim.value)


def _moment(stored: StoredClaim) -> tuple[datetime, int]:
    return stored.claim.time, stored.message
