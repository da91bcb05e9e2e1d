"""Stored calls as the learner takes them. Their facts are read from their runs once, if needed."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from memory_ops.kinds.tool.excerpts import kept_input
from memory_ops.kinds.tool.ledger import rules
from memory_ops.kinds.tool.ledger.rules import CallRow
from memory_ops.kinds.tool.rules.facts import FACTS_VERSION, facts_of_call, facts_of_run, task_of
from memory_ops.kinds.tool.rules.matching import Facts, Observation
from memory_ops.ledger import sources
from memory_ops.models.ids import digest
from memory_ops.models.messages import Message
from memory_ops.models.quotes import origin_of
from memory_ops.traces.steps import steps_of


@dataclass
class Observer:
    db: Connection
    workspace: str
    success_threshold: float
    new_facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """To be saved, by call id. A run's calls of other tools are here too."""

    def observe(self, calls: Sequence[CallRow]) -> list[Observation]:
        unread = {c.source_id for c in calls if c.source_id and self._stored(c) is None}
        for source_id in sorted(unread):
            self._read_run(source_id)
        return [self._observation(call) for call in calls]

    def run_failed(self, call: CallRow) -> bool | None:
        return None if call.score is None else call.score < self.success_threshold

    def _observation(self, call: CallRow) -> Observation:
        run, facts = call.source_id or call.id, self._stored(call)
        read = self.new_facts.get(call.id) or call.facts or {}
        return Observation(
            id=call.id,
            facts=facts_of_call(call.tool, call.input) if facts is None else facts,
            error=call.error_class,
            run=run,
            task=call.task_id or read.get("task") or (digest(call.task) if call.task else run),
            origin=origin_of(call.user, call.task_id, call.task),
            run_failed=self.run_failed(call),
        )

    def _stored(self, call: CallRow) -> Facts | None:
        stored = self.new_facts.get(call.id) or call.facts
        return stored["facts"] if stored and stored.get("version") == FACTS_VERSION else None

    def _read_run(self, source_id: str) -> None:
        content = sources.contents(self.db, self.workspace, [source_id]).get(source_id, {})
        messages = [Message(**message) for message in content.get("messages", ())]
        steps, alike = steps_of(messages), defaultdict[str, deque[Facts]](deque)
        for step, facts in zip(steps, facts_of_run(messages, steps), strict=True):
            if facts is not None:
                alike[digest([step.tool, kept_input(step.arguments)])].append(facts)
        calls = rules.calls_with(self.db, self.workspace, "source_id", [source_id])
        task = task_of(messages, steps, calls[0].user) if messages and calls else None
        for call in calls:
            # None are left of a run that has expired.
            own = alike[digest([call.tool, call.input])]
            facts = own.popleft() if own else facts_of_call(call.tool, call.input)
            if self._stored(call) is None:
                self.new_facts[call.id] = {"version": FACTS_VERSION, "facts": facts, "task": task}
