"""One list of messages from spans that tell the same things several times.

A call may appear in a model's output, in a span of its own and in every later input.
"""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from memory_ops.models.messages import Message, ToolCall

_Key = tuple[str | None, ...]


@dataclass(eq=False)
class _Call:
    call: ToolCall
    result: Message | None = None
    shown: bool = False
    """Its result has been seen as the model saw it."""


class _Turn:
    """The calls in one input that its results have yet to answer."""

    def __init__(self) -> None:
        self._by_link: defaultdict[str | None, deque[_Call]] = defaultdict(deque)
        self._all: deque[_Call] = deque()
        self._taken: set[_Call] = set()

    def add(self, call: _Call, link: str | None) -> None:
        self._by_link[link].append(call)
        self._all.append(call)

    def take(self, link: str | None) -> _Call | None:
        for queue in (self._by_link[link], self._all):
            while queue:
                if (call := queue.popleft()) not in self._taken:
                    self._taken.add(call)
                    return call
        return None


class History:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._said: Counter[tuple[str, str]] = Counter()
        self._calls: defaultdict[_Key, list[_Call]] = defaultdict(list)
        self._waiting: defaultdict[_Key, deque[_Call]] = defaultdict(deque)
        self._count = 0

    def add_new(self, messages: list[Message], time: datetime | None) -> None:
        """What a model has just said."""
        for message in messages:
            self._said[message.role, message.content.strip()] += 1
            for call in message.tool_calls:
                self._remember(call)
            self.messages.append(message.model_copy(update={"time": time}))

    def add_repeated(self, messages: list[Message], time: datetime | None) -> None:
        """What a model was given: some or all of the history, and whatever is new."""
        said: Counter[tuple[str, str]] = Counter()
        unmet: dict[_Key, Iterator[_Call]] = {}
        met: set[_Call] = set()
        turn = _Turn()
        for message in _with_answered_ids(messages):
            if message.role == "tool":
                self._show(message, turn)
                continue
            new = []
            for call in message.tool_calls:
                link = call.id
                keys = [_by_id(call), _by_value(call, "no id")] if call.id else [_by_value(call)]
                queues = (unmet.setdefault(key, iter(self._calls[key])) for key in keys)
                known = next((each for queue in queues for each in queue if each not in met), None)
                if known is None:
                    known = self._remember(call)
                    new.append(call)
                met.add(known)
                turn.add(known, link)
            text = (message.role, message.content.strip())
            said[text] += 1
            if new or (text[1] and said[text] > self._said[text]):
                self._said[text] = max(said[text], self._said[text])
                self.messages.append(message.model_copy(update={"tool_calls": new, "time": time}))

    def add_execution(self, call: ToolCall, result: Message, start: datetime | None) -> None:
        keys = [_by_id(call)] if call.id else [_by_value(call), ("name", call.name)]
        keys += [_by_value(call, "no id"), ("name", call.name, "no id")]
        # A framework may give the span an id of its own, which the model never saw.
        keys.append(_by_value(call) if call.arguments else ("name", call.name))
        known = next(filter(None, map(self._next_waiting, keys)), None)
        if known is None:
            known = self._remember(call)
            self.messages.append(Message(role="assistant", tool_calls=[call], time=start))
        self._answer(known, result)

    def _remember(self, call: ToolCall) -> _Call:
        known = _Call(call)
        keys = [_by_value(call), ("name", call.name), ("any",)]
        if call.id:
            keys += [_by_id(call), ("id", call.id)]
        else:
            keys += [_by_value(call, "no id"), ("name", call.name, "no id")]
        for key in keys:
            self._calls[key].append(known)
            self._waiting[key].append(known)
        self._count += 1
        call.id = call.id or f"call-{self._count}"
        return known

    def _next_waiting(self, key: _Key) -> _Call | None:
        queue = self._waiting[key]
        while queue and queue[0].result is not None:
            queue.popleft()
        return queue[0] if queue else None

    def _show(self, result: Message, turn: _Turn) -> None:
        link = result.tool_call_id
        if (known := turn.take(link)) is None:
            known = next(reversed(self._calls["id", link]), None) or self._next_waiting(("any",))
        if known is None or known.shown:
            return
        known.shown = True
        if known.result is None:
            self._answer(known, result)
        else:
            known.result.content = result.content or known.result.content
            known.result.is_error = known.result.is_error or result.is_error

    def _answer(self, known: _Call, result: Message) -> None:
        known.result = result.model_copy(update={"tool_call_id": known.call.id})
        self.messages.append(known.result)


def _with_answered_ids(messages: list[Message]) -> list[Message]:
    """Some tracers give a repeated call the id of its item, and only its result the call's own."""
    calls = [call for message in messages for call in message.tool_calls if call.id]
    links = [each.tool_call_id for each in messages if each.role == "tool" and each.tool_call_id]
    known = {call.id for call in calls}.intersection(links)
    unanswered = [call for call in calls if call.id not in known]
    unasked = [link for link in links if link not in known]
    if len(unanswered) == len(unasked):
        for call, link in zip(unanswered, unasked, strict=True):
            call.id = link
    return messages


def _by_id(call: ToolCall) -> _Key:
    return ("id", call.id, call.name)


def _by_value(call: ToolCall, *more: str) -> _Key:
    return ("value", call.name, json.dumps(call.arguments, sort_keys=True), *more)
