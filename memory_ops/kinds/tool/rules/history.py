"""What a run has seen and done so far, kept so that a call's facts are look-ups."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from memory_ops.kinds.tool.rules.call import PROMPT, Call, folded, tokens_of
from memory_ops.kinds.tool.rules.records import (
    Fields,
    fields_of,
    id_of,
    is_id,
    number_in,
    parsed,
    records_in,
)
from memory_ops.kinds.tool.rules.repeats import Repeats
from memory_ops.traces.effects import only_reads
from memory_ops.traces.failures import json_in

_ESCAPE = re.compile(r"\\[nrt]")
_MOST_NAMES = 60
_MOST_READINGS = 4
_MOST_FIELDS = 80
_SOURCES = ("result", "user", "system", "call")


@dataclass
class Trail:
    """What is known of one value."""

    tokens: list[str]
    returned_as: dict[str, None] = field(default_factory=dict)
    called: dict[str, None] = field(default_factory=dict)
    own: Fields = field(default_factory=dict)
    """The fields of the record that it names, as last seen."""
    mentioned: Fields = field(default_factory=dict)
    """Its fields as an entry of another record, such as a line of an order."""
    holds: set[str] = field(default_factory=set)
    """The other values in its record, at any depth."""

    @property
    def fields(self) -> Fields:
        return self.mentioned | self.own


class History:
    """It follows only the values of `calls`, so a result without any of them isn't even parsed."""

    def __init__(self, calls: Iterable[Call]) -> None:
        values = {value for call in calls for texts in call.traced.values() for value in texts}
        self.trails = {value: Trail(tokens_of(value)) for value in values}
        self.repeats = Repeats()
        self.called: dict[str, None] = {}
        self.readings: dict[str, Fields] = {}
        """The latest result of each tool that takes no arguments, or that gives a bare number."""
        self._has_request = False
        self._tokens = {token for trail in self.trails.values() for token in trail.tokens}
        self._seen: dict[str, set[str]] = {source: set() for source in _SOURCES}
        self._returned: defaultdict[str, set[str]] = defaultdict(set)

    def source_of(self, value: str) -> str:
        tokens = self.trails[value].tokens
        return next((s for s in _SOURCES if self._seen[s].issuperset(tokens)), "nowhere")

    def guessed(self, call: Call) -> frozenset[str]:
        """The ids among its arguments that came from nowhere, as far as the run can show that."""
        return frozenset(
            path
            for path, texts in call.traced.items()
            if self._has_request
            and is_id(path)
            and any(text in self.trails and self.source_of(text) == "nowhere" for text in texts)
        )

    def returned_by(self, value: str) -> list[str]:
        tokens = self.trails[value].tokens
        return sorted(tool for tool, seen in self._returned.items() if seen.issuperset(tokens))

    def hear(self, source: str, text: str) -> None:
        """Words of the `user` or the `system`."""
        self._seen[source] |= self._tokens_in(text)
        if source == "user":
            self._has_request = True
            self.repeats.user_says(text)

    def begin(self, call: Call) -> None:
        """A call that has no result yet, as when a model makes several at once."""
        for name in (call.tool, *(PROMPT + command for command in call.commands)):
            _note(self.called, name)
            for value in call.values & self.trails.keys():
                _note(self.trails[value].called, name)
        self.repeats.begin(call)

    def succeed(self, call: Call, result: str) -> None:
        self.begin(call)
        self.repeats.succeed(call)
        echoed = self._tokens_in(" ".join(call.values))
        self._seen["call"] |= echoed
        if "\\u" in result and (decoded := json_in(result)):
            result = json.dumps(decoded, ensure_ascii=False)
        found, subject = self._tokens_in(result), self._subject_of(call)
        # What a shell prints is mostly code and logs, whose labels are no fields.
        is_read = (found or subject or not call.arguments) and (
            not call.commands or json_in(result)
        )
        body = parsed(result) if is_read else []
        # "Nothing matches X" doesn't show that X exists.
        found = found if body else found - echoed
        self._seen["result"] |= found
        if found and (call.tool in self._returned or len(self._returned) < _MOST_NAMES):
            self._returned[call.tool] |= found
        only = body[0] if isinstance(body, list) and len(body) == 1 else body
        if not only_reads(call.tool):
            self._forget_fields(call, subject)
        self._read(body, only if isinstance(only, dict) else None, subject)
        if number_in(result.strip()) is not None:
            self._take_reading(call.tool, {"": result.strip()})
        elif isinstance(only, dict) and not call.arguments:
            self._take_reading(call.tool, fields_of(only))

    def fail(self, call: Call, result: str, error: str) -> None:
        self.repeats.fail(call, error, self.guessed(call))
        # An error may list the values that would do.
        self._seen["result"] |= self._tokens_in(result) - set(tokens_of(" ".join(call.values)))

    def _tokens_in(self, text: str) -> set[str]:
        if len(self._tokens) <= _MOST_NAMES:  # as in a check, where most texts have none of them
            lower = text.casefold()
            if not any(token in lower for token in self._tokens):
                return set()
        return self._tokens.intersection(tokens_of(_ESCAPE.sub(r" \g<0> ", text)))

    def _forget_fields(self, call: Call, subject: Trail | None) -> None:
        """What was read of a record may no longer be so once a call has acted on it."""
        named = [self.trails[value] for value in call.ids & self.trails.keys()]
        for trail in [*named, subject] if subject else named:
            trail.own, trail.mentioned = {}, {}
            trail.holds |= call.values
        self.readings = {}

    def _take_reading(self, tool: str, fields: Fields) -> None:
        self.readings.pop(tool, None)
        self.readings = dict([*self.readings.items(), (tool, fields)][-_MOST_READINGS:])

    def _subject_of(self, call: Call) -> Trail | None:
        """The one thing that the call asks about."""
        outer = {path: texts for path, texts in call.traced.items() if "[" not in path}
        ids = [path for path in outer if is_id(path)] or list(outer)
        return self.trails.get(outer[ids[0]][0]) if len(ids) == 1 else None

    def _read(self, body: Any, only: Fields | None, subject: Trail | None) -> None:
        for key, record, is_entry in records_in(body):
            followed = self._followed(record)
            if not followed and key.casefold() not in self.trails:
                continue
            for name, value in followed:
                _note(self.trails[value].returned_as, name)
            for its_name in {folded(key), folded(id_of(record))}:
                if trail := self.trails.get(its_name):
                    self._keep(trail, record, is_entry and "id" not in record)
                    subject = None if trail is subject else subject
        # A record that was asked for by its id need not repeat it.
        if subject and only:
            self._keep(subject, only, is_entry=False)

    def _keep(self, trail: Trail, record: Fields, is_entry: bool) -> None:
        fields = trail.mentioned if is_entry else trail.own
        if len(fields) > _MOST_FIELDS:
            fields.clear()
        fields |= fields_of(record)
        for key, inner, _ in records_in(record):
            trail.holds.update(value for _, value in self._followed(inner))
            trail.holds.add(key.casefold())

    def _followed(self, record: Fields) -> list[tuple[str, str]]:
        return [
            (name, text)
            for name, value in record.items()
            for item in (value if isinstance(value, list) else [value])
            if (text := folded(item)) in self.trails
        ]


def _note(names: dict[str, None], name: str) -> None:
    """It keeps the latest, so that a long run's early steps make room for the next."""
    names.pop(name, None)
    names[name] = None
    if len(names) > _MOST_NAMES:
        del names[next((old for old in names if old.startswith(PROMPT)), next(iter(names)))]
