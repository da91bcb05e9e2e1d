"""Adding its tools' rules to a playbook as it is served. They change with calls, not with runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.playbooks.episode import PLAYBOOK
from memory_ops.kinds.task.playbooks.lines import names_in
from memory_ops.kinds.task.playbooks.phrases import error_of_pitfall, is_pitfall
from memory_ops.kinds.tool.checks.stored import rules_of
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.shared_text import Reader
from memory_ops.models.checks import ToolRule

_MOST_RULES = 2


def with_rules(question: Question, items: Iterator[Ranked], reader: Reader) -> Iterator[Ranked]:
    """No mistake is warned of twice. An error's lesson or rule has its cause, and so goes first."""
    given = set(question.request.tools or ())  # their guides have their rules
    told: list[str] = []
    for item in items:
        memory = item.memory
        if memory.metadata.get("type") != PLAYBOOK:
            told.append(memory.when_to_use)
            yield item
            continue
        named = memory.metadata.get("tools")
        tools = [str(t) for t in named if t not in given] if isinstance(named, list) else []
        given.update(tools)
        own = memory.content.splitlines()
        with question.engine.ledger.read() as db:
            rules = _telling(rules_of(db, memory.workspace, tools, reader), own)
        told += [rule.text for rule in rules]
        lines = [line for line in own if not _is_told(line, rules, told)]
        lines += [f"- {rule.text}" for rule in rules]
        told += lines
        if len(lines) > 1 or lines == own:  # more than its heading
            yield replace(item, shown=memory.model_copy(update={"content": "\n".join(lines)}))
        else:
            leave_out("repeat", memory)


def _telling(rules: Sequence[ToolRule], lines: Sequence[str]) -> list[ToolRule]:
    kept: list[ToolRule] = []
    for rule in rules:
        is_known = rule.outcome != "error" and any(_covers(rule, line) for line in lines)
        if not is_known and not any(names_in(rule.text) <= names_in(its.text) for its in kept):
            kept.append(rule)
    return kept[:_MOST_RULES]


def _is_told(line: str, rules: Sequence[ToolRule], told: Sequence[str]) -> bool:
    error = error_of_pitfall(line)
    return any(_covers(rule, line) for rule in rules) or any(error in t for t in told if error)


def _covers(rule: ToolRule, line: str) -> bool:
    """Whether the line is a pitfall of the rule's tool, and names nothing that the rule doesn't."""
    return is_pitfall(line) and {rule.tool} < names_in(line) <= names_in(rule.text)
