"""Applying a Markdown file: what people changed becomes edits, and what is new becomes lessons."""

import re
from collections.abc import Sequence

from memory_ops.kinds.task.playbooks.episode import PLAYBOOK
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.ledger import audit, memories
from memory_ops.ledger.export_rows import Row
from memory_ops.ledger.memories import Stored
from memory_ops.lifecycle.ledger import reverts
from memory_ops.lifecycle.transfer.merge_lessons import add_lessons
from memory_ops.lifecycle.transfer.readable.entries import origin_of_file
from memory_ops.lifecycle.transfer.readable.markdown import fingerprint
from memory_ops.lifecycle.transfer.readable.sections import Outside, Section
from memory_ops.lifecycle.transfer.records import Lesson
from memory_ops.memories.derive import derive_again
from memory_ops.memories.merge import Merge
from memory_ops.memories.wording import wording_key
from memory_ops.models.ids import digest, now
from memory_ops.models.jobs import JobResult, Skip
from memory_ops.models.memories import Cause

_REASON = "From a Markdown file"
_TOOL = re.compile(r"Calling (?:the tool )?`([^`]+)`")


def add_sections(merge: Merge, sections: Sequence[Section]) -> None:
    origin = origin_of_file(merge.db, merge.workspace)
    ids = [id_ for section in sections for id_ in (section.id, _id_here(merge, section))]
    found = memories.load(merge.db, merge.workspace, ids)
    held = {its.memory.id: its for its in found if its.memory.kind != "personal"}
    new = []
    for section in sections:
        stored = held.get(section.id) or held.get(_id_here(merge, section))
        # What this workspace exported and has since lost was erased or undone, and stays so.
        may_add = not section.is_struck and (section.sort is None or section.origin != origin)
        if may_add and (stored is None or _was_reverted(stored)):
            new.append(_lesson(merge, section))
        elif stored and stored.memory.status in ("active", "pending"):
            _edit(merge, stored, section)
        elif section.changed and not section.is_struck:
            detail = f"The memory of the section at line {section.line} is no longer in use."
            merge.skipped.append(Skip(reason="not_active", detail=detail))
    add_lessons(merge, new)


def note_outside(merge: Merge, records: Sequence[Outside]) -> None:
    for record in records:
        detail = f"From line {record.line} on, the file is past `remq:end`, and was not read."
        merge.skipped.append(Skip(reason="after_the_end", detail=detail))


def _edit(merge: Merge, stored: Stored, section: Section) -> None:
    memory = stored.memory
    edits = {
        name: getattr(section, name)
        for name in section.changed
        if fingerprint(getattr(section, name)) != fingerprint(getattr(memory, name))
    }
    if section.is_struck:
        edits = {"status": "retired"}
    elif _is_behind(merge, stored, section):
        detail = f"The memory of the section at line {section.line} was edited after the export."
        merge.skipped.append(Skip(reason="edited_since", detail=f"{detail} Export it again."))
        return
    if not edits:
        return
    is_struck, job_id = section.is_struck, merge.job_id
    cause: Cause = "retired" if is_struck else "edited"
    if derive_again(merge.db, stored, job_id=job_id, edits=edits, reason=_REASON, cause=cause):
        audit.record(merge.db, merge.workspace, f"memory.{cause}", memory.id, _REASON)
        merge.note(JobResult(updated=[memory.id]))
        merge.unsettled.add(memory.id)


def _is_behind(merge: Merge, stored: Stored, section: Section) -> bool:
    """Whether it would undo someone's edit, or seems to undo the file's own and can't."""
    for name, exported in section.exported.items():
        edit, ours = stored.edits.get(name), fingerprint(getattr(section, name))
        if edit and exported and fingerprint(edit) not in (exported, ours):
            steps = reverts.edits_of(merge.db, merge.workspace, stored.memory.id)
            is_by_hand = next(
                (its.job_id is None for its in steps if its.edits.get(name) == edit), True
            )
            if is_by_hand == (name in section.changed):
                return True
    return False


def _was_reverted(stored: Stored) -> bool:
    memory = stored.memory
    return (memory.status, memory.author, stored.edits) == ("retired", "direct", {})


def _tool_of(section: Section) -> str | None:
    named = _TOOL.match(section.when_to_use) if section.sort in ("guide", "rule", "note") else None
    return named[1] if named else None


def _id_here(merge: Merge, section: Section) -> str:
    """A rule comes without its conditions, so it must not take the id of one that has them."""
    if section.sort == "guide" and (tool := _tool_of(section)):
        return memory_id_of(merge.workspace, tool)
    return digest(["section", section.id]) if section.sort in ("guide", "rule") else section.id


def _lesson(merge: Merge, section: Section) -> Row:
    tool = _tool_of(section)
    kind = "tool" if section.sort in ("guide", "rule", "note") else "task"
    lesson = Lesson(
        id=_id_here(merge, section),
        kind=kind,
        user=None,
        when_to_use=section.when_to_use,
        content=section.content,
        author="direct",
        confidence=1.0,
        metadata={"tool": tool} if tool else {"type": PLAYBOOK} if section.sort == PLAYBOOK else {},
        created_at=now(),
        updated_at=now(),
        guide_of=tool if section.sort == "guide" else None,
    )
    key = wording_key(kind, None, section.content)
    return lesson.model_dump() | {"wording_key": key, "embedded_with": None, "vector": None}
