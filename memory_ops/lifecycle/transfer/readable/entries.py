"""The memories that may leave a workspace as text, each as anyone would be served it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.task.environment.lesson import TYPE as ENVIRONMENT
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK
from memory_ops.kinds.task.sharing import worded
from memory_ops.kinds.tool.guides.edition import edition_of, memory_id_of
from memory_ops.ledger import export_rows, workspaces
from memory_ops.ledger.memories import Stored
from memory_ops.lifecycle.transfer.readable.counts import without_counts
from memory_ops.memories.scope import has_expired
from memory_ops.memories.shared_text import NOT_SHARED, Reader
from memory_ops.models.checks import RULE
from memory_ops.models.ids import digest
from memory_ops.models.memories import Memory

Sort = Literal["fact", "playbook", "lesson", "error", "guide", "rule", "note"]

_TASK_SORTS: dict[str, Sort] = {ENVIRONMENT: "fact", PLAYBOOK: "playbook", "recovery": "error"}
_FEW_RUNS = 3


@dataclass(frozen=True)
class Entry:
    sort: Sort
    memory: Memory
    """With the words that the file may hold."""


def entries_of(engine: Engine, workspace: str, *, own_words: bool) -> list[Entry]:
    """Oldest first. A file goes to other people, so `single_user` counts only with `own_words`."""
    with export_rows.snapshot(engine.ledger) as db:
        own_words = own_words and workspaces.is_single_user(db, workspace)
        return list(_entries(engine, db, workspace, own_words))


def origin_of_file(db: Connection, workspace: str) -> str:
    """It tells a workspace from another of the same name. Empty if there is none."""
    created_at = workspaces.settings(db, workspace).created_at
    return digest([workspace, created_at.isoformat()])[:12] if created_at else ""


def _entries(engine: Engine, db: Connection, workspace: str, own_words: bool) -> Iterator[Entry]:
    for stored in export_rows.active(db, workspace, kinds=("task", "tool")):
        sort, private = _sort_of(stored.memory), stored.private
        if has_expired(stored.memory):
            continue
        if sort == "guide" and not own_words and _may_quote_its_user(db, stored):
            continue
        private = private and replace(private, single_user=own_words)
        memory = worded(engine, stored.memory, private, Reader())
        if memory and memory.content != NOT_SHARED:
            is_by_code = memory.author == "extractive" or sort == "guide"
            is_counted = is_by_code and not _is_rewritten(stored)
            yield Entry(sort, _steady(sort, memory) if is_counted else memory)


def _sort_of(memory: Memory) -> Sort:
    type_ = str(memory.metadata.get("type"))
    if memory.kind == "task":
        return _TASK_SORTS.get(type_, "lesson")
    if memory.id == memory_id_of(memory.workspace, str(memory.metadata.get("tool"))):
        return "guide"
    return "rule" if type_ == RULE else "note"


def _may_quote_its_user(db: Connection, guide: Stored) -> bool:
    """A guide is stored in one wording only."""
    edition = edition_of(db, guide.memory.workspace, str(guide.memory.metadata["tool"]))
    return bool(edition.single_user) and not _is_rewritten(guide)


def _is_rewritten(stored: Stored) -> bool:
    """Not while the edit waits for review."""
    return stored.edits.get("content") == stored.whole.content


def _steady(sort: Sort, memory: Memory) -> Memory:
    content = without_counts(memory.kind, memory.content)
    successes = memory.metadata.get("successes")
    if sort == "playbook" and isinstance(successes, int) and 0 < successes < _FEW_RUNS:
        content = content.replace("in order:", "in order (few runs so far):", 1)
    return memory.model_copy(update={"content": content})
