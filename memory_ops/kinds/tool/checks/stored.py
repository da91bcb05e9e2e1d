"""Reading rules. It takes two indexed queries, however many calls there are."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError
from sqlalchemy import Connection

from memory_ops.kinds.tool.ledger import rules
from memory_ops.kinds.tool.ledger.rules import Backing
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Stored
from memory_ops.memories.shared_text import Reader, may_show, shown
from memory_ops.models.checks import ToolRule
from memory_ops.models.conditions import Rule

_CALLS_SHOWN = 10


@dataclass(frozen=True)
class StoredRule:
    stored: Stored
    backing: Backing
    rule: Rule
    is_written: bool
    """A person gave its conditions, so no call changes or retires it."""

    @property
    def id(self) -> str:
        return self.stored.memory.id

    @property
    def served(self) -> Rule:
        """The conditions that its text speaks of. It warns only where `rule` holds too."""
        is_held = self.backing.approved and not self.is_written and keeps_conditions(self.stored)
        return Rule.model_validate(self.backing.approved) if is_held else self.rule

    def for_reader(self, reader: Reader) -> ToolRule | None:
        """None if too little of it may be shown to them."""
        memory, private = self.stored.memory, self.stored.private
        text = shown(private, reader).content if private else memory.content
        if text is None:
            return None
        anyone = Reader(single_user=bool(private and private.single_user))
        is_open = self.is_written or not private or all(may_show(q, anyone) for q in private.quotes)
        conditions = self.served.model_dump(mode="json", exclude_defaults=True).get(
            "conditions", []
        )
        return ToolRule(
            id=memory.id,
            tool=self.rule.tool,
            text=text,
            when=conditions if is_open else None,
            outcome=self.rule.outcome,
            author=memory.author,
            failed=self.backing.failed,
            of=self.backing.of,
            calls=list(self.backing.calls[-_CALLS_SHOWN:]),
            stopped=memory.outcomes.stopped,
        )


def keeps_conditions(stored: Stored) -> bool:
    """Under review: whether its text may describe other conditions than calls now teach."""
    state = stored.review
    is_behind = bool(state and (state.is_behind or "when_to_use" in stored.edits))
    return is_behind and stored.memory.status == "active"


def rules_of(
    db: Connection, workspace: str, tools: Sequence[str], reader: Reader | None = None
) -> list[ToolRule]:
    """The active rules of these tools, as `reader` may see them. The default is anyone."""
    found = stored_rules(db, workspace, tools, active=True)
    return [rule for its in found if (rule := its.for_reader(reader or Reader()))]


def stored_rules(
    db: Connection, workspace: str, tools: Sequence[str], *, active: bool
) -> list[StoredRule]:
    """What people wrote comes first, then the rules of errors, then those of failed runs."""
    rows = memories.rules_for(db, workspace, list(dict.fromkeys(tools)), active=active)
    backings = rules.backings(db, workspace, [row.memory.id for row in rows])
    found = filter(None, (_read(row, backings[row.memory.id]) for row in rows))
    return sorted(
        found, key=lambda r: (not r.is_written, r.rule.outcome != "error", -r.backing.failed, r.id)
    )


def _read(stored: Stored, backing: Backing) -> StoredRule | None:
    metadata = stored.memory.metadata
    is_written = "when" in metadata
    data = (
        {"tool": metadata["tool"], "conditions": metadata["when"]} if is_written else backing.rule
    )
    try:
        return StoredRule(stored, backing, Rule.model_validate(data), is_written)
    except ValidationError:  # an import doesn't check metadata, and such a memory is only a note
        return None
