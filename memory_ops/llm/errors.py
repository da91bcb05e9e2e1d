"""LLM failures that a caller can do something about."""

from memory_ops.models.errors import PermanentError


class PromptTooLong(PermanentError):
    """The prompt doesn't fit the model's real window. A shorter one might."""

    code = "llm_prompt_too_long"


class Rejected(Exception):
    """Why one item of a reply isn't stored. Only a skip with a `text` may quote the item."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
