"""The request that this provider accepts, by its profile and by what it has refused."""

import re
import threading
from functools import cache

import structlog
from pydantic import BaseModel

from memory_ops.llm.completion import Document
from memory_ops.llm.failures import Cause, Failure
from memory_ops.llm.providers import Quirk, anyones, profile_of
from memory_ops.settings.llm import MIN_PROMPT_TOKENS, LLMSettings

log = structlog.get_logger()

_DEFAULT_OUTPUT_TOKENS = 4_000
_LARGEST_BOUND = 1_000
_JSON_MODE = r"response.?format|response.?schema|json.?(schema|object|mode)"
_BAD_SCHEMA = anyones(lambda words: words.bad_schema)
_STREAM_ONLY = anyones(lambda words: words.stream_only)
_STATED_WINDOW = re.compile(
    rf"(?:{anyones(lambda words: words.before_window)})(\d{{3,9}})", re.IGNORECASE
)


class Dialect:
    """Quirks are only ever added, so threads that learn at the same time agree."""

    def __init__(self, settings: LLMSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._profile = profile_of(settings)
        self._quirks = self._profile.quirks
        self._unformatted: frozenset[type[BaseModel]] = frozenset()
        self.window = settings.context_tokens
        if "context_tokens" not in settings.model_fields_set:
            self.window = self._profile.context_tokens or self.window

    @property
    def output_tokens(self) -> int:
        chosen, window = self._settings.max_output_tokens, self.window
        if chosen and chosen <= window - MIN_PROMPT_TOKENS:
            return chosen
        return min(chosen or _DEFAULT_OUTPUT_TOKENS, window // 4)

    def request(
        self, messages: list[dict[str, str]], reply: type[BaseModel], unformatted: bool = False
    ) -> Document:
        """`unformatted` leaves the reply's schema to the prompt alone."""
        quirks, profile = self._quirks, self._profile
        if unformatted or reply in self._unformatted:
            quirks |= {Quirk.NO_JSON_SCHEMA, Quirk.NO_JSON_OBJECT}
        # max_tokens comes first because DeepSeek and Ollama silently ignore the newer name.
        limit = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
        body: Document = {"model": self._settings.model, "messages": messages}
        body[limit] = self.output_tokens
        if Quirk.NO_TEMPERATURE not in quirks:
            chosen = self._settings.temperature
            body["temperature"] = profile.temperature if chosen is None else chosen
        if Quirk.NO_REASONING_EFFORT not in quirks:
            body["reasoning_effort"] = profile.reasoning_effort
        if Quirk.THINKING_OFF in quirks and Quirk.ALWAYS_THINKS not in quirks:
            body["enable_thinking"] = False
        if Quirk.STREAM_ONLY in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_USAGE not in quirks:
                body["stream_options"] = {"include_usage": True}
        if Quirk.NO_JSON_SCHEMA not in quirks:
            body["response_format"] = _schema_format(reply)
        elif Quirk.NO_JSON_OBJECT not in quirks:
            body["response_format"] = {"type": "json_object"}
        body |= self._settings.extra_body
        return {name: value for name, value in body.items() if value is not None}

    def keep_unformatted(self, reply: type[BaseModel]) -> None:
        """For this reply only: a provider that balks at one schema may take another."""
        with self._lock:
            self._unformatted |= {reply}
        log.info("llm_request_adapted", quirk="unformatted", reply=reply.__name__)

    def learn(self, sent: Document, failure: Failure) -> None:
        """Change later requests, if `failure` says what was wrong with `sent`."""
        with self._lock:
            if failure.cause is Cause.PROMPT_TOO_LONG:
                stated = _STATED_WINDOW.search(failure.text)
                # An error may echo the prompt, and agents' runs are full of such messages.
                echoed = stated and any(stated[0] in m["content"] for m in sent["messages"])
                if stated and not echoed and int(stated[1]) < self.window:
                    self.window = int(stated[1])
                    log.warning("llm_window_lowered", context_tokens=self.window)
            elif failure.cause is Cause.REQUEST_REFUSED:
                quirk = self._quirk(sent, failure)
                if quirk and quirk not in self._quirks:
                    self._quirks |= {quirk}
                    log.info("llm_request_adapted", quirk=str(quirk))

    def _quirk(self, sent: Document, failure: Failure) -> Quirk | None:
        """Judged by what was sent, so that many refusals of one request are one step down."""
        if "max_tokens" in sent and failure.says(r"(use|try) \W?max_completion_tokens"):
            return Quirk.MAX_COMPLETION_TOKENS
        if "temperature" in sent and failure.says("temperature"):
            return Quirk.NO_TEMPERATURE
        if failure.says("enable_thinking") and "enable_thinking" not in self._settings.extra_body:
            if "enable_thinking" in sent:
                return Quirk.ALWAYS_THINKS
            if Quirk.ALWAYS_THINKS not in self._quirks:
                return Quirk.THINKING_OFF
        if "reasoning_effort" in sent and failure.says(r"reasoning|\bthink"):
            return Quirk.NO_REASONING_EFFORT
        if "stream" not in sent and failure.says(_STREAM_ONLY):
            return Quirk.STREAM_ONLY
        if "stream_options" in sent and failure.says("stream_options"):
            return Quirk.NO_STREAM_USAGE
        if failure.says(_JSON_MODE) or failure.says(_BAD_SCHEMA):
            match sent.get("response_format"):
                case {"type": "json_schema"}:
                    return Quirk.NO_JSON_SCHEMA
                case {"type": "json_object"}:
                    return Quirk.NO_JSON_OBJECT
        return None


@cache
def _schema_format(reply: type[BaseModel]) -> Document:
    from openai import pydantic_function_tool

    # The package's one public way to a strict schema: all fields required, no others allowed.
    schema = _without_large_bounds(pydantic_function_tool(reply)["function"]["parameters"])
    name = re.sub(r"[^A-Za-z0-9_-]", "_", reply.__name__)[:64]
    return {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}


def _without_large_bounds(schema: object) -> object:
    """llama.cpp unrolls a bound, and silently drops the whole schema if one is too large."""
    if isinstance(schema, list):
        return [_without_large_bounds(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_large_bounds(value)
        for key, value in schema.items()
        if not (
            key in ("maxLength", "maxItems") and isinstance(value, int) and value > _LARGEST_BOUND
        )
    }
