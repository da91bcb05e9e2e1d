"""Giving memories their vectors and their points."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from memory_ops.embedding.base import Embedder
from memory_ops.engine import Engine
from memory_ops.index.base import Point
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Embedded, Stored
from memory_ops.memories.derive import search_text
from memory_ops.memories.search_text import sparse_text
from memory_ops.models.vectors import MemoryKey
from memory_ops.text.terms import document_vector


def embed(embedder: Embedder, texts: Sequence[str]) -> list[Embedded]:
    readable = [text for text in dict.fromkeys(texts) if embedder.understands(text)]
    vectors = dict(zip(readable, embedder.embed(readable), strict=True)) if readable else {}
    return [Embedded(embedder.model, vectors.get(text)) for text in texts]


def points(engine: Engine, rows: Sequence[Stored], dimensions: int) -> list[Point]:
    """The points of the active ones. Missing vectors are made, and kept in the ledger."""
    model = engine.embedder.model
    active = {_key(row): row for row in rows if row.memory.status == "active"}
    lacking = [row for _, row in sorted(active.items()) if not _is_embedded(row, model, dimensions)]
    made = embed(engine.embedder, [search_text(row) for row in lacking])
    embedded = [replace(row, embedded=new) for row, new in zip(lacking, made, strict=True)]
    for workspace, its_rows in groupby(embedded, lambda row: row.memory.workspace):
        with engine.ledger.write(workspace) as db:
            memories.save_vectors(db, its_rows)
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
    )
