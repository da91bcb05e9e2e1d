"""A trajectory's steps: each tool call with its result."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from memory_ops.models.messages import Message, ToolCall
from memory_ops.text.recalled import without_recalled
from memory_ops.text.stopped import is_stopped
from memory_ops.traces.commands import command_in
from memory_ops.traces.failures import error_in
from memory_ops.traces.identifiers import Identifiers, leaves

Arguments = dict[str, JsonValue] | str

UNNAMED = "tool"
"""The tool of a result that came without its call."""

_MOST_PARALLEL_CALLS = 64


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: Arguments

    by_user: bool
    """The user made the call, as when an agent talks someone through a repair."""

    called_at: int
    answered_at: int | None
    """Positions in the trajectory's messages. A call may never have been answered."""

    result: str
    error: str | None
    """The line of the result that says what went wrong, if the call failed."""

    @property
    def worked(self) -> bool:
        return self.answered_at is not None and self.error is None

    @property
    def positions(self) -> tuple[int, ...]:
        return (self.called_at,) if self.answered_at is None else (self.called_at, self.answered_at)


def steps_of(messages: Sequence[Message]) -> list[Step]:
    """The steps in the order of their calls. A result that answers no call is left out.

    So is a call that Remq stopped: it never reached its tool.
    """
    calls = [(at, call) for at, message in enumerate(messages) for call in message.tool_calls]
    answers = _pair(messages)
    steps = []
    for number, (at, call) in enumerate(calls):
        answered_at = answers.get(number)
        answer = None if answered_at is None else messages[answered_at]
        if answer and is_stopped(answer.content):
            continue
        steps.append(
            Step(
                tool=call.name,
                arguments=call.arguments,
                by_user=messages[at].role == "user",
                called_at=at,
                answered_at=answered_at,
                result=answer.content if answer else "",
                error=error_in(answer.content, answer.is_error, call.arguments) if answer else None,
            )
        )
    return steps


def stuck_at(messages: Sequence[Message]) -> Step | None:
    """The step that failed, if one of the latest calls to be answered did."""
    results = [at for at, message in enumerate(messages) if message.role == "tool"]
    if not results:
        return None
    end = start = results[-1] + 1
    while start and messages[start - 1].role == "tool":
        start -= 1
    answers = [
        message.model_copy(update={"content": without_recalled(message.content)})
        for message in messages[start:end]
    ]
    # Enough of what came before to hold their calls, which a caller may also have left out.
    before = list(messages[max(0, start - _MOST_PARALLEL_CALLS) : start])
    if not any(message.tool_calls for message in before):
        calls = [ToolCall(id=each.tool_call_id, name=each.name or UNNAMED) for each in answers]
        before = [Message(role="assistant", tool_calls=calls)]
    steps = reversed(steps_of([*before, *answers]))
    return next((s for s in steps if s.error and (s.answered_at or 0) >= len(before)), None)


def message_id(messages: Sequence[Message], position: int) -> str:
    return messages[position].id or str(position)


def error_class(error: str, arguments: Arguments = "", known: Identifiers | None = None) -> str:
    """`error` without its values, so that the same error reads the same in any run.

    `known` holds the ids and names of the whole run; without it, those of `arguments` are used.
    """
    command = command_in("", arguments)
    echoes = command.operands if command else [str(value) for _, value in leaves(arguments)]
    return (known or Identifiers.of_values(arguments)).generalise_error(error, echoes)


def _pair(messages: Sequence[Message]) -> dict[int, int]:
    """The position of each answered call's result, by the call's number."""
    answers: dict[int, int] = {}
    waiting: defaultdict[tuple[str, str | None], deque[int]] = defaultdict(deque)
    number = turn_start = 0

    def take(queue: deque[int], since: int) -> int | None:
        # A call left unanswered in an earlier turn must not take a later call's result.
        while queue and (queue[0] in answers or queue[0] < min(since, queue[-1])):
            queue.popleft()
        return queue.popleft() if queue else None

    for at, message in enumerate(messages):
        if message.tool_calls and not (at and messages[at - 1].tool_calls):
            turn_start = number
        for call in message.tool_calls:
            for key in (("id", call.id), ("name", call.name), ("any", None)):
                waiting[key].append(number)
            number += 1
        if message.role != "tool":
            continue
        link = message.tool_call_id or message.id
        keys: list[tuple[str, str | None]] = [("id", link)] if link else []
        keys += [("id", None)] if message.tool_call_id else [("name", message.name), ("any", None)]
        for key in keys:
            if (found := take(waiting[key], turn_start)) is not None:
                answers[found] = at
                break
    return answers
