"""Favouring what was said around the best hits: an answer is often a turn away from its words."""

from collections.abc import Sequence
from dataclasses import replace

from memory_ops.kinds.personal.dates import own_text, said_order
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.search_text import context_cue

# Shares of a hit's lead over the ordinary candidate.
_SAME_OCCASION = 0.4
_A_REPLY = 0.4

_HITS = 10
_ORDINARY = 20
_OPENING_CHARS = 30


def with_surroundings(items: Sequence[Ranked]) -> Sequence[Ranked]:
    order = sorted(items, key=lambda item: item.score, reverse=True)
    if len(order) <= _ORDINARY:
        return items
    occasions: dict[object, float] = {}
    replies: dict[str, float] = {}
    for hit in reversed(order[:_HITS]):
        lead = hit.score - order[_ORDINARY].score
        occasions[_occasion(hit)] = lead
        replies[context_cue([own_text(hit.candidate.memory)])[:_OPENING_CHARS]] = lead

    def gain(item: Ranked) -> float:
        # A statement's cue opens with the message before it.
        follows = "".join(item.candidate.cues[:1])[:_OPENING_CHARS]
        same_occasion = occasions.get(_occasion(item), 0)
        return _SAME_OCCASION * same_occasion + _A_REPLY * replies.get(follows, 0)

    return [
        replace(item, score=item.score + more) if (more := gain(item)) else item for item in items
    ]


def _occasion(item: Ranked) -> object:
    return said_order(item.candidate.memory)[0].date()
