"""A provider's endpoint: a few short retries within a deadline, each one counted."""

import threading
from dataclasses import dataclass
from time import monotonic, sleep
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import SecretStr
from tenacity import RetryCallState, Retrying, retry_if_result, wait_random_exponential

from memory_ops.llm.completion import Document, read_tokens
from memory_ops.llm.failures import CLOSED, Cause, Failure
from memory_ops.llm.loopback import LoopbackTransport, is_plain_loopback
from memory_ops.models.errors import RemqError
from memory_ops.models.jobs import Usage
from memory_ops.settings import LOOPBACK_HOSTS
from memory_ops.telemetry import span

if TYPE_CHECKING:
    from memory_ops.llm.transport import Transport

_JITTER = wait_random_exponential(multiplier=0.25)
_USAGE_LOCK = threading.Lock()
_IN_A_CONTAINER = "From a container, this machine is host.docker.internal, and not localhost."


@dataclass(frozen=True)
class RetryPolicy:
    """How long a thread keeps trying. A longer wait is left to the queue."""

    tries: int
    longest_wait: float


class Endpoint:
    """Safe to share between threads. `section` names its settings: `llm` or `embedding`."""

    def __init__(
        self, section: str, base_url: str, api_key: SecretStr | None, retries: RetryPolicy
    ) -> None:
        self._section = section
        self._base_url = base_url
        self._api_key = api_key.get_secret_value() if api_key else None
        self._retries = retries
        self._lock = threading.Lock()
        self._transport: Transport | LoopbackTransport | None = None
        self._closed = False

    def deadline(self, seconds: float) -> float:
        """`seconds` from now, not counting the slow import that the first use brings."""
        self._open()
        return monotonic() + seconds

    def post(
        self, path: str, body: Document, deadline: float, usage: Usage | None = None
    ) -> list[Document] | Failure:
        """The answer, or the last failure."""
        outcomes: list[list[Document] | Failure] = []

        def send() -> list[Document] | Failure:
            outcomes.append(self._send(path, body, deadline, usage or Usage()))
            return outcomes[-1]

        def wait(state: RetryCallState) -> float:
            asked = outcomes[-1].retry_after if isinstance(outcomes[-1], Failure) else None
            return (asked or 0) + _JITTER(state)

        def stop(state: RetryCallState) -> bool:
            # A retry with next to no time left would turn the real cause into a timeout.
            return (
                state.attempt_number >= self._retries.tries
                or state.upcoming_sleep > self._retries.longest_wait
                or state.upcoming_sleep + 1 > deadline - monotonic()
            )

        return Retrying(
            retry=retry_if_result(lambda got: isinstance(got, Failure) and got.transient),
            wait=wait,
            sleep=sleep,
            stop=stop,
            retry_error_callback=lambda _: outcomes[-1],
        )(send)

    def error(self, failure: Failure, sent: str) -> RemqError:
        error = failure.error(self._section, sent, self._api_key)
        is_local = urlsplit(self._base_url).hostname in LOOPBACK_HOSTS
        if failure.cause is Cause.UNREACHABLE and failure is not CLOSED and is_local:
            error.args = (f"{error} {_IN_A_CONTAINER}",)
        return error

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._transport:
            self._transport.close()

    def _open(self) -> "Transport | LoopbackTransport | None":
        with self._lock:
            if not self._closed and not self._transport:
                self._transport = self._new_transport()
            return self._transport

    def _new_transport(self) -> "Transport | LoopbackTransport":
        if self._section == "embedding" and is_plain_loopback(self._base_url):
            return LoopbackTransport(self._base_url, self._api_key)
        from memory_ops.llm.transport import Transport

        return Transport(self._base_url, self._api_key)

    def _send(
        self, path: str, body: Document, deadline: float, usage: Usage
    ) -> list[Document] | Failure:
        if not (transport := self._open()):
            return CLOSED
        if (seconds := deadline - monotonic()) <= 0:
            return Failure(Cause.TIMEOUT)
        operation, model = "chat" if self._section == "llm" else "embeddings", str(body["model"])
        with span(f"{operation} {model}", "CLIENT") as traced:
            traced |= {"gen_ai.operation.name": operation, "gen_ai.request.model": model}
            outcome = transport.post(path, body, seconds)
            if isinstance(outcome, Failure):
                traced["error.type"] = outcome.cause.value
            else:
                prompt_tokens, completion_tokens = read_tokens(outcome)
                traced["gen_ai.usage.input_tokens"] = prompt_tokens
                traced["gen_ai.usage.output_tokens"] = completion_tokens
        with _USAGE_LOCK:
            if isinstance(outcome, Failure):
                usage.llm_calls += outcome.model_ran
            else:
                usage.llm_calls += 1
                usage.prompt_tokens += prompt_tokens
                usage.completion_tokens += completion_tokens
        return outcome
