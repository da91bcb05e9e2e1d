from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Query

from memory_ops.kinds.task.playbooks.evidence import lines_with_evidence
from memory_ops.ledger import memories
from memory_ops.lifecycle import editing
from memory_ops.memories.kind import kind_named
from memory_ops.memories.notes import submit_memories
from memory_ops.memories.search_text import triggers_of
from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.memories import (
    Memory,
    MemoryBatch,
    MemoryEdit,
    MemoryKind,
    MemoryLine,
    MemoryStatus,
    MemoryVersion,
    Triggers,
)
from memory_ops.text.redaction import redact_name

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, Paged, TheEngine, WorkspaceName, make_router

router = make_router("memories", f"{WORKSPACE}/memories")


@router.post("", status_code=202)
async def add_memories(
    engine: TheEngine,
    workspace: WorkspaceName,
    batch: MemoryBatch,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Write memories directly. One that repeats a stored memory strengthens it."""
    return await answers.submitted(lambda: submit_memories(engine, workspace, batch, key))


@router.get("")
def list_memories(
    engine: TheEngine,
    workspace: WorkspaceName,
    paging: Paged,
    kind: MemoryKind | None = None,
    status: Literal[MemoryStatus, "all"] = "active",
    user: str | None = None,
    search: Annotated[
        str, Query(max_length=500, description='Keep those that hold each word or "phrase".')
    ] = "",
    type_: Annotated[str | None, Query(alias="type", description="Its `metadata.type`.")] = None,
    offset: Annotated[int, Query(ge=0, le=10**9, description="Skip so many first.")] = 0,
) -> Page[Memory]:
    """Newest first."""
    with engine.ledger.read() as db:
        return memories.list_page(
            db,
            workspace,
            replace(paging, offset=offset),
            kind=kind and kind_named(engine, kind).name,
            status=None if status == "all" else status,
            user=user and redact_name(user),
            search=search,
            type_=type_,
        )


@router.get("/{memory_id}")
def get_memory(engine: TheEngine, workspace: WorkspaceName, memory_id: str) -> Memory:
    with engine.ledger.read() as db:
        return memories.get(db, workspace, memory_id).memory


@router.get("/{memory_id}/triggers")
def memory_triggers(engine: TheEngine, workspace: WorkspaceName, memory_id: str) -> Triggers:
    """The users' own words that a memory is found by, which no retrieval returns."""
    with engine.ledger.read() as db:
        return triggers_of(memories.get(db, workspace, memory_id))


@router.get("/{memory_id}/lines")
def memory_lines(engine: TheEngine, workspace: WorkspaceName, memory_id: str) -> Page[MemoryLine]:
    """A playbook's lines as its runs taught them, each with its evidence. Others have none."""
    with engine.ledger.read() as db:
        lines = lines_with_evidence(db, memories.get(db, workspace, memory_id))
    return Page(items=lines, total=len(lines))


@router.patch("/{memory_id}")
def edit_memory(
    engine: TheEngine, workspace: WorkspaceName, memory_id: str, edit: MemoryEdit
) -> Memory:
    """Edit, retire or restore a memory. What it said before stays in its history."""
    return editing.edit_memory(engine, workspace, memory_id, edit)


@router.get("/{memory_id}/history")
def memory_history(
    engine: TheEngine, workspace: WorkspaceName, memory_id: str, paging: Paged
) -> Page[MemoryVersion]:
    """Oldest first."""
    with engine.ledger.read() as db:
        return memories.history(db, workspace, memory_id, paging)
