"""Checking a call without ever being the reason that it isn't made."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from memory_ops.models.checks import Check
from memory_ops.text.redaction import redact_json
from remq._agent.messages import read_messages
from remq._agent.sender import BackgroundSender
from remq._agent.snapshot import VALUE_CHARS, snapshot
from remq._agent.waiting import awaited, carrying_on
from remq._client import tools

if TYPE_CHECKING:
    from remq._agent.run import Run

_WAIT_SECONDS = 2.0
_UNCHECKED = "The call goes ahead unchecked"


@dataclass(frozen=True)
class Checker:
    sender: Callable[[], BackgroundSender]
    workspace: str
    timeout: float | None
    run: "Run | None"
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def check(self, tool: str, input: Any, messages: Iterable[Any] | None) -> Check:
        with carrying_on(_UNCHECKED, self._seconds):
            return self._ask(tool, input, messages).result(self._seconds)
        return Check(warnings=[], text="", withheld=False)

    async def acheck(self, tool: str, input: Any, messages: Iterable[Any] | None) -> Check:
        with carrying_on(_UNCHECKED, self._seconds):
            return await awaited(self._ask(tool, input, messages), self._seconds)
        return Check(warnings=[], text="", withheld=False)

    @property
    def _seconds(self) -> float:
        return _WAIT_SECONDS if self.timeout is None else self.timeout

    def _ask(self, tool: str, input: Any, messages: Iterable[Any] | None) -> Future[Check]:
        run = self.run
        if messages is None:
            messages = run.so_far() if run else ()
        return self.sender().ask(
            tools.check_call(
                self.workspace,
                tool,
                snapshot(input, VALUE_CHARS),
                messages=read_messages(messages, run.text if run else "") if messages else None,
                run_id=run.id if run else None,
                user=run.user if run else None,
                defaults=redact_json(snapshot(self.defaults, VALUE_CHARS)),  # one may be a key
            )
        )
