"""The decorator that records a tool's calls."""

import functools
import inspect
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from memory_ops.kinds.tool.excerpts import as_text
from memory_ops.models.errors import CallerError
from memory_ops.models.ids import new_id, now
from memory_ops.models.plain_json import plain_text
from memory_ops.models.tools import NewToolCall
from memory_ops.text.stopped import is_stopped
from memory_ops.traces.failures import error_in
from remq._agent import open_runs
from remq._agent.callers import follow_threads
from remq._agent.sender import BackgroundSender
from remq._agent.snapshot import VALUE_CHARS, snapshot
from remq._agent.spool import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Parameters that a framework fills in. The model never sees them, and they hold credentials.
_INJECTED = re.compile(
    r"\b(?:RunContext(?:Wrapper)?|ToolContext|ToolRuntime|RunnableConfig|Injected[A-Z]\w+)\b"
)
# By these a tool asks its framework to pause the run.
_NOT_FAILURES = {"ApprovalRequired", "CallDeferred", "GraphBubbleUp"}


def recorded(
    function: Function, sender: Callable[[], BackgroundSender], workspace: str, name: str | None
) -> Function:
    _check(function)
    signature = inspect.signature(function)
    tool = name or function.__name__

    def begin(args: Any, kwargs: Any) -> Callable[..., None]:
        arguments = None
        with _never_raising(tool):
            arguments = arguments_of(signature, args, kwargs)  # now, as the tool may change them
        began, clock = now(), time.perf_counter()

        def finish(result: Any, *, raised: bool = False) -> None:
            seconds = time.perf_counter() - clock
            if raised and not is_failure(result):
                return
            if isinstance(result, str) and is_stopped(result):
                return
            with _never_raising(tool):
                told = f"{type(result).__name__}: {result}" if raised else result
                output = snapshot(told, VALUE_CHARS)
                call = NewToolCall(
                    tool=plain_text(tool),
                    input=arguments,
                    output=output,
                    success=not raised and error_in(as_text(output), None, arguments or "") is None,
                    id=new_id(),  # so that sending it again counts nothing
                    seconds=seconds,
                    time=began,
                )
                open_runs.record(sender(), workspace, call)

        return finish

    @functools.wraps(function)
    def blocking(*args: Any, **kwargs: Any) -> Any:
        finish = begin(args, kwargs)
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            finish(error, raised=True)
            raise
        finish(result)
        return result

    @functools.wraps(function)
    async def awaitable(*args: Any, **kwargs: Any) -> Any:
        finish = begin(args, kwargs)
        try:
            result = await function(*args, **kwargs)
        except Exception as error:
            finish(error, raised=True)
            raise
        finish(result)
        return result

    wrapper = awaitable if inspect.iscoroutinefunction(function) else blocking
    follow_threads()
    sender().watch_for(wrapper)
    return cast(Function, wrapper)


def is_failure(error: Exception) -> bool:
    return not any(kind.__name__ in _NOT_FAILURES for kind in type(error).__mro__)


def _check(function: object) -> None:
    if not inspect.isroutine(function):
        raise CallerError(
            f"record_calls takes a function, not a {type(function).__name__}: "
            "put it below the framework's own decorator"
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise CallerError(
            "record_calls needs a result, and a generator has none: use add_tool_calls"
        )


def arguments_of(signature: inspect.Signature, args: Any, kwargs: Any) -> Any:
    try:
        bound = signature.bind(*args, **kwargs).arguments
    except TypeError:  # the call is about to fail for the same reason
        return snapshot(kwargs, VALUE_CHARS)
    given = {}
    for name, value in bound.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            given.update(value)
        elif name not in ("self", "cls") and not _INJECTED.search(str(parameter.annotation)):
            given[name] = value
    return snapshot(given, VALUE_CHARS)


@contextmanager
def _never_raising(tool: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 (the tool's caller must not notice)
        log.warning("Remq could not record all of a call of %s: %s", tool, type(error).__name__)
