"""Reading guides. Neither read depends on how many calls there are."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.checks.stored import rules_of
from memory_ops.kinds.tool.guides.edition import edition_of, memory_id_of
from memory_ops.kinds.tool.guides.errors import notes_of_finding
from memory_ops.ledger import memories, workspaces
from memory_ops.memories.scope import has_expired
from memory_ops.memories.shared_text import Reader
from memory_ops.models.checks import ToolRule
from memory_ops.models.guides import Guide
from memory_ops.models.memories import Memory
from memory_ops.text.redaction import redact_name

_MOST_RULES = 5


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
        text=_with_rules(db, memory, rules_of(db, workspace, [tool])).content,
        bullets=bullets,
        findings=edition.findings if len(bullets) == len(edition.bullets) else [],
        verdicts=[] if workspaces.settings(db, workspace).review else edition.verdicts,
        judged_successes=edition.judged_successes,
        useless_outputs=edition.useless_outputs,
        updated_at=memory.updated_at,
    )


def guides_for(
    engine: Engine, workspaces: Sequence[str], tools: Sequence[str], reader: Reader | None = None
) -> list[Memory]:
    """In the order of `tools` and then of `workspaces`. Rules with no guide to be in come last."""
    names = list(dict.fromkeys(map(redact_name, tools)))
    found: list[dict[str, Memory]] = []
    alone: list[Memory] = []
    with engine.ledger.read() as db:
        for workspace in dict.fromkeys(workspaces):
            guides, rules = _active(db, workspace, names), rules_of(db, workspace, names, reader)
            for tool in dict.fromkeys(rule.tool for rule in rules):
                own = [rule for rule in rules if rule.tool == tool]
                if tool in guides:
                    guides[tool] = _with_rules(db, guides[tool], own)
                else:
                    alone += _as_memories(db, workspace, own[:_MOST_RULES])
            found.append(guides)
    return [its[name] for name in names for its in found if name in its] + alone


def _as_memories(db: Connection, workspace: str, rules: Sequence[ToolRule]) -> list[Memory]:
    rows = {
        row.memory.id: row.memory for row in memories.load(db, workspace, [r.id for r in rules])
    }
    return [
        rows[rule.id].model_copy(
            update={"when_to_use": f"Calling the tool `{rule.tool}`", "content": rule.text}
        )
        for rule in rules
        if rule.id in rows
    ]


def _with_rules(db: Connection, guide: Memory, rules: Sequence[ToolRule]) -> Memory:
    """They are put in as it is read, so that one that is edited or retired is so at once.

    A rule takes the place of a finding that rests on the same failures.
    """
    if not (rules := rules[:_MOST_RULES]):
        return guide
    lines, added = guide.content.split("\n"), []
    bullets = edition_of(db, guide.workspace, rules[0].tool).bullets.values()
    for rule in rules:
        added.append(f"- Rule: {' '.join(rule.text.split())}")
        for its in bullets:
            is_same = 2 * len({*its.calls} & {*rule.calls}) > len(its.calls)
            if its.kind == "finding" and is_same and (line := f"- [{its.id}] {its.text}") in lines:
                lines.remove(line)
                added[-1] += notes_of_finding(its.text)
    at = next((at for at, line in enumerate(lines) if line.startswith("- [b")), len(lines))
    lines[at:at] = added
    return guide.model_copy(update={"content": "\n".join(lines)})


def _active(db: Connection, workspace: str, tools: Sequence[str]) -> dict[str, Memory]:
    named = {memory_id_of(workspace, tool): tool for tool in tools}
    rows = memories.load(db, workspace, list(named))
    served = (row.memory for row in rows if row.memory.status == "active")
    return {named[memory.id]: memory for memory in served if not has_expired(memory)}
