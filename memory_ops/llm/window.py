"""Asking an LLM whose real window may be smaller than its settings say."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from memory_ops.llm.base import LLM, Reply
from memory_ops.llm.errors import PromptTooLong
from memory_ops.models.jobs import Usage
from memory_ops.text.tokens import estimate_tokens

_MAX_SHRINKS = 4
_SHRINK = 0.6
_MIN_BUDGET = 200
_SMALL_BUDGET = 4_000


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


Data = TypeVar("Data", bound=_HasText)


class Window:
    """One step's calls in one part. It remembers how much data proved to be too much."""

    def __init__(self, llm: LLM, instructions: str, usage: Usage) -> None:
        self._llm = llm
        self._instructions = instructions
        self._usage = usage
        self._ceilings: list[int] = []

    @property
    def model(self) -> str:
        return self._llm.model

    def is_small(self, reply: type[Reply]) -> bool:
        return self._llm.data_budget(self._instructions, reply) < _SMALL_BUDGET

    def ask(
        self, reply: type[Reply], fitted: Callable[[int], Data], *more_instructions: str
    ) -> tuple[Data, Reply]:
        """Ask about what `fitted` makes for a budget in tokens, and less if that is too long."""
        prompt = "\n".join([self._instructions, *more_instructions])
        while True:
            budget = min([self._llm.data_budget(prompt, reply), *self._ceilings])
            if budget < _MIN_BUDGET:
                raise PromptTooLong(
                    f"The LLM's window leaves room for only {budget} tokens beside the prompt:"
                    " check llm.context_tokens and llm.max_output_tokens."
                )
            data = fitted(budget)
            try:
                return data, self._llm.ask(prompt, data.text, reply, self._usage)
            except PromptTooLong:
                if len(self._ceilings) == _MAX_SHRINKS:
                    raise
                self._ceilings.append(int(min(budget, estimate_tokens(data.text)) * _SHRINK))
