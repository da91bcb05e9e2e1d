"""Why a request failed, and the error that says so. Shared by chat and embeddings."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from memory_ops.llm.errors import PromptTooLong
from memory_ops.llm.providers import anyones
from memory_ops.models.errors import Outage, PermanentError, RemqError, RetryableError
from memory_ops.models.plain_json import plain_text
from memory_ops.text.redaction import redact

_QUOTE_CHARS = 300
_ECHO_CHARS = 16


class Cause(StrEnum):
    """Each is the end of an error code, after `llm_` or `embedding_`."""

    UNREACHABLE = auto()
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()
    TIMEOUT = auto()
    CONNECTION_LOST = auto()
    SERVER_ERROR = auto()
    BAD_REPLY = auto()
    KEY_REFUSED = auto()
    BILLING = auto()
    MODEL_NOT_FOUND = auto()
    BAD_URL = auto()
    CONTENT_FILTERED = auto()
    REQUEST_REFUSED = auto()
    PROMPT_TOO_LONG = auto()


_ERRORS: dict[Cause, tuple[type[RemqError], str]] = {
    Cause.UNREACHABLE: (Outage, "cannot be reached: check that it is up, and {0}.base_url"),
    Cause.RATE_LIMITED: (Outage, "is limiting the rate of requests"),
    Cause.UNAVAILABLE: (Outage, "is down or overloaded"),
    Cause.TIMEOUT: (RetryableError, "did not answer in time: see {0}.timeout_seconds"),
    Cause.CONNECTION_LOST: (RetryableError, "broke off before its answer was complete"),
    Cause.SERVER_ERROR: (RetryableError, "failed"),
    Cause.BAD_REPLY: (RetryableError, "did not answer as OpenAI's API does: check {0}.base_url"),
    Cause.KEY_REFUSED: (PermanentError, "refused access: check {0}.api_key"),
    Cause.BILLING: (PermanentError, "wants payment: check the account behind {0}.api_key"),
    Cause.MODEL_NOT_FOUND: (PermanentError, "does not offer the model: check {0}.model"),
    Cause.BAD_URL: (PermanentError, "has no such route: check {0}.base_url (most end in /v1)"),
    Cause.CONTENT_FILTERED: (PermanentError, "blocked the text with its content filter"),
    Cause.REQUEST_REFUSED: (PermanentError, "refused the request: check {suspects}"),
    Cause.PROMPT_TOO_LONG: (PromptTooLong, "found the input too long: check {window}"),
}
_SETTINGS = {
    "llm": {
        "suspects": "llm.model, llm.max_output_tokens and llm.extra_body",
        "window": "that llm.context_tokens is the model's real window",
    },
    "embedding": {
        "suspects": "embedding.model and embedding.dimensions",
        "window": "embedding.model",
    },
}

_OVERFLOW = anyones(lambda words: words.too_long)
_FILTER = anyones(lambda words: words.filtered)
_UNPAID = anyones(lambda words: words.unpaid)
_BAD_KEY = r"api.?key.{0,20}(not valid|invalid|expired)|(invalid|incorrect|valid).api.?key"
_NO_MODEL = (
    r"model_not_found|deploymentnotfound|not a valid model|(unknown|invalid) model"
    r"|\bmodels?\b.{0,120}(not found|not exist)"
)


@dataclass(frozen=True)
class Failure:
    cause: Cause
    status: int | None = None
    text: str = ""
    """The provider's own words. They may quote the prompt or the key."""
    retry_after: float | None = None
    model_ran: bool = False
    """Whether the model may have worked on the request, which then counts as a call."""

    @property
    def transient(self) -> bool:
        return issubclass(_ERRORS[self.cause][0], RetryableError)

    def says(self, pattern: str) -> bool:
        return _found(pattern, self.text)

    def error(self, section: str, sent: str = "", api_key: str | None = None) -> RemqError:
        """The error to raise. `section` is `llm` or `embedding`; `sent` is the user's text."""
        family, advice = _ERRORS[self.cause]
        name = "LLM" if section == "llm" else section
        message = f"The {name} endpoint {advice.format(section, **_SETTINGS[section])}."
        # A filter's message tends to quote the very words that it objects to.
        quote = "" if self.cause is Cause.CONTENT_FILTERED else _quotable(self.text, sent, api_key)
        status = f"HTTP {self.status}" if self.status else ""
        if evidence := ": ".join(filter(None, [status, quote])):
            message += f" ({evidence})"
        code = f"{section}_{self.cause}"
        if issubclass(family, RetryableError):
            return family(message, code=code, retry_after=self.retry_after)
        return family(message, code=code)


CLOSED = Failure(Cause.UNREACHABLE, text="the client was closed")


def without_quote(message: str) -> str:
    """An error's message less the provider's own words, which may echo one of the prompt's."""
    return re.sub(r"(?s)(\(HTTP \d+): .*\)", r"\1)", message)


def classify(status: int, text: str, retry_after: float | None) -> Cause:
    """By message as well as by status, because providers disagree on what a status means."""
    if status == 402:
        return Cause.BILLING if retry_after is None else Cause.RATE_LIMITED
    if status == 401:
        return Cause.KEY_REFUSED
    if _found(_UNPAID, text):
        return Cause.BILLING
    if status == 413 or _found(_OVERFLOW, text):
        return Cause.PROMPT_TOO_LONG
    if status == 429:
        return Cause.RATE_LIMITED
    if status in (502, 503, 529):
        return Cause.UNAVAILABLE
    if _found(_FILTER, text):
        return Cause.CONTENT_FILTERED
    if _found(r"rate.?limit|throttling|insufficient_quota", text):
        return Cause.RATE_LIMITED
    if status in (408, 504):
        return Cause.TIMEOUT
    if status == 409 or (status >= 500 and status != 501):
        return Cause.SERVER_ERROR
    if _found(_NO_MODEL, text) or (status == 404 and _found(r"\bmodel\b", text)):
        return Cause.MODEL_NOT_FOUND
    if status == 403 or _found(_BAD_KEY, text):
        return Cause.KEY_REFUSED
    if status < 400 or status in (404, 405):
        return Cause.BAD_URL
    return Cause.REQUEST_REFUSED


def _found(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def _quotable(text: str, sent: str, api_key: str | None) -> str:
    """One short printable line, without secrets and without passages of what was sent."""
    if api_key:
        text = text.replace(api_key, "[key]")
    text = _one_line(redact(plain_text(text)))[: _QUOTE_CHARS + _ECHO_CHARS]
    sent = _one_line(sent)
    shown = list(text)
    for start in range(len(text) - _ECHO_CHARS + 1):
        if text[start : start + _ECHO_CHARS] in sent:
            shown[start : start + _ECHO_CHARS] = "…" * _ECHO_CHARS
    return re.sub("…+", "…", "".join(shown[:_QUOTE_CHARS]))


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
