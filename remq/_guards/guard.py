"""What every guard does, and the decorator for plain functions."""

import functools
import inspect
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from memory_ops.models.errors import CallerError
from memory_ops.models.ids import digest
from remq._agent.callers import follow_threads
from remq._agent.checking import Checker
from remq._agent.recording import Function, arguments_of, is_failure
from remq._agent.run import Run, current_run
from remq._agent.sender import BackgroundSender
from remq._agent.snapshot import VALUE_CHARS, snapshot
from remq._guards.defaults import defaults_of
from remq._per_process import per_process

Agent = TypeVar("Agent")

_MOST_REMEMBERED = 10_000
# Outside any run, nothing but time tells a call that is made again from another task's.
_SAME_TASK_SECONDS = 300


@dataclass(frozen=True)
class Intent:
    """A call that a model has asked for."""

    tool: str
    input: Any
    messages: Iterable[Any] | None = None
    conversation: str | None = None
    """What the framework knows the run by."""
    defaults: Mapping[str, Any] = field(default_factory=dict)


class Guard:
    """Decorates a function, or attaches to a framework's agent through one of its methods."""

    def __init__(
        self,
        sender: Callable[[], BackgroundSender],
        workspace: str,
        name: str | None,
        timeout: float | None,
    ) -> None:
        self._sender, self._workspace, self._name, self._timeout = sender, workspace, name, timeout
        self._stopped_at: dict[str, float] = {}
        follow_threads()

    def __call__(self, function: Function) -> Function:
        """A call that is stopped returns the reason, as text, in place of its result."""
        is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
        if is_generator or not inspect.isroutine(function):
            raise CallerError(
                "a guard takes a function that returns its result: put it below the framework's "
                "own decorator"
            )
        signature, tool = inspect.signature(function), self._name or function.__name__
        defaults = defaults_of(signature)

        @functools.wraps(function)
        def blocking(*args: Any, **kwargs: Any) -> Any:
            intent = Intent(tool, arguments_of(signature, args, kwargs), defaults=defaults)
            if refusal := self.refusal(intent):
                return refusal
            with _noting_failure(intent):
                return _noted(intent, function(*args, **kwargs))

        @functools.wraps(function)
        async def awaitable(*args: Any, **kwargs: Any) -> Any:
            intent = Intent(tool, arguments_of(signature, args, kwargs), defaults=defaults)
            if refusal := await self.arefusal(intent):
                return refusal
            with _noting_failure(intent):
                return _noted(intent, await function(*args, **kwargs))

        return cast(Function, awaitable if inspect.iscoroutinefunction(function) else blocking)

    def agents_sdk(self, agent: Agent) -> Agent:
        """Guard the function tools and MCP servers of an OpenAI Agents SDK agent, and return it."""
        from remq._guards.agents_sdk import attach

        attach(self, cast(Any, agent))
        return agent

    def pydantic_ai(self) -> Any:
        """A capability, for `Agent(capabilities=[...])`."""
        from remq._guards.pydantic_ai import RemqGuard

        return RemqGuard(self)

    def langchain(self) -> Any:
        """A middleware, for `create_agent(middleware=[...])`."""
        from remq._guards.langchain import RemqGuard

        return RemqGuard(self)

    def refusal(self, intent: Intent) -> str:
        """What to tell the model in place of making the call. Empty means go ahead."""
        run = current_run()
        if self._was_stopped(run, intent):
            return ""
        text = self._checker(run, intent).check(intent.tool, intent.input, intent.messages).text
        return text and self._stop(run, intent, text)

    async def arefusal(self, intent: Intent) -> str:
        run = current_run()
        if self._was_stopped(run, intent):
            return ""
        text = (
            await self._checker(run, intent).acheck(intent.tool, intent.input, intent.messages)
        ).text
        return text and self._stop(run, intent, text)

    def _checker(self, run: Run | None, intent: Intent) -> Checker:
        return Checker(self._sender, self._workspace, self._timeout, run, intent.defaults)

    def _was_stopped(self, run: Run | None, intent: Intent) -> bool:
        if (at := self._stopped_at.get(_key(run, intent))) is None:
            return False
        return bool(run or intent.conversation) or time.monotonic() - at < _SAME_TASK_SECONDS

    def _stop(self, run: Run | None, intent: Intent, text: str) -> str:
        with self._lock:
            self._stopped_at[_key(run, intent)] = time.monotonic()
            if len(self._stopped_at) > _MOST_REMEMBERED:
                del self._stopped_at[next(iter(self._stopped_at))]
        return text

    @per_process
    def _lock(self) -> threading.Lock:
        return threading.Lock()


def _key(run: Run | None, intent: Intent) -> str:
    scope = [run.id, run.user] if run else intent.conversation
    return digest([scope, intent.tool, snapshot(intent.input, VALUE_CHARS)])


def _noted(intent: Intent, result: Any) -> Any:
    if run := current_run():
        run.note_result(intent.tool, intent.input, result)
    return result


@contextmanager
def _noting_failure(intent: Intent) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (run := current_run()) and is_failure(error):
            run.note_result(intent.tool, intent.input, error, raised=True)
        raise
