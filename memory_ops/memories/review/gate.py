"""From what a memory's contributions teach to what is served, and what waits for a reviewer.

A memory's own columns always hold what may be served, so no reader needs to know of review.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from memory_ops.ledger.memories import Stored
from memory_ops.memories.composers import is_composed
from memory_ops.memories.review.counts import without_counts
from memory_ops.memories.review.lines import Line, lines_of, mark_of, worded
from memory_ops.models.ids import now
from memory_ops.models.review import Proposed, ReviewState
from memory_ops.text.vocabulary import FUNCTION, Vocabulary, among, words_in

_MOST_MARKS = 500

Withdrawal = Literal["erasure", "undo"]
_withdrawal: ContextVar[Withdrawal | None] = ContextVar("withdrawal", default=None)


@contextmanager
def withdrawing(why: Withdrawal) -> Iterator[None]:
    """Memories that are derived in here can't keep an approved line whose words may have to go."""
    token = _withdrawal.set(why)
    try:
        yield
    finally:
        _withdrawal.reset(token)


@dataclass(frozen=True)
class Terms:
    """What one derivation is gated by."""

    is_on: bool
    single_user: bool
    keys: tuple[str, ...]
    """Of the taught content's items."""
    vouched: Collection[str] = ()
    """The fields that a reviewer has just written."""
    is_rewritten: bool = False
    """Its last wording may hold words that can no longer be shown."""
    is_set_aside: bool = False
    """It would be active, but for an edit or its expiry."""
    live: Callable[[Collection[str]], Collection[str]] = lambda ids: ids
    """Which of these sources still stand behind it."""


def gated(taught: Stored, old: Stored | None, terms: Terms) -> Stored:
    """`taught` as it may be served, with its state of review. `old` is as it was stored."""
    state = (old and old.review) or ReviewState()
    # With review off, only a decision still ends the wait of what an import brought.
    is_strict = terms.is_on or state.proposed is not None
    if not (is_strict or state.rejected):
        return replace(taught, review=None)

    status, taught = taught.memory.status, _as(taught, "active")
    lines = lines_of(taught, terms.keys)
    served = _served(old, lines)
    approved = [*state.approved, *(line.mark for line in served)]
    vouched = [line.mark for line in lines if line.field in terms.vouched]
    rejected = [mark for mark in state.rejected if mark not in vouched]
    if _withdrawal.get() == "erasure":  # a digest would confirm a guess
        left = {its for line in lines for its in (line.key, line.mark)}
        approved, rejected = ([m for m in marks if m in left] for marks in (approved, rejected))
    state = replace(state, approved=_latest([*approved, *vouched]), rejected=_latest(rejected))
    if old and served:
        state = _with_basis(state, old, served, lines)
    if status == "active":
        return _Gate(taught, lines, served, state, terms).settle(is_strict)
    if served and terms.is_set_aside:
        kept = _Gate(taught, lines, served, state, terms).settle(is_strict)
        if kept.memory.status == "active" and kept.review:
            resting = replace(kept.review, proposed=None, is_set_aside=True)
            return _as(replace(kept, review=resting), status)
    return _as(replace(taught, review=ReviewState(state.approved, state.rejected)), status)


def _served(old: Stored | None, taught: Sequence[Line]) -> list[Line]:
    """They count as approved: what was live when review was turned on stays live."""
    if old is None or not (
        old.memory.status == "active" or (old.review and old.review.is_set_aside)
    ):
        return []
    is_list = any(line.sort == "heading" for line in taught)
    return lines_of(old, old.review.keys if old.review and is_list else ())


def _with_basis(
    state: ReviewState, old: Stored, served: Sequence[Line], taught: Sequence[Line]
) -> ReviewState:
    marks = {line.key: line.mark for line in taught}
    held = tuple(line.mark for line in served if marks.get(line.key, line.mark) != line.mark)
    cited = [] if {*held} <= {*state.held} else [source.id for source in old.memory.sources]
    basis = tuple(dict.fromkeys([*state.basis, *cited])) if held else ()
    return replace(state, held=held, basis=basis)


def _latest(marks: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(marks))[-_MOST_MARKS:]


class _Gate:
    def __init__(
        self,
        taught: Stored,
        lines: list[Line],
        served: list[Line],
        state: ReviewState,
        terms: Terms,
    ) -> None:
        self._taught, self._lines, self._state, self._terms = taught, lines, state, terms
        self._served = {line.key: line for line in served}
        self._order = _new_order(lines, served)

    def settle(self, is_strict: bool) -> Stored:
        # A rejected line whose approved wording has had to go leaves a gap, and so waits again.
        lost = {x.mark for x in self._lines if not self._can_do_without(x)}
        rejected = tuple(mark for mark in self._state.rejected if mark not in lost)
        state = replace(self._state, rejected=rejected, is_set_aside=False)
        is_strict |= rejected != self._state.rejected
        wanted = self._merged(lambda *marks: not any(mark in rejected for mark in marks))
        wanted = wanted or self._lines
        waiting = [x for x in wanted if x.of is self._taught and x.mark not in state.approved]
        is_reordered = self._order not in (None, *state.approved, *rejected)
        if not (is_strict and (waiting or is_reordered)):
            result = self._with(wanted, replace(state, proposed=None))
            return _as(result, "retired") if self._is_empty(wanted) else result

        served = self._merged(lambda mark, *_: mark in state.approved and mark not in rejected)
        if not self._served or (served and (self._is_empty(served) or self._stops_short(served))):
            served = None
        proposed = self._proposed(wanted, waiting, is_new=served is None)
        result = self._with(served or wanted, replace(state, proposed=proposed))
        return result if served else _as(result, "pending")

    def _merged(self, accepts: Callable[..., bool]) -> list[Line] | None:
        """Each taught line or, in place of one that isn't accepted, its served wording.

        A served line that is no longer taught is left out: that advice is withdrawn.
        """
        refused = {line.key for line in self._lines if not accepts(line.mark, line.key)}
        if refused and not self._is_list:
            # A lesson's words, or a rule's words and conditions, only make sense together.
            refused |= {x.key for x in self._lines if x.field not in self._taught.edits}
        merged: list[Line] = []
        for line in self._lines:
            held = self._served.get(line.key)
            if line.key not in refused or (held and held.mark == line.mark):
                merged.append(line)
            elif not self._can_do_without(line):
                return None
            elif held and not any(held is x for x in merged):
                merged.append(held)
        if self._order and not accepts(self._order):
            places = list(self._served)
            moved = [x for x in merged if x.sort == "step" and x.key in places]
            in_order = iter(sorted(moved, key=lambda line: places.index(line.key)))
            merged = [next(in_order) if any(x is its for its in moved) else x for x in merged]
        return merged

    @property
    def _is_list(self) -> bool:
        return bool(self._terms.keys) or is_composed(self._taught.memory.metadata)

    def _can_do_without(self, line: Line) -> bool:
        held = self._served.get(line.key)
        if held is None:
            return line.is_item
        why, basis = _withdrawal.get(), self._state.basis
        if not self._terms.is_rewritten:
            standing = self._standing if why else basis
            if not why or (basis and len(standing) == len(basis)):
                return True
            if why == "undo" and standing and line.sort == "when_to_use":
                return True
        # It stays if it says nothing that the memory can't still say to anyone.
        memory = self._taught.memory
        left = Vocabulary(memory.when_to_use, memory.content)
        lost = words_in(without_counts(held.text), among(FUNCTION, left))
        return not (lost or (why != "undo" and _is_quoted(held)))

    @cached_property
    def _standing(self) -> Collection[str]:
        return self._terms.live(self._state.basis)

    def _stops_short(self, lines: Sequence[Line]) -> bool:
        """Its last step is withdrawn and what replaces that waits. Look-ups alone would mislead."""
        kept = {line.key for line in lines}
        last = [key for key, line in self._served.items() if line.sort == "step"][-1:]
        withheld = any(line.sort == "step" and line.key not in kept for line in self._lines)
        return withheld and not kept.issuperset(last)

    def _is_empty(self, lines: Sequence[Line]) -> bool:
        """A heading alone is no advice, unless it is a guide's."""
        has_heading = any(line.sort == "heading" for line in lines)
        is_alone = has_heading and not any(line.is_item for line in lines)
        return is_alone and is_composed(self._taught.memory.metadata)

    def _with(self, lines: Sequence[Line], state: ReviewState) -> Stored:
        is_behind = len(lines) != len(self._lines) or any(
            ours is not theirs for ours, theirs in zip(lines, self._lines, strict=True)
        )
        stored = worded(self._taught, lines, self._terms.single_user) if is_behind else self._taught
        keys = tuple(line.key for line in lines if line.is_item)
        return replace(stored, review=replace(state, keys=keys, is_behind=is_behind))

    def _proposed(self, lines: Sequence[Line], waiting: Sequence[Line], is_new: bool) -> Proposed:
        stored = self._with(lines, self._state)
        order = [self._order] if self._order and self._order not in self._state.rejected else []
        marks = [m for m in (*(x.mark for x in waiting), *order) if m not in self._state.approved]
        added = [x.key for x in waiting if x.is_item and x.key not in self._served]
        before = self._state.proposed
        is_as_read = before and before.is_new == is_new and set(marks) <= set(before.marks)
        return Proposed(
            when_to_use=stored.whole.when_to_use,
            content=stored.whole.content,
            shared_when_to_use=stored.memory.when_to_use,
            shared_content=stored.memory.content,
            metadata=stored.memory.metadata,
            marks=tuple(marks),
            added=tuple(added),
            is_new=is_new,
            version=before.version if before and is_as_read else 0,
            since=before.since if before else now(),
        )


def _is_quoted(line: Line) -> bool:
    """Whether some readers get less of it."""
    return line.sort != "metadata" and line.text not in getattr(line.of.memory, line.field)


def _new_order(taught: Sequence[Line], served: Sequence[Line]) -> str | None:
    """A mark for the order of the steps, if that is not the served one."""
    new, old = ([line.key for line in its if line.sort == "step"] for its in (taught, served))
    common = [key for key in new if key in old]
    return mark_of("order", common) if common != [key for key in old if key in new] else None


def _as(stored: Stored, status: str) -> Stored:
    return replace(stored, memory=stored.memory.model_copy(update={"status": status}))
