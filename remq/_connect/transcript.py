"""Following an agent's log, and cutting it into runs.

Each line is read once. A run that has grown is sent again whole, so runs are kept short: then
a turn costs the same however long its session already is.
"""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memory_ops.models.dialects.values import Fields, fields_of
from memory_ops.models.messages import Message
from memory_ops.models.plain_json import plain_json
from memory_ops.traces.sessions.session import Log, in_turns
from memory_ops.traces.told_secrets import ToldSecrets
from remq._connect.connections import Pause

# Past either size, the user's next new request starts another run. Past four times that, so does
# the agent's next step.
_RUN_MESSAGES, _RUN_CHARS, _OVERFULL = 100, 200_000, 4
_RECENT_MESSAGES = 6
# A wide net, since a needless match only makes a run longer.
_MAY_CORRECT = re.compile(
    r"(?i)\b(?:no|not|\w+n['’]?t|never|always|instead|rather|stop|use[sd]?|try|again|still|wrong)\b"
    r"|[别不用错还]"
)
_LATEST_LINES = 50
_JSON_DEPTH = 64


class Run(NamedTuple):
    id: str
    messages: list[Message]
    session: str
    start: int
    """How many of its session's messages come before the stretch that it is of."""
    is_past: bool = False
    """It was said before the agent was connected."""


class Transcript:
    """The first `skip` bytes are never read."""

    def __init__(self, reader: type[Log], path: Path, skip: int = 0) -> None:
        self.path, self.log, self._skip, self._offset = path, reader(), skip, skip
        self.latest_lines: deque[Fields] = deque(maxlen=_LATEST_LINES)

    def read(self) -> None:
        for line in self.new_lines():
            self.add(line)

    def new_lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            size = file.seek(0, 2)
            is_one_object = self.path.suffix == ".json"  # which is written anew at each change
            if size == self._offset or (self._skip and is_one_object):
                return
            if size < self._offset or is_one_object:
                self.log, self._offset = type(self.log)(), self._skip
            file.seek(self._offset)
            for line in [file.read()] if is_one_object else file:
                if not (line.endswith(b"\n") or _parsed(line)):
                    return  # it is still being written
                self._offset += len(line)
                yield line

    def add(self, line: bytes) -> None:
        if fields := _parsed(line):
            self.latest_lines.append(fields)
            with suppress(ValueError):  # a bad line costs only itself
                self.log.add(fields)

    def runs(
        self, starts: Mapping[str, int], pauses: Sequence[Pause], since: datetime | None = None
    ) -> Iterator[Run]:
        """Those that begin at or after `starts`, which says where for each session. None reaches
        across `since`."""
        for session in self.log.sessions.values():
            name = session.run_id or self.path.stem
            name += f"@{self._skip}" if self._skip else ""
            start, said = starts.get(name, 0), list(session.messages.values())
            secrets, noted = ToldSecrets(), 0
            for stretch in _stretches(said[start:]):
                past = _count_before(stretch, since)
                for at, part in ((start, stretch[:past]), (start + past, stretch[past:])):
                    secrets.note(said[max(noted - 1, 0) : at])  # the server sees a run alone
                    noted = at
                    if messages := secrets.removed_from(_captured(part, pauses)):
                        run_id = f"{name}+{at}" if at else name
                        yield Run(run_id, messages, name, start, is_past=at < start + past)
                start += len(stretch)

    def latest(self, pauses: Sequence[Pause], since: datetime | None = None) -> list[Message]:
        """The last messages, as many as a run holds."""
        kept: list[Message] = []
        chars = 0
        for session in list(self.log.sessions.values())[-1:]:
            for message in islice(reversed(session.messages.values()), _RUN_MESSAGES):
                if (chars := chars + _size(message)) > _RUN_CHARS:
                    break
                kept.append(message)
        del kept[len(kept) - _count_before(kept[::-1], since) :]
        while kept and kept[-1].role == "tool":
            kept.pop()
        return _captured(kept[::-1], pauses)


def _parsed(line: bytes) -> Fields:
    try:
        return fields_of(plain_json(json.loads(line.decode("utf-8-sig", "replace")), _JSON_DEPTH))
    except (ValueError, RecursionError):
        return {}


def _count_before(messages: list[Message], time: datetime | None) -> int:
    older = (at for at, each in enumerate(messages, 1) if time and each.time and each.time < time)
    return max(older, default=0)


def _captured(messages: list[Message], pauses: Sequence[Pause]) -> list[Message]:
    return in_turns(m for m in messages if not any(pause.covers(m.time) for pause in pauses))


def _stretches(messages: list[Message]) -> Iterator[list[Message]]:
    start = chars = 0
    unanswered: set[str | None] = set()
    for at, message in enumerate(messages):
        fullness = max((at - start) / _RUN_MESSAGES, chars / _RUN_CHARS)
        recent = messages[max(at - _RECENT_MESSAGES, start) : at]
        is_step = message.role != "tool" and not unanswered
        is_full = fullness >= 1 and _is_new_request(message, recent)
        if is_full or (is_step and fullness >= _OVERFULL):
            yield messages[start:at]
            start, chars = at, 0
        if message.role != "tool" and messages[at - 1].role != "assistant":
            unanswered.clear()
        unanswered |= {call.id for call in message.tool_calls}
        unanswered.discard(message.tool_call_id)
        chars += _size(message)
    yield messages[start:]


def _is_new_request(message: Message, recent: Sequence[Message]) -> bool:
    """A user who breaks in, corrects the agent or helps it past an error speaks of what came
    before. That teaches something only if both are in one run."""
    return (
        message.role == "user"
        and recent[-1].role == "assistant"
        and not any(each.is_error for each in recent)
        and not _MAY_CORRECT.search(message.content)
    )


def _size(message: Message) -> int:
    return len(message.content) + sum(len(str(call.arguments)) for call in message.tool_calls)
