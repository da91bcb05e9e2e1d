"""Accepting erasures.

The rows go in the transaction that stores the job. So nothing erased is served after the answer,
nothing written after it is lost, and the job needn't keep a user's name. Its part clears the
index and the files.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import mark_user, mark_workspace
from memory_ops.jobs.intake import Plan, accept
from memory_ops.ledger import audit, parts
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.wipe import ERASURE
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.memories import remove_memories
from memory_ops.lifecycle.erasure.quotes import remove_quoted_blocks
from memory_ops.lifecycle.erasure.seen import queue_relearning
from memory_ops.lifecycle.erasure.sources import remove_source, remove_user
from memory_ops.lifecycle.erasure.workspace import remove_workspace
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.memories.review.gate import withdrawing
from memory_ops.models.errors import NotFound
from memory_ops.models.jobs import Job
from memory_ops.outcomes.backlog import record_now
from memory_ops.text.redaction import redact_name


def erase_memories(
    engine: Engine, workspace: str, ids: Sequence[str], idempotency_key: str | None = None
) -> Job:
    """An unknown id is skipped, unless all are: that raises `NotFound`."""

    def erase(erasure: Erasure) -> None:
        for memory_id in remove_memories(erasure, ids):
            audit.record(erasure.db, workspace, "memory.erased", memory_id)
        remove_quoted_blocks(erasure)

    return accept_erasure(engine, workspace, erase, idempotency_key, ["memories", sorted(ids)])


def erase_source(
    engine: Engine, workspace: str, source_id: str, idempotency_key: str | None = None
) -> Job:
    def erase(erasure: Erasure) -> None:
        remove_source(erasure, source_id)
        audit.record(erasure.db, workspace, "source.erased", source_id)

    return accept_erasure(engine, workspace, erase, idempotency_key, ["source", source_id])


def erase_user(
    engine: Engine, workspace: str, user: str, idempotency_key: str | None = None
) -> Job:
    name = redact_name(user)

    def erase(erasure: Erasure) -> None:
        remove_user(erasure, name)
        audit.record(erasure.db, workspace, "user.erased", erasure.job_id)

    # Salted with the key, which isn't stored, so that the digest can't confirm a guessed name.
    request = ["user", name, idempotency_key]
    with _marked_if_not_found(engine, workspace, partial(mark_user, user=name)):
        return accept_erasure(engine, workspace, erase, idempotency_key, request, rebuild=True)


def erase_workspace(engine: Engine, workspace: str, idempotency_key: str | None = None) -> Job:
    """Raises `NotFound` if nothing is stored under that name."""

    def erase(erasure: Erasure) -> None:
        remove_workspace(erasure)
        audit.record(erasure.db, workspace, "workspace.erased", erasure.job_id)

    with _marked_if_not_found(engine, workspace, mark_workspace):
        return accept_erasure(
            engine, workspace, erase, idempotency_key, ["workspace"], rebuild=True
        )


@contextmanager
def _marked_if_not_found(
    engine: Engine, workspace: str, mark: Callable[[Connection, str], None]
) -> Iterator[None]:
    """Nothing is stored yet, but a first run may be open, or waiting in a spool."""
    try:
        yield
    except NotFound:
        with engine.ledger.write(workspace) as db:
            mark(db, workspace)
        raise


def accept_erasure(
    engine: Engine,
    workspace: str,
    erase: Callable[[Erasure], None],
    idempotency_key: str | None,
    request: object,
    *,
    rebuild: bool = False,
) -> Job:
    """`rebuild` is for erasures that are worth a new Edge shard for the whole store."""

    # Or a user whom only a waiting record names would be "not found", and stored a moment later.
    record_now(engine, workspace)

    relearning: list[NewPart] = []

    def plan(db: Connection, job_id: str) -> Plan:
        erasure = Erasure(engine, db, workspace, job_id)
        with withdrawing("erasure"):
            erase(erasure)
        queries.drop_quotes_from_errors(db, workspace)
        parts.drop_skipped_texts(db, workspace)
        parts.start_over(db, workspace)
        relearning.extend(queue_relearning(engine, erasure))
        changed_the_index = bool(erasure.removed.memories or erasure.updated)
        todo = {"rebuild": rebuild and changed_the_index}
        return Plan([NewPart(ERASURE, "direct", todo, result=erasure.result())], withdraws=True)

    job = accept(engine, workspace, ERASURE, plan, idempotency_key, request)
    if relearning:
        engine.notify_workers(relearning[0].queue, workspace)
    return job
