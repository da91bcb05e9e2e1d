"""Asking for the index to be rebuilt, which any read or write may find that it has to do."""

import time
from collections.abc import Callable
from typing import TypeVar

from memory_ops.engine import Engine
from memory_ops.index.base import IndexMissing
from memory_ops.jobs.intake import Plan, accept_once
from memory_ops.ledger import jobs
from memory_ops.ledger.index_state import REBUILD
from memory_ops.ledger.parts import NewPart
from memory_ops.models.jobs import Job
from memory_ops.models.workspaces import WHOLE_STORE

T = TypeVar("T")
_REBUILD_WAIT_SECONDS = 10


def submit_reindex(engine: Engine) -> Job:
    """Start a rebuild, or return the one that is under way."""
    part = NewPart(REBUILD, "direct", {"target": target_of(engine)})
    return accept_once(engine, WHOLE_STORE, "reindex", Plan([part]))


def target_of(engine: Engine) -> str:
    return f"in {engine.settings.index.backend} with {engine.embedder.model}"


def with_index(engine: Engine, read: Callable[[], T]) -> T:
    """Do `read`. If the index turns out to be gone, have it rebuilt, and wait a while for that."""
    try:
        return read()
    except IndexMissing:
        job = submit_reindex(engine)
    give_up_at = time.monotonic() + _REBUILD_WAIT_SECONDS
    while not job.finished and time.monotonic() < give_up_at:
        time.sleep(0.1)
        with engine.ledger.read() as db:
            job = jobs.get(db, job.id)
    if job.status != "succeeded":
        raise IndexMissing(
            f"the index was missing, and job {job.id}, which rebuilds it, is {job.status}",
            retry_after=5,
        )
    return read()
