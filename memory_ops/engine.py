"""The parts that every operation works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from memory_ops.embedding.base import Embedder
from memory_ops.embedding.make import make_embedder
from memory_ops.index.base import Index
from memory_ops.index.make import open_index
from memory_ops.ledger.database import Ledger, open_ledger
from memory_ops.ledger.parts import QueueName
from memory_ops.llm.base import LLM
from memory_ops.models.helper import Helper
from memory_ops.models.turn import Turn
from memory_ops.settings import Settings
from memory_ops.settings.steps import LLMStep


@dataclass(frozen=True)
class Engine:
    settings: Settings
    ledger: Ledger
    index: Index
    embedder: Embedder
    llm: LLM | None
    step_llms: Mapping[type[LLMStep], LLM]
    kinds: Sequence[object]
    """Of memory. They are made of higher floors, which read them through `kinds_of`."""
    notify_workers: Callable[[QueueName, str], None] = lambda queue, workspace: None
    """Says that a workspace may have a part ready. It never blocks or raises, and may be lost."""
    reading: Turn = field(default_factory=Turn)
    """Retrievals take turns among themselves, and never wait for a part's."""
    helper: Helper = field(default_factory=Helper)

    def llm_for(self, step: LLMStep) -> LLM | None:
        """None if the step is off, or there is no LLM."""
        return self.step_llms.get(type(step), self.llm) if self.llm and step.enabled else None

    def queue_for(self, step: LLMStep) -> QueueName:
        return "llm" if self.llm_for(step) else "direct"

    def close(self) -> None:
        for llm in filter(None, [self.llm, *self.step_llms.values()]):
            llm.close()
        self.helper.close()
        self.index.close()
        self.ledger.close()


def open_with_kinds(settings: Settings, kinds: Sequence[object]) -> Engine:
    llm: LLM | None = None
    step_llms: Mapping[type[LLMStep], LLM] = {}
    if settings.llm.model:
        from memory_ops.llm.steps import open_llms

        llm, step_llms = open_llms(settings)
    return Engine(
        settings=settings,
        ledger=open_ledger(settings),
        index=open_index(settings.index, settings.data_dir / "index"),
        embedder=make_embedder(settings.embedding),
        llm=llm,
        step_llms=step_llms,
        kinds=kinds,
    )
