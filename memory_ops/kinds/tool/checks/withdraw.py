"""Deriving rules again in the transaction that takes calls back."""

from collections.abc import Collection

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.checks.observations import Observer
from memory_ops.kinds.tool.checks.stored import stored_rules
from memory_ops.kinds.tool.checks.update import Update, store, work_out
from memory_ops.kinds.tool.ledger import rule_schedule, rules, tool_stats
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Stored
from memory_ops.memories.kind import Erasing, Reverting
from memory_ops.memories.shared_text import Reader, may_show


def revert_rules(engine: Engine, revert: Reverting, tools: Collection[str]) -> None:
    db, workspace = revert.db, revert.workspace
    for tool in _with_rules(db, workspace, tools):
        update = _without_the_calls(engine, db, workspace, tool)
        stored = store(db, workspace, update, revert.by)
        revert.result.created += stored.created
        revert.result.updated += stored.updated
        revert.touched.update(stored.updated)


def erase_from_rules(erasure: Erasing, tools: Collection[str]) -> None:
    """A rule that the other calls bear out stays, less its history. Any other is deleted."""
    db, workspace = erasure.db, erasure.workspace
    for tool in _with_rules(db, workspace, tools):
        known = stored_rules(db, workspace, [tool], active=False)
        learned = {its.id: its for its in known if its.stored.memory.author != "direct"}
        update = _without_the_calls(erasure.engine, db, workspace, tool)
        result = store(db, workspace, update, erasure.job_id)
        erasure.updated.update(result.created, result.updated)
        gone = [id_ for id_ in update.unfounded if id_ in learned]
        gone += [i for i, its in learned.items() if its.is_written and _is_private(its.stored)]
        rules.delete(db, workspace, gone)
        erasure.delete_memories(gone)
        for stored in memories.load(db, workspace, list(learned)):
            if _is_private(stored) or _is_private(learned[stored.memory.id].stored):
                erasure.drop_text_edits(stored)
            erasure.cut_history(stored.memory.id)
    for tool in tools:
        if tool_stats.overall(db, workspace, tool) is None:
            rule_schedule.delete(db, workspace, tool)


def _is_private(stored: Stored) -> bool:
    """Whether a person who edited it may have started from the words of one user."""
    quotes = stored.private.quotes if stored.private else ()
    return not all(may_show(quote, Reader()) for quote in quotes)


def _with_rules(db: Connection, workspace: str, tools: Collection[str]) -> list[str]:
    found = stored_rules(db, workspace, sorted(tools), active=False)
    return sorted({its.rule.tool for its in found})


def _without_the_calls(engine: Engine, db: Connection, workspace: str, tool: str) -> Update:
    observer = Observer(db, workspace, engine.settings.task.success_threshold)
    update = work_out(observer, tool)
    rules.save_facts(db, workspace, observer.new_facts)
    return update
