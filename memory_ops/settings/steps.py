"""The kinds of step that a flow is made of."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import PrivateAttr, field_validator, model_validator

from memory_ops.settings.llm import StepLLMSettings
from memory_ops.settings.prompts import built_in, checked, read_prompt
from memory_ops.settings.section import Section


class Step(Section):
    enabled: bool = True


class FixedStep(Step):
    """It has the switch so that whoever tries it is told why not."""

    why: ClassVar[str]

    @field_validator("enabled")
    @classmethod
    def _stays_on(cls, enabled: bool) -> bool:
        if not enabled:
            raise ValueError(f"this step cannot be switched off: {cls.why}")
        return enabled


class PromptedStep(Step):
    default_prompt: ClassVar[tuple[str, str]]
    """The package whose prompts/ holds it, and its name."""
    reply_fields: ClassVar[tuple[str, ...]]
    """Those that a model can't fill well from the schema alone."""

    prompt: str | None = None
    prompt_file: Path | None = None
    _replacement: str | None = PrivateAttr(None)

    @property
    def instructions(self) -> str:
        return self._replacement or built_in(*self.default_prompt)

    @model_validator(mode="after")
    def _load_prompt(self) -> Self:
        if self.prompt is not None and self.prompt_file:
            raise ValueError("give prompt or prompt_file, not both")
        text = read_prompt(self.prompt_file) if self.prompt_file else self.prompt
        if text is not None and self._replacement is None:
            self._replacement = checked(text, built_in(*self.default_prompt), self.reply_fields)
        return self


class LLMStep(PromptedStep):
    """A step that makes calls of its own."""

    llm: StepLLMSettings | None = None
