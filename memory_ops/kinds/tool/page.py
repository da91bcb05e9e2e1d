"""All that is known of one tool. A rule may be written before its first call."""

from sqlalchemy import Connection

from memory_ops.kinds.tool.checks.stored import rules_of
from memory_ops.kinds.tool.guides.read import guide_of
from memory_ops.kinds.tool.ledger import tool_stats
from memory_ops.kinds.tool.proportions import wilson
from memory_ops.kinds.tool.statistics import statistics
from memory_ops.models.tools import Performance, Tool

_NO_CALLS = Performance(
    calls=0, successes=0, success_rate=0, interval=wilson(0, 0), seconds=None, tokens=None
)


def page_of(db: Connection, workspace: str, tool: str) -> Tool:
    """Raises `NotFound` if it has neither calls nor rules."""
    guide, rules = guide_of(db, workspace, tool), rules_of(db, workspace, [tool])
    if not rules or tool_stats.overall(db, workspace, tool):
        return Tool(**dict(statistics(db, workspace, tool)), guide=guide, rules=rules)
    return Tool(
        **dict(_NO_CALLS),
        tool=tool,
        last_called_at=None,
        recent=_NO_CALLS,
        trend="steady",
        errors=[],
        other_errors=0,
        versions=[],
        guide=guide,
        rules=rules,
    )
