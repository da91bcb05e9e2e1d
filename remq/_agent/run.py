"""One run of an agent: recall at its start, and hand it over at its end."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from memory_ops.kinds.tool.excerpts import as_text
from memory_ops.models.base import Tags
from memory_ops.models.checks import Check
from memory_ops.models.errors import CallerError
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Job
from memory_ops.models.messages import Message
from memory_ops.models.retrieval import Retrieval
from memory_ops.models.tool_definitions import ToolDefinition
from memory_ops.traces.transcripts import redacted_extras, redacted_messages
from remq._agent import callers, open_runs
from remq._agent.checking import Checker
from remq._agent.items import Item, run_item, score_item
from remq._agent.messages import read_messages, read_tools
from remq._agent.sender import BackgroundSender
from remq._agent.snapshot import VALUE_CHARS, snapshot
from remq._agent.spool import log
from remq._agent.waiting import awaited, carrying_on
from remq._client import memories

_QUERY_CHARS = 8_000
_QUICK_TO_REDACT_CHARS = 32_000
_NO_RECALL = "The run goes on without memories"
_NO_RECEIPT = "The run is not handed over yet"
_MOST_RESULTS_NOTED = 100

_TAGS: TypeAdapter[list[str]] = TypeAdapter(Tags)

_runs: dict[open_runs.OpenRun, "Run"] = {}


class Run:
    """What `run` gives, for `with` or `async with`. Read `text`; set `messages` and `score`."""

    id: str
    """The `run_id` of its retrieval, its trajectory and its outcome."""
    user: str | None
    text: str
    """The block to put in the prompt; empty if nothing is relevant or Remq didn't answer."""
    messages: Iterable[Any]
    """What happened, as dicts or as a framework's own message objects."""
    score: float | None
    """How it went, from 0 to 1."""
    feedback: str | None
    """What came of it, in words: a failing test's output, say, or the user's complaint."""
    tools: Iterable[Any]
    """The definitions of the agent's tools, as the model's API takes them."""
    job: Job | None
    """Afterwards: the job that learns from the run, if Remq accepted it in time."""

    def __init__(
        self,
        sender: Callable[[], BackgroundSender],
        workspace: str,
        task: str,
        *,
        run_id: str | None,
        task_id: str | None,
        user: str | None,
        timeout: float | None,
        recall: Mapping[str, Any],
        tags: Sequence[str] = (),
    ) -> None:
        if not isinstance(task, str):
            raise CallerError("must be text: what the agent was asked to do", field="task")
        self.id = run_id or new_id()
        self.text, self.messages, self.score, self.job = "", [], None, None
        self.feedback, self.tools = None, []
        self._sender, self._workspace, self._task = sender, workspace, task[:_QUERY_CHARS]
        self.user = None if user is None else str(user)
        self._task_id, self._recall, self._has_own_id = task_id, recall, bool(run_id)
        self._wait_seconds = sender().wait_seconds if timeout is None else timeout
        self._timeout, self._tags = timeout, _checked_tags(tags)
        self._noted: deque[list[dict[str, Any]]] = deque(maxlen=_MOST_RESULTS_NOTED)

    def check(
        self, tool: str, input: Any = None, *, messages: Iterable[Any] | None = None
    ) -> Check:
        """Ask about a call before making it. If `text` isn't empty, give the model that instead.

        `messages` defaults to the run's. If Remq is down or slow there are no warnings.
        """
        return self._checker().check(tool, input, messages)

    async def acheck(
        self, tool: str, input: Any = None, *, messages: Iterable[Any] | None = None
    ) -> Check:
        """`check`, for asyncio."""
        return await self._checker().acheck(tool, input, messages)

    def so_far(self) -> Iterable[Any]:
        """`messages`, or until those are set, the calls of the functions that have a guard."""
        if isinstance(self.messages, Collection) and self.messages:  # an iterator is read once
            return self.messages
        return [message for pair in list(self._noted) for message in pair]

    def note_result(self, tool: str, input: Any, result: Any, *, raised: bool = False) -> None:
        with self._carrying_on("Later checks go without a result"):
            call = {"id": new_id(), "name": tool, "arguments": input}
            told = f"{type(result).__name__}: {result}" if raised else result
            answer = {
                "tool_call_id": call["id"],
                "content": as_text(snapshot(told, VALUE_CHARS)),
                "is_error": raised or None,
            }
            self._noted.append(
                [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", **answer}]
            )

    def __enter__(self) -> Self:
        with self._carrying_on(_NO_RECALL):
            self.text = self._retrieve().result(self._wait_seconds).text
        return self._begin()

    async def __aenter__(self) -> Self:
        with self._carrying_on(_NO_RECALL):
            self.text = (await self._awaited(self._retrieve())).text
        return self._begin()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._carrying_on(_NO_RECEIPT):
            if receipt := self._end(kind):
                self.job = receipt.result(self._wait_seconds)

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._carrying_on(_NO_RECEIPT):
            if receipt := self._end(kind):
                self.job = await self._awaited(receipt)

    def _checker(self) -> Checker:
        return Checker(self._sender, self._workspace, self._timeout, self)

    def _retrieve(self) -> Future[Retrieval]:
        self._began = time.time()
        return self._sender().ask(
            memories.retrieve(
                self._workspace, self._task, user=self.user, run_id=self.id, **self._recall
            )
        )

    def _begin(self) -> Self:
        self._open = open_runs.begin(self._workspace, self._task, self.user, self._began)
        self._outer = callers.current.get()
        callers.current.set(self._open)
        _runs[self._open] = self
        return self

    def _end(self, raised: type[BaseException] | None) -> Future[Job | None] | None:
        """Hand over what there is, and return what is worth waiting for."""
        callers.current.set(self._outer)  # a token can't be reset from another task
        _runs.pop(self._open, None)
        if not open_runs.is_open(self._open):  # a fork's copy of it, which is the parent's to send
            return None
        messages: list[Message] = []
        with self._carrying_on("The run's messages are left out"):
            messages = read_messages(self.messages, self.text)
        tools: list[ToolDefinition] = []
        with self._carrying_on("The run's tools are left out"):
            tools = read_tools(self.tools)
        feedback = None if self.feedback is None else str(self.feedback)
        calls = open_runs.end(self._open, messages)
        fields = {"score": self._valid_score(), "run_id": self.id, "user": self.user}
        workspace, began, ended = self._workspace, self._began, time.time()

        def prepare() -> Item | None:
            redacted = redacted_messages(messages)
            open_runs.send(self._open, calls, redacted)
            if not messages:
                outcome = fields | redacted_extras([], feedback)
                has_score = fields["score"] is not None
                return score_item(workspace, began, ended, **outcome) if has_score else None
            return run_item(
                workspace,
                began,
                ended,
                redacted,
                generated_run_id=not self._has_own_id,
                task_id=self._task_id,
                metadata={"raised": raised.__name__} if raised else {},
                **({"tags": self._tags} if self._tags else {}),
                **fields,
                **redacted_extras(tools, feedback),
            )

        chars = len(feedback or "") + sum(len(message.content) for message in messages)
        chars += sum(len(str(call.arguments)) for its in messages for call in its.tool_calls)
        receipt = self._sender().send_run(prepare, in_a_thread=chars > _QUICK_TO_REDACT_CHARS)
        is_interrupted = raised is not None and not issubclass(raised, Exception)
        return None if is_interrupted else receipt

    def _valid_score(self) -> float | None:
        if self.score is None:
            return None
        with suppress(TypeError, ValueError):
            if 0 <= (score := float(self.score)) <= 1:
                return score
        log.warning("The run goes to Remq without its score, which must be from 0 to 1")
        return None

    async def _awaited(self, future: Future[Any]) -> Any:
        return await awaited(future, self._wait_seconds)

    def _carrying_on(self, consequence: str) -> AbstractContextManager[None]:
        return carrying_on(consequence, self._wait_seconds)


def _checked_tags(tags: Sequence[str]) -> list[str]:
    """Now, since the gateway would refuse the whole run after the agent has gone on."""
    try:
        return _TAGS.validate_python(tags)
    except ValidationError:
        why = "`tags` must be a list of at most 32 texts, each of 1 to 128 characters"
        raise CallerError(why, field="tags") from None


def current_run() -> Run | None:
    """None also in a thread that may be working for another user's run by now."""
    caller = callers.caller()
    if caller.run is None or (caller.thread and not caller.run.is_undisputed):
        return None
    return _runs.get(caller.run)
