"""What a part's handler is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import BaseModel
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.budget import check_budget
from memory_ops.ledger import parts
from memory_ops.ledger.parts import Part, QueueName
from memory_ops.llm.base import LLM, Reply
from memory_ops.llm.window import Window
from memory_ops.models.errors import PermanentError, RemqError
from memory_ops.models.jobs import JobResult, Usage
from memory_ops.models.turn import in_turn
from memory_ops.settings.steps import LLMStep

Commit = Callable[[Connection], JobResult]
"""A handler does its slow work first, and returns this to be run in one fenced transaction."""


class ClaimLost(RemqError):
    """The part was cancelled or given to another worker, so its work is dropped."""


class Deferred(RemqError):
    """Nothing is wrong, but the part must be run again later, or in another queue."""

    def __init__(self, *, delay: float = 0, queue: QueueName | None = None) -> None:
        super().__init__("the part has to wait")
        self.delay = delay
        self.queue = queue


@dataclass(frozen=True)
class Work:
    engine: Engine
    part: Part
    usage: Usage = field(default_factory=Usage)

    def check_held(self) -> None:
        with self.engine.ledger.read() as db:
            if not parts.is_held(db, self.part):
                raise ClaimLost("the part is no longer ours")

    def window(self, step: LLMStep) -> Window | None:
        """The step's LLM and prompt, or None if the part is to do without that step.

        Take every step's window before the first call, since a spent budget stops the part here.
        """
        llm = self.engine.llm_for(step)
        if llm is None:
            if step.enabled and self.part.queue == "llm":
                raise PermanentError(
                    "the job was accepted for an LLM, but this worker has none: set llm.model "
                    "for the workers too, then retry the job",
                    code="llm_not_configured",
                )
            return None
        if self.part.queue != "llm":
            raise Deferred(queue="llm")
        check_budget(self.engine, self.part.workspace)
        return Window(_WhileHeld(llm, self), step.instructions, self.usage)


@dataclass(frozen=True)
class _WhileHeld:
    """Threads can't be interrupted, so a cancelled part stops before its next call."""

    llm: LLM
    work: Work

    @property
    def model(self) -> str:
        return self.llm.model

    def data_budget(self, instructions: str, reply: type[BaseModel]) -> int:
        return self.llm.data_budget(instructions, reply)

    def ask(self, instructions: str, data: str, reply: type[Reply], usage: Usage) -> Reply:
        self.work.check_held()
        with in_turn(None):
            return self.llm.ask(instructions, data, reply, usage)

    def close(self) -> None:
        """The engine owns the connection."""
