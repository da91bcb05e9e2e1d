"""The slow work on an import's memories, which workers share and do before anything changes."""

from base64 import b64decode, b64encode
from typing import Any

import numpy as np
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.work import Commit, Work
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Embedded
from memory_ops.lifecycle.ledger import import_chunks
from memory_ops.lifecycle.ledger.import_chunks import Chunk
from memory_ops.memories.derive import search_text
from memory_ops.memories.search_text import dense_text
from memory_ops.memories.vectors import embed
from memory_ops.memories.wording import wording_key
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import JobResult
from memory_ops.models.vectors import packed


def prepare_chunk(work: Work) -> Commit:
    engine, part = work.engine, work.part
    upload_id, number = part.input["upload"], part.input["chunk"]
    with engine.ledger.read() as db:
        records = load_chunk(db, upload_id, number).records
    its_memories = {at: r for at, r in enumerate(records) if r["record"] in ("memory", "lesson")}
    active = {at: r for at, r in its_memories.items() if r.get("status", "active") == "active"}
    whole = {at: record.get("private") or record for at, record in its_memories.items()}
    texts = {
        at: dense_text(whole[at]["when_to_use"], whole[at]["content"], record.get("cues", [""]))
        for at, record in active.items()
    }

    ids = [record["id"] for record in active.values()]
    vectors = _made_before(engine, part.input["copy_of"] or part.workspace, ids)
    lacking = [text for text in texts.values() if text not in vectors]
    vectors.update(zip(lacking, embed(engine.embedder, lacking), strict=True))
    prepared = {
        str(at): {
            "wording_key": wording_key(record["kind"], record["user"], whole[at]["content"]),
            **_as_json(vectors[texts[at]] if at in texts else None),
        }
        for at, record in its_memories.items()
    }

    def commit(db: Connection) -> JobResult:
        import_chunks.save_prepared(db, upload_id, number, prepared)
        return JobResult()

    return commit


def load_chunk(db: Connection, upload_id: str, number: int) -> Chunk:
    chunk = import_chunks.load(db, upload_id, number)
    if chunk is None:
        raise PermanentError("the file is no longer kept: import it again", code="import_expired")
    return chunk


def prepared_columns(chunk: Chunk, at: int) -> dict[str, Any]:
    """What the memory at this place of the chunk has in the ledger beside its record."""
    made = (chunk.prepared or {})[str(at)]
    vector = made["vector"] and packed(np.frombuffer(b64decode(made["vector"]), "<f4"))
    return {**made, "vector": vector}


def _made_before(engine: Engine, workspace: str, ids: list[str]) -> dict[str, Embedded]:
    with engine.ledger.read() as db:
        rows = memories.load(db, workspace, ids)
    return {
        search_text(row): row.embedded
        for row in rows
        if row.embedded and row.embedded.model == engine.embedder.model
    }


def _as_json(embedded: Embedded | None) -> dict[str, str | None]:
    vector = embedded.vector if embedded else None
    return {
        "embedded_with": embedded.model if embedded else None,
        "vector": None if vector is None else b64encode(vector.astype("<f4").tobytes()).decode(),
    }
