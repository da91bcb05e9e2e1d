"""Opening the main LLM, and those of the steps that have their own."""

from limits.storage import Storage

from memory_ops.llm.base import LLM, Reply
from memory_ops.llm.client import OpenAILLM
from memory_ops.llm.rate_limiter import open_counts
from memory_ops.models.errors import RemqError
from memory_ops.models.jobs import Usage
from memory_ops.settings import Settings
from memory_ops.settings.flows import ReadPathStep
from memory_ops.settings.llm import LLMSettings
from memory_ops.settings.steps import LLMStep

_AGENT_WAITS_SECONDS = 8


def open_llms(settings: Settings) -> tuple[LLM, dict[type[LLMStep], LLM]]:
    broker = settings.broker_url if settings.distributed else None
    # One for all, so that steps which use one model share its rates.
    counts = open_counts(broker.get_secret_value() if broker else None)
    own: dict[type[LLMStep], LLM] = {
        type(step): _StepLLM(name, _settings_of(step, settings.llm), counts)
        for name, step in settings.flows.llm_steps()
        if step.llm or isinstance(step, ReadPathStep)
    }
    return OpenAILLM(settings.llm, counts), own


def _settings_of(step: LLMStep, main: LLMSettings) -> LLMSettings:
    its = step.llm.over(main) if step.llm else main
    has_own_timeout = step.llm and "timeout_seconds" in step.llm.model_fields_set
    if isinstance(step, ReadPathStep) and not has_own_timeout:
        timeout = min(its.timeout_seconds, _AGENT_WAITS_SECONDS)
        return its.model_copy(update={"timeout_seconds": timeout})
    return its


class _StepLLM(OpenAILLM):
    """Errors point to settings under `llm`, so these also say whose."""

    def __init__(self, step: str, settings: LLMSettings, counts: Storage) -> None:
        super().__init__(settings, counts)
        self._step = step

    def ask(self, instructions: str, data: str, reply: type[Reply], usage: Usage) -> Reply:
        try:
            return super().ask(instructions, data, reply, usage)
        except RemqError as error:
            error.args = (f"{self._step}.llm: {error}",)
            raise
