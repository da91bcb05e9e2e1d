"""JSON values from a stream of text, with no more than one record in memory.

The standard decoder does the parsing. ijson 3.6 was measured in its place. It reads the airline
runs in half the time, but it refuses the NaN, raw tabs and unsigned 64-bit ids that logs hold,
gives no line numbers, and can't be stopped inside a string, whose cost is quadratic there: 0.08 s
for 4 MB, 1.3 s for 16 MB.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from memory_ops.text.characters import UNDECODED_BYTE
from memory_ops.traces.files.budget import Budget

PIECE_CHARS = 64 * 1024
NOT_UNICODE = "not UTF-8 or UTF-16 text: save the file as JSON in UTF-8"
DECODER = json.JSONDecoder(strict=False)  # a raw tab or NUL in a string does no harm

# Between records: also the commas of an array cut into lines, and the BOMs of joined files.
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_LONGEST_TOKEN = 16
_CUT_OFF = "not valid JSON: it is cut off"


@dataclass(frozen=True)
class JsonRecord:
    place: str
    value: Any
    line: int = field(default=0, compare=False)
    share: float = field(default=0, compare=False)
    """How much of a record's room it takes."""


@dataclass(frozen=True)
class BadRecord:
    """What could not be read. `problem` holds none of the file's text."""

    place: str
    problem: str


@dataclass(frozen=True)
class Layout:
    is_part: Callable[[Any], bool] = lambda _: False
    """If this holds for an array's first element (a message, say), the array is one record."""

    collections: Collection[str] = ()
    """An object with an array under one of these keys gives a record for each element."""


class _NoRoom(Exception):
    pass


class JsonText:
    """A line, or a whole file, that holds JSON values one after another."""

    def __init__(
        self, pieces: Iterator[str], name: str, line: int | None, layout: Layout, budget: Budget
    ) -> None:
        self._pieces, self._name, self._layout, self._budget = pieces, name, layout, budget
        self._share = 0.0
        self._text = ""
        self._at = self._counted = self._dropped_columns = 0
        self._line, self._is_one_line = line or 1, line is not None
        self._undecoded = self._in_array = False

    def records(self) -> Iterator[JsonRecord | BadRecord]:
        """An array gives a record for each element. A fault in the syntax ends the reading."""
        try:
            while opening := self._next_character():
                place = self._place(self._at)
                if opening == "[":
                    yield from self._array(place)
                elif opening == "{":
                    yield from self._object(place)
                else:
                    yield self._record(place, self._value())
        except json.JSONDecodeError as error:
            yield self._fault(error.pos, self._syntax_problem(error))
        except _NoRoom:
            yield self._fault(self._at, self._budget.too_large)
        except RecursionError:
            yield self._fault(self._at, "nested too deeply")
        except UnicodeError:
            raise
        except ValueError:
            yield self._fault(self._at, "holds a number with too many digits")

    def _array(self, opened: str) -> Iterator[JsonRecord | BadRecord]:
        elements, previous = self._elements(), opened
        for index, (place, value) in enumerate(elements):
            if index == 0 and self._layout.is_part(value):
                parts = [value, *(part for _, part in islice(elements, self._budget.parts))]
                self._check_room(len(parts))
                yield self._record(opened, parts)
            else:
                yield self._record(f"{place}[{index}]" if place == previous else place, value)
            previous = place

    def _object(self, opened: str) -> Iterator[JsonRecord | BadRecord]:
        fields: dict[str, Any] = {}
        collected, keys = False, 0
        self._at += 1
        while (character := self._next_character()) != "}":
            self._expect(character == '"', "property name enclosed in double quotes")
            key = self._value()
            self._check_room(keys := keys + 1)
            self._expect(self._next_character() == ":", "':' delimiter")
            self._at += 1
            is_collection = key.lower() in self._layout.collections and "messages" not in fields
            if self._next_character() != "[" or not is_collection:
                value = self._value()
                fields[key] = None if collected else value
                continue
            fields[key], self._share = [], 0
            for index, (place, value) in enumerate(self._elements()):
                collected = True
                yield self._record(f"{place} {key}[{index}]", value)
        self._at += 1
        if not collected:
            yield self._record(opened, fields)
        self._undecoded, self._share = False, 0

    def _elements(self) -> Iterator[tuple[str, Any]]:
        self._at, self._in_array = self._at + 1, True
        while self._next_character() != "]":
            yield self._place(self._at), self._value()
        self._at, self._in_array = self._at + 1, False

    def _record(self, place: str, value: Any) -> JsonRecord | BadRecord:
        record = JsonRecord(place, value, self._line, self._share)
        undecoded, self._undecoded, self._share = self._undecoded, False, 0
        return BadRecord(place, NOT_UNICODE) if undecoded else record

    def _check_room(self, parts: int = 0, unparsed: str = "") -> None:
        share = self._share + (self._budget.share_of(unparsed) if unparsed else 0)
        if share > 1 or parts > self._budget.parts:
            raise _NoRoom

    def _value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = self._is_near_end(error.pos) or error.msg.startswith("Unterminated")
                if not (may_go_on and self._read_more()):
                    raise
            else:
                # The rest of a number may be in the next piece.
                if not (self._is_near_end(end) and self._read_more()):
                    self._undecoded |= bool(UNDECODED_BYTE.search(self._text, self._at, end))
                    self._share += self._budget.share_of(self._text[self._at : end])
                    self._check_room()
                    self._at = end
                    return value

    def _is_near_end(self, position: int) -> bool:
        return position + _LONGEST_TOKEN >= len(self._text)

    def _next_character(self) -> str:
        while True:
            if between := _BETWEEN.match(self._text, self._at):
                self._at = between.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _read_more(self) -> bool:
        """Drop what has been read and double the rest, so that retries stay linear.

        The next retry parses whatever is added, so that is kept near to a record's room.
        """
        self._check_room(unparsed=self._text[self._at :])
        held, more = len(self._text) - self._at, []
        wanted = max(PIECE_CHARS, min(held, self._budget.chars - held))
        values = self._budget.values // 4
        for piece in self._pieces:
            more.append(piece)
            wanted, values = wanted - len(piece), values - sum(map(piece.count, ",[{"))
            if wanted <= 0 or values <= 0:
                break
        if more:
            self._place(self._at)
            self._dropped_columns = self._column(self._at) - 1
            self._text = "".join([self._text[self._at :], *more])
            self._at = self._counted = 0
        return bool(more)

    def _expect(self, found: bool, what: str) -> None:
        if not found:
            raise json.JSONDecodeError(f"Expecting {what}", self._text, self._at)

    def _syntax_problem(self, error: json.JSONDecodeError) -> str:
        if error.pos >= len(self._text.rstrip()) or error.msg.startswith("Unterminated"):
            return _CUT_OFF
        column = self._column(error.pos)
        return f"not valid JSON at column {column}: {error.msg.removesuffix(' at')}"

    def _fault(self, position: int, problem: str) -> BadRecord:
        if UNDECODED_BYTE.search(self._text, self._at, position + 100):
            problem = NOT_UNICODE
        lines_follow = not self._is_one_line and (
            self._text.find("\n", position) >= 0 or next(self._pieces, "")
        )
        if problem != _CUT_OFF and (self._in_array or lines_follow):
            problem += "; what follows it was not read"
        return BadRecord(self._place(min(position, len(self._text.rstrip()))), problem)

    def _column(self, position: int) -> int:
        line_break = self._text.rfind("\n", 0, position)
        return position - line_break + (self._dropped_columns if line_break < 0 else 0)

    def _place(self, position: int) -> str:
        if position > self._counted:
            self._line += self._text.count("\n", self._counted, position)
            self._counted = position
        return f"{self._name}:{self._line}" if self._name else f"line {self._line}"
