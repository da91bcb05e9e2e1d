"""Erasing tools whole: their calls, and their guides with them."""

from collections.abc import Sequence

from memory_ops.kinds.tool.erasure import rewrite_guides
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.ledger import former_calls
from memory_ops.kinds.tool.record import withdraw
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.ledger import export_rows


def remove_tools(erasure: Erasure, ids: Sequence[str]) -> list[str]:
    """A tool is named by the id that its guide has or would have. Returns those that there were."""
    db, workspace = erasure.db, erasure.workspace
    by_id = {memory_id_of(workspace, tool): tool for tool in export_rows.tool_names(db, workspace)}
    named = {id_: by_id[id_] for id_ in ids if id_ in by_id}
    tools = sorted(named.values())
    erasure.removed.tool_calls += sum(withdraw(db, workspace, tools=tools).values())
    former_calls.take(db, workspace, "tool", tools)
    rewrite_guides(erasure, tools)
    if named:
        erasure.drop_imports(named)
    return sorted(named)
