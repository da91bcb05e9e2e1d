"""Memories that a caller writes directly. Each is kept as a source of its own, a note."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import accept_sources, check_items
from memory_ops.jobs.sources import check_unchanged, forms_of, sources_part, take_sources
from memory_ops.jobs.work import Commit, Work
from memory_ops.ledger import sources
from memory_ops.ledger.database import batches
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.memories.contribute import contribute, prepare
from memory_ops.memories.kind import kind_named
from memory_ops.memories.scope import SCOPED
from memory_ops.models.drafts import Draft, Evidence
from memory_ops.models.ids import digest
from memory_ops.models.jobs import Job, JobResult
from memory_ops.models.memories import MemoryBatch, NewMemory
from memory_ops.text.redaction import redact, redact_json, redact_name, redact_tags

_NOTES_IN_A_PART = 50


def submit_memories(
    engine: Engine, workspace: str, batch: MemoryBatch, idempotency_key: str | None = None
) -> Job:
    check_items(engine, batch.memories, "memories")
    for at, memory in enumerate(batch.memories):
        kind = kind_named(engine, memory.kind, f"memories[{at}].kind")
        kind.check_metadata(memory.metadata, f"memories[{at}].metadata", None)
    notes = [_note(memory) for memory in batch.memories]
    return accept_sources(engine, workspace, "memories", notes, _split, idempotency_key)


def learn_notes(work: Work) -> Commit:
    taken = take_sources(work)
    drafts = [_draft(note.id, taken.contents[note.id]) for note in taken]
    prepared = prepare(work.engine, drafts)

    def commit(db: Connection) -> JobResult:
        forms = forms_of(db, work.part, taken)
        check_unchanged(taken.states, forms)
        result = contribute(db, work.part, taken.states, forms, prepared).result
        sources.mark_learned(db, work.part.workspace, [note.id for note in taken], {})
        result.skipped = taken.skipped
        return result

    return commit


def _note(memory: NewMemory) -> NewSource:
    user = memory.user and redact_name(memory.user)
    content = {
        "kind": memory.kind,
        "when_to_use": redact(memory.when_to_use),
        "content": redact(memory.content),
        "user": user,
        "metadata": redact_json(memory.metadata),
    }
    if memory.expires_at:
        content["expires_at"] = memory.expires_at.isoformat()
    tags = redact_tags(memory.tags)
    identity = digest(["note", content, *tags])
    return NewSource("note", identity, identity, content, user=user, tags=tags)


def _split(notes: Sequence[NewSource | SourceState]) -> list[NewPart]:
    return [sources_part("notes", "direct", batch) for batch in batches(notes, _NOTES_IN_A_PART)]


def _draft(source_id: str, content: dict[str, Any]) -> Draft:
    note = NewMemory.model_construct(**content)
    fields = {name: value for name, value in note if name not in SCOPED}
    return Draft(
        **fields,
        author="direct",
        confidence=1.0,
        evidence=(Evidence(source_id),),
        expires_at=content.get("expires_at") and datetime.fromisoformat(content["expires_at"]),
    )
