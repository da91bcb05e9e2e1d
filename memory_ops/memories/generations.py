"""Which copy of the index to use, and whether it fits the settings."""

from dataclasses import replace
from functools import lru_cache

from memory_ops.embedding.base import Embedder
from memory_ops.embedding.make import make_embedder
from memory_ops.engine import Engine
from memory_ops.ledger import index_state
from memory_ops.ledger.index_state import Generation
from memory_ops.models.errors import PermanentError
from memory_ops.models.ids import new_id
from memory_ops.models.vectors import Vector
from memory_ops.models.workspaces import WHOLE_STORE

_previous_embedder = lru_cache(maxsize=4)(make_embedder)


class IndexMismatch(PermanentError):
    """The index was built with an embedder, or in a store, that the settings don't name."""

    code = "index_mismatch"


def live_generation(engine: Engine) -> Generation | None:
    """None until the first memory is indexed."""
    with engine.ledger.read() as db:
        live = index_state.live(db)
    if live:
        fitted(engine, live)
    return live


def fitted(engine: Engine, generation: Generation) -> Engine:
    """The engine with the embedder that made `generation`: during a move, the previous one."""
    settings = engine.settings
    if not _reaches(engine, generation):
        raise IndexMismatch(
            f"the index is in {generation.backend}, but index.backend is "
            f"{settings.index.backend}: run `remq reindex`. To go on reading meanwhile, name the "
            "old store in index.previous"
        )
    if generation.model == engine.embedder.model:
        return engine
    previous = settings.index.previous.embedding.completed(settings.embedding)
    if previous and _previous_embedder(previous).model == generation.model:
        return replace(engine, embedder=_previous_embedder(previous))
    raise IndexMismatch(
        f"the index was built with the embedding model {generation.model}, but the settings name "
        f"{engine.embedder.model}: run `remq reindex`. To go on reading meanwhile, name the old "
        "model in index.previous.embedding"
    )


def new_generation(engine: Engine, name: str) -> Generation:
    embedder = engine.embedder
    return Generation(name, embedder.model, dimensions_of(embedder), engine.settings.index.backend)


def writable_generation(engine: Engine) -> Generation:
    if live := live_generation(engine):
        return live
    first = new_generation(engine, new_id())
    engine.index.create(first.generation, first.dimensions)
    with engine.ledger.write(WHOLE_STORE) as db:
        if index_state.live(db) is None:
            index_state.add(db, first)
            index_state.make_live(db, first.generation)
            return first
    engine.index.drop(first.generation)  # another worker was quicker
    return writable_generation(engine)


def check_width(live: Generation, vector: Vector | None) -> None:
    """An endpoint can change its model and keep the name."""
    if vector is not None and len(vector) != live.dimensions:
        raise IndexMismatch(
            f"the index holds vectors of {live.dimensions} dimensions, but {live.model} now "
            f"gives {len(vector)}: run `remq reindex`"
        )


def dimensions_of(embedder: Embedder) -> int:
    return len(embedder.embed(["dimensions"])[0])


def drop_obsolete(engine: Engine) -> None:
    with engine.ledger.read() as db:
        obsolete = index_state.obsolete(db)
    for generation in obsolete:
        if _reaches(engine, generation):
            engine.index.drop(generation.generation)
            with engine.ledger.write(WHOLE_STORE) as db:
                index_state.forget(db, generation.generation)


def _reaches(engine: Engine, generation: Generation) -> bool:
    settings = engine.settings.index
    return generation.backend in (settings.backend, settings.previous.backend)
