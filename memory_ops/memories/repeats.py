"""Finding the stored memory that a draft repeats. Every write path uses this one rule.

It runs inside the commit and asks the ledger, so two workers that race find each other's work.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from memory_ops.ledger import contributions, memories
from memory_ops.ledger.memories import Embedded, Stored
from memory_ops.memories import wording
from memory_ops.models.checks import rule_for
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.models.memories import Memory

_MOST_CANDIDATES = 200
_SIMILAR_SITUATION_COSINE = 0.8
_SIMILAR_SITUATION_OVERLAP = 0.6
_PARAPHRASE_COSINE = 0.92


@dataclass(frozen=True)
class Prepared:
    """A draft with its vector, made beforehand because no model is called inside a commit."""

    draft: Draft
    embedded: Embedded


def repeat_key(draft: Draft) -> str:
    if draft.repeat_key is None:
        return wording.wording_key(draft.kind, draft.user, draft.content)
    return digest([draft.kind, draft.user, "key", draft.repeat_key])


def find_repeated(
    db: Connection, workspace: str, prepared: Prepared, unjudged: Collection[str]
) -> str | None:
    """`unjudged` are memories that came too late for the LLM to compare this draft with."""
    draft = prepared.draft
    if draft.observed:
        return contributions.latest_with_key(db, workspace, repeat_key(draft))

    def closest(ids: Sequence[str], repeats: Callable[[Stored], bool]) -> str | None:
        matches = [
            stored
            for stored in memories.load(db, workspace, ids)
            if (stored.memory.kind, stored.memory.user) == (draft.kind, draft.user)
            and stored.memory.status != "superseded"  # what is said again holds again
            and (draft.quotes is not None or stored.whole.content == stored.memory.content)
            and _rule(stored.memory) == _rule(draft)
            and repeats(stored)
        ]
        best = max(matches, key=lambda s: (cosine(prepared, s) or 0, s.memory.id), default=None)
        return best.memory.id if best else None

    same_words = wording.wording_key(draft.kind, draft.user, draft.content)
    same_key = contributions.memories_with_key(db, workspace, repeat_key(draft), _MOST_CANDIDATES)
    return (
        closest([draft.same_as] if draft.same_as else [], lambda stored: True)
        or closest(same_key, lambda stored: _in_scope(prepared, stored))
        or closest(
            memories.with_wording(db, workspace, same_words, _MOST_CANDIDATES),
            lambda stored: wording.same_situation(draft.when_to_use, _situation(draft, stored)),
        )
        or closest(list(unjudged), lambda stored: _is_paraphrase(prepared, stored))
    )


def _rule(memory: Memory | Draft) -> object:
    """Rules that read alike still differ by their tools and conditions."""
    tool = rule_for(memory.kind, memory.metadata)
    return tool and (tool, memory.metadata.get("when"))


def _situation(draft: Draft, stored: Stored) -> str:
    """What a person writes is served whole, so it only repeats words that are served too."""
    return (stored.memory if draft.quotes is None else stored.whole).when_to_use


def _in_scope(prepared: Prepared, stored: Stored) -> bool:
    draft, situation = prepared.draft, _situation(prepared.draft, stored)
    if draft.repeat_key is None:
        # Someone who rewrote the situation still has the lesson, and doesn't want the old one back.
        return "when_to_use" in stored.edits or wording.same_situation(draft.when_to_use, situation)
    return (
        draft.repeat_scope == "anywhere"
        or "when_to_use" in stored.edits
        or (cosine(prepared, stored) or 0) >= _SIMILAR_SITUATION_COSINE
        or wording.overlap(draft.when_to_use, situation) >= _SIMILAR_SITUATION_OVERLAP
    )


def _is_paraphrase(prepared: Prepared, stored: Stored) -> bool:
    return (cosine(prepared, stored) or 0) >= _PARAPHRASE_COSINE and wording.could_be_paraphrases(
        prepared.draft.content, stored.whole.content
    )


def cosine(prepared: Prepared, stored: Stored) -> float | None:
    ours, theirs = prepared.embedded.vector, stored.vector(prepared.embedded.model)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return None
    return float(ours @ theirs)
