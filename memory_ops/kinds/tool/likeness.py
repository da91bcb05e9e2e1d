"""How alike tasks are, by their meaning and by their words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory_ops.models.vectors import Vector
from memory_ops.text.terms import term_index, terms

Numbers = NDArray[np.float64]
Positions = NDArray[np.intp]

_MEANING_SHARE = 0.7
# The mean of a few tasks is mostly those tasks, and says little about what all have in common.
_TASKS_TO_TRUST_THE_MEAN = 20


@dataclass(frozen=True)
class Features:
    terms: bytes
    vector: Vector | None
    """None if the embedder can't read the task, or has not yet. Then words alone count."""


def packed_terms(task: str) -> bytes:
    return np.array(sorted({term_index(term) for term in terms(task)}), "<u4").tobytes()


class Likeness:
    """Past tasks as unit vectors, part embedding and part TF-IDF, seen from a new task."""

    def __init__(self, new: Features, past: Sequence[Features]) -> None:
        embedded = np.array([new.vector is not None and task.vector is not None for task in past])
        meaning_share = np.where(embedded, _MEANING_SHARE, 0.0)
        self._meanings, by_meaning = _meanings(new, past, embedded)
        self._meanings *= np.sqrt(meaning_share)[:, None]

        sizes = [len(task.terms) // 4 for task in past]
        self._starts = np.cumsum([0, *sizes])
        owners = np.repeat(np.arange(len(past)), sizes)
        self._terms, self._weights, by_words = _words(new, past, owners)
        self._weights *= np.sqrt(1 - meaning_share)[owners]

        self.similarity: Numbers = meaning_share * by_meaning + (1 - meaning_share) * by_words
        """The cosine of the new task with each past one."""

    def to_centres(self, tasks: Positions, sizes: Positions) -> Numbers:
        """The cosine with the mean of each group of tasks, in which their accidents cancel out.

        `tasks` holds the groups end to end. None of them is empty.
        """
        firsts, groups = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        meanings = np.array([its.sum(0) for its in np.split(self._meanings[tasks], firsts[1:])])

        counts = np.diff(self._starts)[tasks]
        entries = np.repeat(self._starts[tasks] - (np.cumsum(counts) - counts), counts)
        entries += np.arange(len(entries))
        term_count = self._terms.max(initial=0) + 1
        pairs = np.repeat(groups, counts) * term_count + self._terms[entries]
        distinct, pair = np.unique(pairs, return_inverse=True)
        words = np.bincount(pair, self._weights[entries])

        squares = np.bincount(distinct // term_count, words**2, len(sizes)) + (meanings**2).sum(1)
        return ratios(np.add.reduceat(self.similarity[tasks], firsts), np.sqrt(squares))


def ratios(parts: Numbers, wholes: Numbers) -> Numbers:
    """0 where the whole is."""
    found: Numbers = np.divide(parts, wholes, out=np.zeros(len(parts)), where=wholes > 0)
    return found


def _meanings(
    new: Features, past: Sequence[Features], embedded: NDArray[np.bool_]
) -> tuple[Vector, Numbers]:
    """Measured from the mean, as models differ widely in how alike they find unrelated texts."""
    if new.vector is None or not embedded.any():
        return np.zeros((len(past), 1), np.float32), np.zeros(len(past))
    known = np.array([task.vector for task in past if task.vector is not None], np.float32)
    common = known.sum(0) / (len(known) + _TASKS_TO_TRUST_THE_MEAN)
    meanings = np.zeros((len(past), known.shape[1]), np.float32)
    meanings[embedded] = _unit(known - common)
    # Not `@`: BLAS would wake its threads for a product that takes microseconds.
    return meanings, np.einsum("ij,j->i", meanings, _unit(new.vector - common)).astype(np.float64)


def _words(
    new: Features, past: Sequence[Features], owners: Positions
) -> tuple[Positions, Numbers, Numbers]:
    """The past tasks' terms end to end, their weights, and each task's cosine with the new one."""
    every = np.frombuffer(b"".join([*(task.terms for task in past), new.terms]), "<u4")
    _, term, tasks_with = np.unique(every, return_inverse=True, return_counts=True)
    rarity = np.log((len(past) + 2) / tasks_with)
    past_terms, new_terms = term[: len(owners)], term[len(owners) :]
    weights = rarity[past_terms]
    weights /= np.sqrt(np.bincount(owners, weights**2, len(past)))[owners]
    wanted = np.zeros(len(rarity))
    wanted[new_terms] = rarity[new_terms] / np.linalg.norm(rarity[new_terms])
    cosines = np.bincount(owners, weights * wanted[past_terms], len(past))
    return past_terms, weights, cosines.astype(np.float64)


def _unit(vectors: Vector) -> Vector:
    unit: Vector = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
