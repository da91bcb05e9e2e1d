"""Giving memories their vectors and their points."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.engine import Engine
from memory_ops.index.base import Point
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Embedded, Stored
from memory_ops.memories.derive import search_text
from memory_ops.memories.search_text import EXAMPLE_MARK, sparse_text
from memory_ops.models.turn import in_turn
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.text.terms import document_vector

_REMEMBERED = 4_096
# Keyed by a hash, so that no erased text lingers here.
_examples: WeakKeyDictionary[Embedder, dict[int, Vector]] = WeakKeyDictionary()


def embed(embedder: Embedder, texts: Sequence[str]) -> list[Embedded]:
    whole = [text for text in dict.fromkeys(texts) if not text.startswith(EXAMPLE_MARK)]
    vectors = _vectors(embedder, whole)
    vectors |= {text: _mean(embedder, text) for text in texts if text not in vectors}
    return [Embedded(embedder.model, vectors[text]) for text in texts]


def _vectors(embedder: Embedder, texts: Sequence[str]) -> dict[str, Vector | None]:
    readable = list(filter(embedder.understands, texts))
    made = {}
    if readable:
        with in_turn(None):
            made = dict(zip(readable, embedder.embed(readable), strict=True))
    return {text: made.get(text) for text in texts}


def _mean(embedder: Embedder, text: str) -> Vector | None:
    """A new run changes one example at most, so the others' vectors are remembered."""
    examples = text.split(EXAMPLE_MARK)[1:]
    known = _examples.setdefault(embedder, {})
    vectors = {each: known.get(hash(each)) for each in examples}
    vectors |= _vectors(embedder, [each for each, vector in vectors.items() if vector is None])
    if len(known) > _REMEMBERED:
        known.clear()
    known.update({hash(each): v for each, v in vectors.items() if v is not None})
    readable = [vector for vector in vectors.values() if vector is not None]
    total = np.sum(readable, axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32) if readable else None


def points(engine: Engine, rows: Sequence[Stored], dimensions: int) -> list[Point]:
    """The points of the active ones. Missing vectors are made, and kept in the ledger."""
    model = engine.embedder.model
    active = {_key(row): row for row in rows if row.memory.status == "active"}
    lacking = [row for _, row in sorted(active.items()) if not _is_embedded(row, model, dimensions)]
    made = embed(engine.embedder, [search_text(row) for row in lacking])
    embedded = [replace(row, embedded=new) for row, new in zip(lacking, made, strict=True)]
    for workspace, its_rows in groupby(embedded, lambda row: row.memory.workspace):
        its = list(its_rows)
        # A statement on several rows could hold one while it waits for another.
        with (engine.ledger.write if len(its) > 1 else engine.ledger.write_row)(workspace) as db:
            memories.save_vectors(db, its)
    active.update({_key(row): row for row in embedded})
    return [_point(row, model) for row in active.values()]


def _is_embedded(row: Stored, model: str, dimensions: int) -> bool:
    if row.embedded is None or row.embedded.model != model:
        return False
    return row.embedded.vector is None or len(row.embedded.vector) == dimensions


def _key(row: Stored) -> MemoryKey:
    return MemoryKey(row.memory.workspace, row.memory.id)


def _point(row: Stored, model: str) -> Point:
    memory = row.memory
    return Point(
        key=_key(row),
        version=memory.version,
        kind=memory.kind,
        user=memory.user,
        dense=row.vector(model),
        sparse=document_vector(sparse_text(row.whole.when_to_use, row.whole.content, row.cues)),
        tags=memory.tags,
        learned_at=memory.learned_at,
    )
