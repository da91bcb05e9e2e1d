"""What the logs have in common. A log that has grown reads as it did before, and then goes on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from memory_ops.models.dialects.values import Fields, dig, time_of
from memory_ops.models.messages import Message
from memory_ops.traces.harness import own_words
from memory_ops.traces.told_secrets import ToldSecrets
from memory_ops.traces.trace import Trace

# A session may go on for weeks. Past either size, the user's next message starts another run;
# past twice that, the next message that answers no call does. A request takes more than that.
_RUN_MESSAGES, _RUN_CHARS = 2_000, 4_000_000
_CHARS_OF_AN_EMPTY_MESSAGE = 100


class Session:
    """The messages of one agent, by id. One that is written again keeps its place."""

    def __init__(self, run_id: str | None) -> None:
        self.run_id = run_id
        self.cwd: Any = None
        self.messages: dict[str, Message] = {}
        self.chars = 0

    def put(self, message_id: Any, fields: Fields, time: Any) -> Message:
        key = str(message_id or f"item-{len(self.messages)}")
        message = Message.model_validate(fields | {"id": key, "time": time_of(time)})
        if message.content.strip() or message.tool_calls or message.role == "tool":
            earlier = self.messages.get(key)
            self.chars += _size(message) - (_size(earlier) if earlier else 0)
            self.messages[key] = message
        return message

    def traces(self, name: str) -> Iterator[Trace]:
        about = {"metadata": {"cwd": self.cwd}} if isinstance(self.cwd, str) else {}
        secrets = ToldSecrets()
        earlier: list[Message] = []
        for number, messages in enumerate(_stretches(in_turns(self.messages.values())), 1):
            secrets.note(earlier)  # each run is redacted alone
            earlier = messages
            run_id = self.run_id and self.run_id + (f"/{number}" if number > 1 else "")
            yield Trace(name, secrets.removed_from(messages), about | {"run_id": run_id})


class Log(ABC):
    """Reads one program's lines, which reach it with their keys in snake case."""

    format: ClassVar[str]

    def __init__(self) -> None:
        self.sessions: dict[str | None, Session] = {}

    @staticmethod
    @abstractmethod
    def matches(line: Fields) -> bool:
        """Whether the line could open such a log."""

    @abstractmethod
    def add(self, line: Fields) -> None: ...

    def session(self, run_id: Any) -> Session:
        run_id = str(run_id) if run_id else None
        return self.sessions.setdefault(run_id, Session(run_id))

    @property
    def chars(self) -> int:
        return sum(session.chars for session in self.sessions.values())

    def traces(self) -> list[Trace]:
        return [trace for each in self.sessions.values() for trace in each.traces(self.format)]


def typed(content: Any) -> list[Any]:
    """The parts of a user's turn, less those that the program put there."""
    given = content if isinstance(content, list) else [content]
    parts = [dig(part, "text") or part for part in given if part]
    return list(filter(None, (own_words(p) if isinstance(p, str) else p for p in parts)))


def command_result(output: str, exit_code: int) -> Fields:
    """One wording for every agent's shell, without the timings and ids that differ each time."""
    content = f"Exit code {exit_code}\n{output}" if exit_code else output
    return {"role": "tool", "content": content.strip("\n"), "is_error": exit_code != 0}


def in_turns(messages: Iterable[Message]) -> list[Message]:
    """A model's reply is logged a block at a time."""
    turns: list[Message] = []
    for message in messages:
        if not (turns and turns[-1].role == message.role == "assistant"):
            turns.append(message.model_copy(update={"tool_calls": list(message.tool_calls)}))
            continue
        turns[-1].content = "\n".join(filter(None, (turns[-1].content, message.content)))
        turns[-1].tool_calls += message.tool_calls
    return turns


def _stretches(messages: list[Message]) -> Iterator[list[Message]]:
    start = chars = 0
    for at, message in enumerate(messages):
        fullness = max((at - start) / _RUN_MESSAGES, chars / _RUN_CHARS)
        if message.role != "tool" and fullness >= (1 if message.role == "user" else 2):
            yield messages[start:at]
            start, chars = at, 0
        chars += _size(message)
    if messages:
        yield messages[start:]


def _size(message: Message) -> int:
    arguments = sum(len(str(call.arguments)) for call in message.tool_calls)
    return _CHARS_OF_AN_EMPTY_MESSAGE + len(message.content) + arguments
