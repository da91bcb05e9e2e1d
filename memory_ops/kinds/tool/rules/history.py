"""What a run has seen and done so far, kept so that a call's facts are look-ups."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from memory_ops.kinds.tool.guides.arguments import Arguments, flatten
from memory_ops.kinds.tool.rules.records import (
    Fields,
    fields_of,
    id_of,
    is_id,
    number_in,
    parsed,
    records_in,
)
from memory_ops.text.error_outline import is_passing
from memory_ops.text.terms import UNSPACED
from memory_ops.traces import steps
from memory_ops.traces.commands import command_in
from memory_ops.traces.failures import json_in

OPERANDS = "command.paths[]"
"""The files that a shell command names, as if they were an argument."""

_TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:[.@-][^\W{UNSPACED}]+)*|[{UNSPACED}]")
_ESCAPE = re.compile(r"\\[nrt]")
_PATH = re.compile(r"[\w./~-]*(?:/[\w.-]+|\w\.[a-z]{1,6})")
_LONGEST_TRACED = 200
_MOST_TOKENS = 12
_MOST_OPERANDS = 10
_MOST_NAMES = 30
_SOURCES = ("result", "user", "system", "call")


class Call:
    def __init__(self, tool: str, arguments: steps.Arguments) -> None:
        self.tool = tool
        self.arguments: Arguments = flatten(arguments)
        self.signature = json.dumps([tool, arguments], sort_keys=True)
        command = command_in(tool, arguments)
        self.commands = command.key.split("; ")[:_MOST_OPERANDS] if command else []
        if command and (paths := [word for word in command.operands if _PATH.fullmatch(word)]):
            self.arguments[OPERANDS] = paths[:_MOST_OPERANDS]
        self.traced = {
            path: texts
            for path, values in self.arguments.items()
            if (texts := [text for text in map(text_of, values) if text])
        }
        """The values that are short enough to have been copied from somewhere."""
        self.values = {text for texts in self.traced.values() for text in texts}


@dataclass
class Trail:
    """What is known of one value."""

    tokens: list[str]
    returned_as: dict[str, None] = field(default_factory=dict)
    called: dict[str, None] = field(default_factory=dict)
    rejected_by: set[str] = field(default_factory=set)
    fields: Fields = field(default_factory=dict)
    """Of the record that it names, as last seen."""
    holds: set[str] = field(default_factory=set)
    """The other values in that record, at any depth."""


class History:
    """It follows only the values of `calls`, so a result without any of them isn't even parsed."""

    def __init__(self, calls: Iterable[Call]) -> None:
        values = {value for call in calls for value in call.values}
        self.trails = {value: Trail(tokens_of(value)) for value in values}
        self.called: dict[str, None] = {}
        self.readings: dict[str, str] = {}
        """The latest result of each tool that takes no arguments, or that gives a bare number."""
        self._tokens = {token for trail in self.trails.values() for token in trail.tokens}
        self._seen: dict[str, set[str]] = {source: set() for source in _SOURCES}
        self._returned: defaultdict[str, set[str]] = defaultdict(set)
        self._outcomes: dict[str, tuple[str, int]] = {}
        self._events = 0

    def source_of(self, value: str) -> str:
        tokens = self.trails[value].tokens
        return next((s for s in _SOURCES if self._seen[s].issuperset(tokens)), "nowhere")

    def returned_by(self, value: str) -> list[str]:
        tokens = self.trails[value].tokens
        return [tool for tool, seen in self._returned.items() if seen.issuperset(tokens)]

    def repeat_of(self, call: Call) -> str:
        outcome, events = self._outcomes.get(call.signature, ("no", 0))
        return "just_failed" if outcome == "failed" and events == self._events else outcome

    def hear(self, source: str, text: str) -> None:
        """Words of the `user` or the `system`."""
        self._seen[source] |= self._tokens.intersection(tokens_of(text))
        self._events += 1

    def begin(self, call: Call) -> None:
        """A call that has no result yet, as when a model makes several at once."""
        for name in (call.tool, *call.commands):
            _note(self.called, name)
            for value in call.values & self.trails.keys():
                _note(self.trails[value].called, name)
        self._events += 1

    def fail(self, call: Call, error: str) -> None:
        if is_passing(error):
            self._outcomes.pop(call.signature, None)
            return
        self._outcomes[call.signature] = "failed", self._events
        named = set(tokens_of(error))
        for value in call.values & self.trails.keys():
            if named.issuperset(self.trails[value].tokens) and not value.isalpha():
                self.trails[value].rejected_by.add(call.tool)

    def succeed(self, call: Call, result: str) -> None:
        self.begin(call)
        self._outcomes[call.signature] = "worked", self._events
        for value in call.values & self.trails.keys():
            self.trails[value].rejected_by.discard(call.tool)
            self._seen["call"].update(self.trails[value].tokens)
        if not call.arguments or number_in(result.strip()) is not None:
            self.readings[call.tool] = result
        if "\\u" in result and (body := json_in(result)):
            result = json.dumps(body, ensure_ascii=False)
        found = self._tokens.intersection(tokens_of(_ESCAPE.sub(" ", result)))
        # "Nothing matches X" doesn't show that X exists.
        echoed = {token for value in call.values for token in tokens_of(value)}
        subject = self._subject_of(call)
        body = parsed(result) if found or subject else []
        found = found if body else found - echoed
        self._seen["result"] |= found
        if found and (call.tool in self._returned or len(self._returned) < _MOST_NAMES):
            self._returned[call.tool] |= found
        self._read(body, subject)

    def _subject_of(self, call: Call) -> Trail | None:
        """The one thing that the call asks about."""
        outer = {path: texts for path, texts in call.traced.items() if "[" not in path}
        ids = [path for path in outer if is_id(path)] or list(outer)
        return self.trails.get(outer[ids[0]][0]) if len(ids) == 1 else None

    def _read(self, body: Any, subject: Trail | None) -> None:
        named: list[tuple[Trail, Fields]] = []
        for key, record in records_in(body):
            for name, value in self._followed(record):
                _note(self.trails[value].returned_as, name)
            for its_name in {_folded(key), _folded(id_of(record))}:
                if trail := self.trails.get(its_name):
                    named.append((trail, record))
        # A record that was asked for by its id need not repeat it.
        only = body[0] if isinstance(body, list) and len(body) == 1 else body
        if subject and isinstance(only, dict) and all(trail is not subject for trail, _ in named):
            named.append((subject, only))
        for trail, record in named:
            trail.fields |= fields_of(record)
            for key, inner in records_in(record):
                trail.holds.update(value for _, value in self._followed(inner))
                trail.holds.add(key.casefold())

    def _followed(self, record: Fields) -> list[tuple[str, str]]:
        return [
            (name, text)
            for name, value in record.items()
            for item in (value if isinstance(value, list) else [value])
            if (text := _folded(item)) in self.trails
        ]


def text_of(value: Any) -> str | None:
    """The value as it is looked for in what came before, if it is worth looking for."""
    text = _folded(value)
    return (
        text if len(text) <= _LONGEST_TRACED and 0 < len(tokens_of(text)) <= _MOST_TOKENS else None
    )


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.casefold())


def _folded(value: Any) -> str:
    if isinstance(value, str):
        return value.casefold()
    return str(value).removesuffix(".0") if type(value) in (int, float) else ""


def _note(names: dict[str, None], name: str) -> None:
    if len(names) < _MOST_NAMES:
        names[name] = None
