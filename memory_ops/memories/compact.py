"""Compacting: rebuilding an Edge shard, which gives it an HNSW graph and sheds deleted points."""

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.ledger import index_state, jobs
from memory_ops.ledger.index_state import REBUILD
from memory_ops.ledger.parts import NewPart
from memory_ops.memories.generations import live_generation
from memory_ops.models.errors import Conflict
from memory_ops.models.jobs import Job, Skip
from memory_ops.models.workspaces import WHOLE_STORE

_NOT_NEEDED = {
    None: "Nothing has been indexed yet.",
    "qdrant": "Qdrant builds its graph and clears deleted points by itself.",
    "chroma": "Chroma builds its graph as it is written to. `remq reindex` makes a fresh copy.",
    "elasticsearch": "Elasticsearch builds its graph and clears deleted points by itself.",
}


def submit_compact(engine: Engine) -> Job:
    live = live_generation(engine)
    if live is None or live.backend != "edge":
        skip = Skip(reason="not_needed", detail=_NOT_NEEDED[live.backend if live else None])
        return _accept(engine, Plan([], [skip]))
    if (live.backend, live.model) != (engine.settings.index.backend, engine.embedder.model):
        raise Conflict(
            "the index is waiting to be moved: run `remq reindex`, which leaves it compact",
            code="move_pending",
        )
    return _rebuild_from_now(engine)


def purge_erased(engine: Engine) -> Job | None:
    """Call once an erasure has committed. The job, if one is needed, leaves no trace in the index.

    Edge keeps deleted points in its files, and a rebuild under way may have copied them.
    """
    with engine.ledger.read() as db:
        rebuilding = index_state.rebuilds(db)  # first, since one may end while we look
        live = index_state.live(db)
    if rebuilding or (live and live.backend == "edge"):
        return _rebuild_from_now(engine)
    return None


def _rebuild_from_now(engine: Engine) -> Job:
    """A rebuild that has read nothing yet. They take turns, so callers share the one that waits."""
    with engine.ledger.read() as db:
        line = index_state.rebuilds(db)
        if line and (len(line) > 1 or line[0].status == "queued"):
            return jobs.get(db, line[-1].job_id)
    return _accept(engine, Plan([NewPart(REBUILD, "direct", {})]))


def _accept(engine: Engine, plan: Plan) -> Job:
    return accept(engine, WHOLE_STORE, "compact", lambda db, job_id: plan, None)
