"""Asking any OpenAI-compatible model for a typed reply."""

from limits.storage import Storage
from pydantic import BaseModel

from memory_ops.llm import prompt
from memory_ops.llm.base import Reply
from memory_ops.llm.completion import Completion, read_completion
from memory_ops.llm.dialect import Dialect
from memory_ops.llm.endpoint import Endpoint, RetryPolicy
from memory_ops.llm.errors import PromptTooLong
from memory_ops.llm.failures import Cause, Failure
from memory_ops.llm.rate_limiter import RateLimiter
from memory_ops.llm.replies import BadReply, parse
from memory_ops.models.errors import PermanentError, RetryableError, SettingsError
from memory_ops.models.jobs import Usage
from memory_ops.settings.llm import LLMSettings
from memory_ops.text.tokens import estimate_tokens

_OPENAI_URL = "https://api.openai.com/v1"
_RETRIES = RetryPolicy(tries=3, longest_wait=3)


class OpenAILLM:
    """Safe to share between threads.

    An answer and its one repair attempt each get `timeout_seconds`, retries included.
    """

    def __init__(self, settings: LLMSettings, counts: Storage | None = None) -> None:
        if not settings.model:
            raise SettingsError("No LLM is configured: set llm.model.", field="llm.model")
        self._model = settings.model
        self._timeout = settings.timeout_seconds
        self._dialect = Dialect(settings)
        self._rate_limiter = RateLimiter(settings, counts)
        base_url = settings.base_url or _OPENAI_URL
        self._endpoint = Endpoint("llm", base_url, settings.api_key, _RETRIES)

    @property
    def model(self) -> str:
        return self._model

    def data_budget(self, instructions: str, reply: type[BaseModel]) -> int:
        """It may be smaller after a `PromptTooLong`, if the provider named its real window."""
        room = self._dialect.window - self._dialect.output_tokens
        return max(room - prompt.overhead_tokens(instructions, reply), 0)

    def ask(self, instructions: str, data: str, reply: type[Reply], usage: Usage) -> Reply:
        try:
            return _reply(self._complete(instructions, data, reply, usage), reply)
        except BadReply as bad:
            first = bad
        try:
            return _reply(self._complete(instructions, data, reply, usage, first), reply)
        except BadReply as second:
            if first.truncated and second.truncated:
                # The queue could only send the same two prompts again, at full price.
                raise PermanentError(
                    f"The LLM's reply ran past {self._dialect.output_tokens} tokens, also when"
                    " asked to be brief: raise llm.max_output_tokens, or turn the model's"
                    " thinking off in llm.extra_body.",
                    code="llm_reply_truncated",
                ) from None
            raise RetryableError(
                f"The LLM's reply was unusable, also when asked again: {second}."
                " If this keeps happening, choose a stronger llm.model.",
                code="llm_bad_reply",
            ) from None

    def close(self) -> None:
        """Free the connections. Calls in flight, and later ones, end as an `Outage`."""
        self._endpoint.close()

    def _complete(
        self,
        instructions: str,
        data: str,
        reply: type[BaseModel],
        usage: Usage,
        bad: BadReply | None = None,
    ) -> Completion:
        """Send the request, and again for as long as a refusal shows how to change it."""
        self._check_fit(instructions, data, reply)
        messages = prompt.messages(instructions, data, reply, bad)
        prompt_tokens = prompt.overhead_tokens(instructions, reply) + estimate_tokens(data)
        self._rate_limiter.wait(prompt_tokens + self._dialect.output_tokens)
        deadline = self._endpoint.deadline(self._timeout)
        body, unformatted = self._dialect.request(messages, reply), False
        while True:
            outcome = self._endpoint.post("chat/completions", body, deadline, usage)
            if not isinstance(outcome, Failure):
                if unformatted:
                    self._dialect.keep_unformatted(reply)
                return read_completion(outcome)
            self._dialect.learn(body, outcome)
            refused, body = body, self._dialect.request(messages, reply, unformatted)
            if body == refused and outcome.cause is Cause.REQUEST_REFUSED:
                # It gave no reason that we know, and the schema is what is most often refused.
                body, unformatted = self._dialect.request(messages, reply, unformatted=True), True
            if outcome.transient or body == refused:
                raise self._endpoint.error(outcome, data)
            self._check_fit(instructions, data, reply)

    def _check_fit(self, instructions: str, data: str, reply: type[BaseModel]) -> None:
        # Ollama cuts a long prompt without a word, so it must not be sent.
        tokens, budget = estimate_tokens(data), self.data_budget(instructions, reply)
        if tokens > budget:
            raise PromptTooLong(
                f"The text has about {tokens} tokens, and a window of {self._dialect.window} leaves"
                f" room for {budget}: check llm.context_tokens and llm.max_output_tokens."
            )


def _reply(completion: Completion, reply: type[Reply]) -> Reply:
    if completion.filtered:
        raise Failure(Cause.CONTENT_FILTERED).error("llm")
    if completion.refused:
        raise PermanentError(
            "The LLM declined to work on this text. Another llm.model may not.", code="llm_refused"
        )
    if completion.finish_reason == "length":
        raise BadReply("it was cut off at llm.max_output_tokens", truncated=True)
    return parse(completion.text, reply)
