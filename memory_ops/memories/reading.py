"""Reading while the index moves from one embedding model to another."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from memory_ops.embedding.base import Embedder
from memory_ops.engine import Engine
from memory_ops.ledger.search_rows import SearchRow
from memory_ops.memories.generations import IndexMismatch, fitted, live_generation
from memory_ops.memories.search_text import dense_text
from memory_ops.memories.vectors import embed
from memory_ops.models.vectors import MemoryKey

T = TypeVar("T")


def with_live_embedder(engine: Engine, read: Callable[[Engine], T]) -> T:
    """Do `read` with the embedder that made the live index; again, if that changes under it."""
    if not engine.settings.index.previous.embedding.model:
        return read(engine)
    live = live_generation(engine)
    try:
        return read(fitted(engine, live) if live else engine)
    except IndexMismatch:
        if live_generation(engine) == live:
            raise
        return with_live_embedder(engine, read)


def with_vectors_of(
    embedder: Embedder, rows: Mapping[MemoryKey, SearchRow]
) -> Mapping[MemoryKey, SearchRow]:
    """The ledger keeps one vector a memory, and during a move that may be the other model's."""
    foreign = {
        key: row
        for key, row in rows.items()
        if row.embedded and row.embedded.model != embedder.model
    }
    if not foreign:
        return rows
    texts = [dense_text(r.fields.when_to_use, r.fields.content, r.cues) for r in foreign.values()]
    made = embed(embedder, texts)
    return {
        **rows,
        **{key: rows[key]._replace(embedded=new) for key, new in zip(foreign, made, strict=True)},
    }
