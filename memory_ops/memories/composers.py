"""Memories that are composed from many contributions, as a playbook is from its runs.

Any other memory takes its words from its earliest contribution.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from memory_ops.models.drafts import Draft
from memory_ops.models.memories import Memory

WINDOW = 100
"""Only the latest so many of each repeat key count: habits fade, and a run's cost has a limit."""


class Composed(NamedTuple):
    draft: Draft
    """The memory's words, metadata and confidence. Each of its quotes has all its origins."""
    cues: Sequence[str] = ()
    holds: bool = True
    """If not, the memory is retired until other contributions say otherwise."""
    keys: Sequence[str] = ()
    """What each item of the content is about. Review tells new wording from new advice by it."""


Composer = Callable[[Sequence[Draft]], Composed]
"""A pure function of live drafts that have `observed`, oldest first. There is at least one."""

_composers: dict[str, Composer] = {}


def composes(type_: str) -> Callable[[Composer], Composer]:
    """Register the composer of the memories with this `metadata.type`."""

    def register(composer: Composer) -> Composer:
        _composers[type_] = composer
        return composer

    return register


def composed(drafts: Sequence[Draft]) -> Composed | None:
    observations = [draft for draft in drafts if draft.observed]
    composer = observations and _composers.get(str(observations[0].metadata.get("type")))
    return composer(observations) if composer else None


def is_composed(metadata: Mapping[str, object]) -> bool:
    return str(metadata.get("type")) in _composers


def wording_on_trial(memory: Memory, edited: Collection[str] = ()) -> list[str]:
    """What a trial tests. A composed memory's words change with each run, and its trial goes on."""
    if is_composed(memory.metadata) and "content" not in edited:
        return [memory.id]
    return [memory.when_to_use, memory.content]
