"""Whether a memory adds nothing to one that is already being returned.

Two texts that differ in one word are alike by every measure, and that word is often the point.
So a repeat is a text that brings no new word, or a thorough rewording with the same details.
"""

from memory_ops.ledger.search_rows import RankingFields
from memory_ops.memories import wording
from memory_ops.memories.overlap import term_indices
from memory_ops.memories.search import Candidate
from memory_ops.models.memories import Memory

_ALIKE_COSINE = 0.85
# Some embedders give 0.85 to any two texts on one subject, so the words must agree too.
_REWORDING_SHARED = 0.5


def is_repeat(candidate: Candidate, kept: Candidate) -> bool:
    new, old = candidate.fields, kept.fields
    if (new.kind, new.user) != (old.kind, old.user):
        return False
    if (new.when_to_use, new.content) == (old.when_to_use, old.content):
        return True
    cosine = _cosine(candidate, kept)
    if cosine is not None and cosine < _ALIKE_COSINE:
        return False
    ours, theirs = term_indices(new.content), term_indices(old.content)
    shared = len(ours & theirs)
    # The cached terms spare most pairs the slower reading. One new term may be mere filler.
    if len(ours) - shared <= 1 and _is_contained(new.content, old.content):
        return _same_occasion(new, old)
    # Facts about a person differ in details that no rule can tell from wording.
    return (
        new.kind == "task"
        and cosine is not None
        and shared >= _REWORDING_SHARED * len(ours)
        and wording.could_be_paraphrases(new.content, old.content)
        and _same_occasion(new, old)
    )


def _is_contained(new: str, old: str) -> bool:
    return len(wording.words(new)) <= len(wording.words(old)) and wording.same_situation(new, old)


def _same_occasion(new: RankingFields | Memory, old: RankingFields | Memory) -> bool:
    return wording.same_situation(new.when_to_use, old.when_to_use) or (
        new.kind == "task" and wording.could_be_paraphrases(new.when_to_use, old.when_to_use)
    )


def _cosine(one: Candidate, other: Candidate) -> float | None:
    if one.vector is None or other.vector is None or one.vector.shape != other.vector.shape:
        return None
    return float(one.vector.dot(other.vector))
