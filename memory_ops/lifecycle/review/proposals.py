"""What waits for a decision, as a reviewer reads it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from sqlalchemy import Connection

from memory_ops.ledger import review
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.pages import Paging
from memory_ops.memories.review.counts import without_counts
from memory_ops.memories.review.lines import is_from_calls
from memory_ops.memories.shared_text import NOT_SHARED
from memory_ops.models.base import Page
from memory_ops.models.review import ChangedLine, Proposal, Proposed, Wording

_FIELDS: tuple[Literal["when_to_use", "content"], ...] = ("when_to_use", "content")


def list_proposals(db: Connection, workspace: str, paging: Paging) -> Page[Proposal]:
    ids, rows = review.waiting_page(db, workspace, paging)
    items = [_proposal(row, its) for row in rows if (its := row.proposed)]
    return Page(items=items, total=ids.total, next_cursor=ids.next_cursor)


def _proposal(stored: Stored, its: Proposed) -> Proposal:
    memory, whole = stored.memory, stored.whole
    proposed = Wording(when_to_use=its.when_to_use, content=its.content)
    shared = Wording(when_to_use=its.shared_when_to_use, content=its.shared_content)
    approved = None if its.is_new else Wording(when_to_use=whole.when_to_use, content=whole.content)
    is_guide = is_from_calls(memory)
    return Proposal(
        id=memory.id,
        version=memory.version,
        type=str(its.metadata.get("type") or ("guide" if is_guide else "lesson")),
        since=its.since,
        proposed=proposed,
        shared=None if shared.content == NOT_SHARED else shared,
        approved=approved,
        changes=list(
            _changes(approved, proposed, by_code=is_guide or memory.author == "extractive")
        ),
        metadata=its.metadata,
        memory=memory,
    )


def _changes(approved: Wording | None, proposed: Wording, by_code: bool) -> Iterator[ChangedLine]:
    def advice(line: str) -> str:
        return without_counts(re.sub(r"^\d+\. ", "", line)) if by_code else line

    for field in _FIELDS:
        old = getattr(approved, field).split("\n") if approved else []
        new = getattr(proposed, field).split("\n")
        matcher = SequenceMatcher(None, [*map(advice, old)], [*map(advice, new)], autojunk=False)
        for how, start, end, new_start, new_end in matcher.get_opcodes():
            for text in old[start:end] if how != "equal" else ():
                yield ChangedLine(field=field, change="removed", text=text)
            for text in new[new_start:new_end]:
                yield ChangedLine(
                    field=field, change="same" if how == "equal" else "added", text=text
                )
