"""LLM calls on the read path, which spend from the workspace's daily budget as its jobs do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import structlog
from pydantic import BaseModel

from memory_ops.engine import Engine
from memory_ops.jobs.budget import charge, check_budget
from memory_ops.llm.base import LLM, Reply
from memory_ops.models.errors import RemqError
from memory_ops.models.jobs import Usage
from memory_ops.models.retrieval import FailedStep
from memory_ops.models.turn import in_turn

log = structlog.get_logger()

T = TypeVar("T")
StepName = Literal["build_query", "rerank", "rewrite"]


@dataclass
class Meter:
    """One retrieval's spending. Once it has made a call it may finish."""

    engine: Engine
    workspace: str
    begun: bool = False
    failed: list[FailedStep] = field(default_factory=list)

    def attempt(self, name: StepName, work: "Callable[[MeteredStep], T]") -> T | None:
        """None if the step is off, or if it fails: the agent still needs its memories."""
        step = getattr(self.engine.settings.flows.retrieval, name)
        if (llm := self.engine.llm_for(step)) is None:
            return None
        try:
            return work(MeteredStep(self, llm, step.instructions))
        except RemqError as error:
            log.warning("retrieval_step_failed", step=name, code=error.code)
            self.failed.append(FailedStep(step=name, code=error.code, message=str(error)))
            return None


@dataclass(frozen=True)
class MeteredStep:
    meter: Meter
    llm: LLM
    instructions: str

    def data_budget(self, reply: type[BaseModel]) -> int:
        return self.llm.data_budget(self.instructions, reply)

    def ask(self, data: str, reply: type[Reply]) -> Reply:
        meter, usage = self.meter, Usage()
        if not meter.begun:
            check_budget(meter.engine, meter.workspace)
            meter.begun = True
        try:
            with in_turn(None):
                return self.llm.ask(self.instructions, data, reply, usage)
        finally:
            log.info("retrieval_llm_used", model=self.llm.model, **usage.model_dump())
            with meter.engine.ledger.write(meter.workspace) as db:
                charge(db, meter.workspace, usage)
