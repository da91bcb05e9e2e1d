"""Expiring old sources, jobs and retrieval records."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import contributions, erasure_marks, parts, sources
from memory_ops.ledger.database import Ledger
from memory_ops.lifecycle.erasure.messages import emptied
from memory_ops.lifecycle.ledger import erasure, retention
from memory_ops.models.ids import now
from memory_ops.outcomes.forget import expire_runs

log = structlog.get_logger()

_Find = Callable[[Connection, datetime, int], dict[str, list[str]]]
_Remove = Callable[[Connection, str, Sequence[str]], None]

_BATCH = 500
_REST_SECONDS = 600
_EMPTY_RUN = {"messages": [{"role": "user", "content": ""}], "metadata": {}}
_due_at: WeakKeyDictionary[Ledger, float] = WeakKeyDictionary()


def expire_when_due(engine: Engine) -> None:
    """Looking takes a pass over the tables, so a worker that finds nothing rests."""
    if time.monotonic() >= _due_at.get(engine.ledger, 0) and not expire(engine):
        _due_at[engine.ledger] = time.monotonic() + _REST_SECONDS


def expire(engine: Engine) -> int:
    """Expire a batch of each kind, and say how many there were."""
    days = engine.settings.retention
    counts = {
        "sources": _expire(engine, days.source_days, retention.old_sources, _empty_sources),
        "jobs": _expire(engine, days.job_days, retention.old_jobs, retention.delete_jobs),
        "retrievals": _expire_retrievals(engine, days.retrieval_days),
        "erasure_marks": _expire_marks(engine),
    }
    if any(counts.values()):
        log.info("expired", **counts)
    return sum(counts.values())


def _expire(engine: Engine, days: float | None, find: _Find, remove: _Remove) -> int:
    if days is None:
        return 0
    with engine.ledger.read() as db:
        old = find(db, now() - timedelta(days=days), _BATCH)
    for workspace, ids in old.items():
        with engine.ledger.write(workspace) as db:
            remove(db, workspace, ids)
    return sum(map(len, old.values()))


def _expire_retrievals(engine: Engine, days: float | None) -> int:
    if days is None:
        return 0
    before, expired = now() - timedelta(days=days), 0
    with engine.ledger.read() as db:
        workspaces = retention.with_old_runs(db, before)
    for workspace in workspaces:
        with engine.ledger.write(workspace) as db:
            expired += expire_runs(db, workspace, before)
    return expired


def _expire_marks(engine: Engine) -> int:
    with engine.ledger.read() as db:
        workspaces = erasure_marks.with_expired(db)
    expired = 0
    for workspace in workspaces:
        with engine.ledger.write(workspace) as db:
            expired += erasure_marks.remove_expired(db, workspace)
    return expired


def _empty_sources(db: Connection, workspace: str, ids: Sequence[str]) -> None:
    """The row stays without its text, so that an erasure or a revert still finds what it taught."""
    parts.drop_skipped_texts(db, workspace, set(ids))
    taught = {id_ for stored in contributions.drawing_on(db, ids) for id_ in stored.cited}
    for source in sources.states(db, workspace, ids):
        if source.learned_at is None and source.id not in taught:
            erasure.delete_sources(db, workspace, [source.id])  # so that it can be sent again
            continue
        content = _EMPTY_RUN
        if source.kind == "conversation":
            content = sources.contents(db, workspace, [source.id])[source.id]
            content["messages"] = [emptied(message) for message in content["messages"]]
        sources.set_content(db, workspace, source.id, content)
        sources.seal(db, workspace, [source.id], expired=True)
