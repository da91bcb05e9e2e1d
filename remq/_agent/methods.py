"""The methods that an agent needs, the same on every client."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from memory_ops.models.errors import CallerError
from memory_ops.models.workspaces import check_name
from remq._agent.recording import Function, recorded
from remq._agent.run import Run
from remq._agent.sender import BackgroundSender
from remq._guards.guard import Guard
from remq._per_process import per_process


class ForAgents(ABC):
    def run(
        self,
        workspace: str,
        task: str,
        *,
        user: str | None = None,
        tools: Sequence[str] | None = None,
        also: Sequence[str] | None = None,
        max_tokens: int | None = None,
        tags: Sequence[str] = (),
        only_tags: Sequence[str] | None = None,
        task_id: str | None = None,
        run_id: str | None = None,
        timeout: float | None = None,
    ) -> Run:
        """A context manager that recalls what bears on `task`, and at its end submits the run.

        Each end waits for `timeout` seconds at most: by default 2, or 30 in `Remq`. If Remq is
        down or slow, the agent carries on and a warning is logged. The run is stored with `tags`,
        and recalls only memories that have `only_tags`.
        """
        return Run(
            lambda: self._sender,
            check_name(workspace),
            task,
            run_id=run_id,
            task_id=task_id,
            user=user,
            timeout=timeout,
            recall={"tools": tools, "also": also, "max_tokens": max_tokens, "tags": only_tags},
            tags=tags,
        )

    def record_calls(
        self, workspace: str, *, name: str | None = None
    ) -> Callable[[Function], Function]:
        """A decorator that records a tool's calls in the background, and changes nothing else.

        Give `name` if the model knows the tool by another name than the function's.
        """
        if not isinstance(workspace, str):
            raise CallerError('record_calls needs a workspace: @client.record_calls("support")')
        check_name(workspace)
        return lambda function: recorded(function, lambda: self._sender, workspace, name)

    def guard(
        self, workspace: str, *, name: str | None = None, timeout: float | None = None
    ) -> Guard:
        """A decorator that stops a call that a rule warns of, once, and returns the reason.

        Its methods `agents_sdk`, `pydantic_ai` and `langchain` guard a whole agent. If Remq
        hasn't answered in `timeout` seconds, by default 2, the call goes ahead.
        """
        if not isinstance(workspace, str):
            raise CallerError('guard needs a workspace: @client.guard("support")')
        return Guard(lambda: self._sender, check_name(workspace), name, timeout)

    @per_process
    def _sender(self) -> BackgroundSender:
        return self._new_sender()

    @abstractmethod
    def _new_sender(self) -> BackgroundSender: ...
