"""Removing the blocks of recalled memory that 0.1.0 stored.

Nothing says whose words a block holds, and none is of any use. So an erasure removes them all.
"""

from typing import Any

from memory_ops.ledger import memories, quoted_blocks, sources
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.seen import remove_what_saw
from memory_ops.lifecycle.ledger import import_chunks
from memory_ops.memories.derive import derive_again
from memory_ops.memories.kind import kinds_of
from memory_ops.text.recalled import TAG, without_recalled_in
from memory_ops.traces.transcripts import stored_without_recalled


def remove_quoted_blocks(erasure: Erasure) -> None:
    db, workspace = erasure.db, erasure.workspace
    _from_sources(erasure)
    for kind in kinds_of(erasure.engine):
        kind.erase_quoted_blocks(erasure)
    for row in memories.load(db, workspace, sorted(quoted_blocks.clear_origins(db, workspace))):
        if derive_again(db, row, job_id=erasure.job_id):
            erasure.updated.add(row.memory.id)
    quoted_blocks.clear_copies(db, workspace)
    quoted_blocks.clear(db, import_chunks.chunks, workspace, ["records"])


def _from_sources(erasure: Erasure) -> None:
    db, workspace = erasure.db, erasure.workspace
    contents = quoted_blocks.source_contents(db, workspace)
    for source_id, content in contents.items():
        cleared = without_recalled_in(content)
        if "messages" in content:
            cleared["messages"] = stored_without_recalled(content["messages"])
        sources.set_content(db, workspace, source_id, cleared)
    erasure.removed.quotes += len(contents)
    taught_from_it = {
        run.id
        for run in sources.states(db, workspace, sorted(contents))
        if run.kind == "trajectory" and any(map(_was_read, contents[run.id]["messages"]))
    }
    remove_what_saw(erasure, taught_from_it)


def _was_read(message: dict[str, Any]) -> bool:
    """Learning passed over a block in a message's text, but not an escaped one or an argument."""
    text = message.get("content", "")
    read = [message.get("tool_calls"), "" if f"<{TAG}>" in text else text]
    return bool(without_recalled_in(read) != read)
