"""A memory's tags and dates: where they come from, and which retrievals they keep it out of."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from memory_ops.index.base import Scope
from memory_ops.ledger.contributions import Contribution, Origin
from memory_ops.ledger.search_rows import RankingFields
from memory_ops.memories.composers import WINDOW
from memory_ops.models.ids import now
from memory_ops.models.memories import NEVER, Memory

SCOPED = ("tags", "expires_at")
"""The fields that an edit may set, and that are no part of a memory's words."""


def scope_of(
    memory: Memory,
    live: Sequence[Contribution],
    origins: Sequence[Origin],
    edits: Mapping[str, Any],
) -> dict[str, Any]:
    """The tags of all its latest sources, the time of the last, and its latest expiry."""
    times = [*(its.time for its in origins), *filter(None, [memory.valid_from])]
    if len(origins) == WINDOW and memory.learned_at:  # older logs may have come after newer ones
        times.append(memory.learned_at)
    expiries = [its.draft.expires_at for its in live]
    expires_at = max(filter(None, expiries), default=None) if all(expiries) else None
    if edited := edits.get("expires_at"):
        expires_at = None if edited == NEVER else datetime.fromisoformat(edited)
    return {
        "tags": edits.get("tags", sorted({tag for its in origins for tag in its.tags})),
        "learned_at": max(times, default=memory.learned_at),
        "expires_at": expires_at,
    }


def has_expired(memory: Memory | RankingFields) -> bool:
    return memory.expires_at is not None and memory.expires_at <= now()


def why_outside(scope: Scope, memory: Memory | RankingFields) -> str | None:
    """One of the reasons in models/omissions.py, if `scope` doesn't admit it."""
    if has_expired(memory):
        return "expired"
    if not set(scope.tags) <= set(memory.tags):
        return "other_tags"
    if scope.since and memory.learned_at and memory.learned_at < scope.since:
        return "too_old"
    return None
