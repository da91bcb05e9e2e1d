"""Telling whether a tool has begun to behave differently from what its guide says."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.kinds.tool.guides.edition import Behaviour, edition_of
from memory_ops.kinds.tool.ledger import tool_calls
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.kinds.tool.proportions import trend

_RECENT_CALLS = 50
_FEWEST_OF_A_NEW_ERROR = 3


def behaviour_in(calls: Sequence[StoredCall]) -> Behaviour:
    """`calls` are latest first."""
    recent = calls[:_RECENT_CALLS]
    return Behaviour(
        through_seq=max((call.seq for call in calls), default=0),
        calls=len(recent),
        successes=sum(call.success for call in recent),
        errors=sorted({call.error_class for call in calls if call.error_class}),
        versions=sorted({call.version for call in calls if call.version}),
    )


def has_changed(db: Connection, workspace: str, tool: str) -> bool:
    """A new version, a new error that keeps coming, or a clearly different success rate."""
    before = edition_of(db, workspace, tool).behaviour
    if not before.calls:
        return False
    recent = tool_calls.recent(db, workspace, tool, _RECENT_CALLS)
    new = [call for call in recent if call.seq > before.through_seq]
    errors = Counter(call.error_class for call in new if not call.success)
    return (
        any(call.version and call.version not in before.versions for call in new)
        or any(n >= _FEWEST_OF_A_NEW_ERROR and e not in before.errors for e, n in errors.items())
        or trend(len(new) - errors.total(), len(new), before.successes, before.calls) != "steady"
    )
