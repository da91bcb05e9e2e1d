"""Accepting an import: all of it is read, checked and in the ledger before there is a job."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.ledger.parts import NewPart
from memory_ops.lifecycle.ledger import import_chunks
from memory_ops.lifecycle.ledger.import_turns import IMPORT
from memory_ops.lifecycle.transfer.read import Typed, read_records
from memory_ops.models.errors import Conflict
from memory_ops.models.ids import new_id, now
from memory_ops.models.jobs import Job
from memory_ops.traces.files.budget import Budget

PREPARE, APPLY = "import_vectors", "import"

_CHUNK_RECORDS, _CHUNK_BYTES = 250, 1024 * 1024
KEPT_FOR_RETRY = timedelta(days=1)


def submit_import(
    engine: Engine,
    workspace: str,
    blocks: Iterable[bytes],
    *,
    replace: bool = False,
    idempotency_key: str | None = None,
    copy_of: str | None = None,
) -> Job:
    """`copy_of` is the workspace that `blocks` are an export of. Its vectors are used again."""
    upload_id, count = new_id(), 0
    parts: list[NewPart] = []
    body = _Body(blocks)
    budget = Budget(
        engine.settings.limits, None if copy_of else engine.settings.transfer.import_bytes
    )
    with engine.ledger.write(workspace) as db:
        import_chunks.begin(db, workspace, upload_id)

    def plan(db: Connection, job_id: str) -> Plan:
        _keep_alive(db, upload_id, job_id)
        last = NewPart(APPLY, "direct", {"upload": upload_id, "chunks": count, "replace": replace})
        return Plan([*parts, last])

    try:
        for chunk in _chunks(read_records(engine, body, workspace, budget, replace), budget):
            engine.ledger.require_room()
            with engine.ledger.write(workspace) as db:
                _keep_alive(db, upload_id)
                import_chunks.add(db, workspace, upload_id, count, chunk)
            if any(record["record"] in ("memory", "lesson") for record in chunk):
                work = {"upload": upload_id, "chunk": count, "copy_of": copy_of}
                parts.append(NewPart(PREPARE, "direct", work))
            count += 1
        return accept(engine, workspace, IMPORT, plan, idempotency_key, [body.digest, replace])
    finally:
        with engine.ledger.write(workspace) as db:
            if not import_chunks.is_claimed(db, upload_id):
                import_chunks.drop(db, upload_id)


def drop_abandoned(engine: Engine) -> None:
    with engine.ledger.read() as db:
        abandoned = import_chunks.abandoned(db, now() - KEPT_FOR_RETRY)
    for workspace, upload_id in abandoned:
        with engine.ledger.write(workspace) as db:
            import_chunks.drop(db, upload_id)


@dataclass
class _Body:
    blocks: Iterable[bytes]
    digest: str = ""

    def __iter__(self) -> Iterator[bytes]:
        seen = hashlib.sha256()
        for block in self.blocks:
            seen.update(block)
            yield block
        self.digest = seen.hexdigest()


def _chunks(records: Iterable[Typed], budget: Budget) -> Iterator[list[dict[str, Any]]]:
    chunk, start = [], 0
    for kind, record in records:
        chunk.append({"record": kind, **record.model_dump(mode="json")})
        if len(chunk) == _CHUNK_RECORDS or budget.spent - start >= _CHUNK_BYTES:
            yield chunk
            chunk, start = [], budget.spent
    if chunk:
        yield chunk


def _keep_alive(db: Connection, upload_id: str, job_id: str | None = None) -> None:
    if not import_chunks.touch(db, upload_id, job_id):
        raise Conflict("the workspace was cleared during the upload: import the file again")
