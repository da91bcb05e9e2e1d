"""Erasing tools whole: their calls, and their guides with them."""

from collections.abc import Sequence

from memory_ops.kinds.tool.erasure import rewrite_guides
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.ledger import former_calls, tool_stats
from memory_ops.kinds.tool.record import withdraw
from memory_ops.lifecycle.erasure.erasure import Erasure


def remove_tools(erasure: Erasure, ids: Sequence[str]) -> list[str]:
    """A tool is named by the id that its guide has or would have. Returns those that there were."""
    db, workspace = erasure.db, erasure.workspace
    by_id = {memory_id_of(workspace, tool): tool for tool in tool_stats.names(db, workspace)}
    named = {id_: by_id[id_] for id_ in ids if id_ in by_id}
    tools = sorted(named.values())
    erasure.removed.tool_calls += sum(withdraw(db, workspace, tools=tools).values())
    former_calls.take(db, workspace, "tool", tools)
    rewrite_guides(erasure, tools)
    if named:
        erasure.drop_imports(named)
    return sorted(named)
