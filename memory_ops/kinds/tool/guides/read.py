"""Reading guides. Neither read depends on how many calls there are."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.guides.edition import edition_of, memory_id_of
from memory_ops.ledger import memories
from memory_ops.models.guides import Guide
from memory_ops.models.memories import Memory
from memory_ops.text.redaction import redact_name


def guide_of(db: Connection, workspace: str, tool: str) -> Guide | None:
    """None until the first is written, and while its memory is retired."""
    found = _active(db, workspace, [tool])
    if not found:
        return None
    memory, edition = found[tool], edition_of(db, workspace, tool)
    # After an edit or a rollback, the text no longer says all that was last worked out.
    bullets = [bullet for bullet in edition.bullets.values() if bullet.text in memory.content]
    return Guide(
        tool=tool,
        memory_id=memory.id,
        version=memory.version,
        author=memory.author,
        text=memory.content,
        bullets=bullets,
        findings=edition.findings if len(bullets) == len(edition.bullets) else [],
        verdicts=edition.verdicts,
        judged_successes=edition.judged_successes,
        useless_outputs=edition.useless_outputs,
        updated_at=memory.updated_at,
    )


def guides_for(engine: Engine, workspaces: Sequence[str], tools: Sequence[str]) -> list[Memory]:
    """The guides that exist, in the order of `tools` and then of `workspaces`."""
    names = list(dict.fromkeys(map(redact_name, tools)))
    with engine.ledger.read() as db:
        found = [_active(db, workspace, names) for workspace in dict.fromkeys(workspaces)]
    return [its[name] for name in names for its in found if name in its]


def _active(db: Connection, workspace: str, tools: Sequence[str]) -> dict[str, Memory]:
    named = {memory_id_of(workspace, tool): tool for tool in tools}
    rows = memories.load(db, workspace, list(named))
    return {named[row.memory.id]: row.memory for row in rows if row.memory.status == "active"}
