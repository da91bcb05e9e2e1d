"""A memory's wording as lines that are approved, held or withdrawn one by one."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

from memory_ops.ledger.memories import Stored
from memory_ops.memories.composers import is_composed
from memory_ops.memories.review.counts import without_counts
from memory_ops.memories.shared_text import Reader, shown
from memory_ops.models.checks import LAPSED
from memory_ops.models.drafts import tools_in
from memory_ops.models.ids import digest
from memory_ops.models.memories import Memory
from memory_ops.models.quotes import Private, Quote

_NEXT_ITEM = re.compile(r"\n(?=- |\d+\. )")
_NUMBER = re.compile(r"\d+\. ")
_BULLET_ID = re.compile(r"(?m)^- \[(b\d+)\] ")

Sort = Literal["when_to_use", "content", "metadata", "heading", "step", "bullet"]


class Line(NamedTuple):
    """One of a memory's fields or, where its content is a list, one part of that."""

    sort: Sort
    key: str
    """It stays the same while the line is about the same thing."""
    mark: str
    """It stays the same while only counts change."""
    text: str
    """Whole, with the words that only some readers get. A step's is without its number."""
    of: Stored

    @property
    def is_item(self) -> bool:
        return self.sort in ("step", "bullet")

    @property
    def field(self) -> str:
        return "content" if self.is_item or self.sort == "heading" else self.sort


def mark_of(*parts: object) -> str:
    return digest(parts)[:16]


def is_from_calls(memory: Memory) -> bool:
    """A tool's guide, or a rule that no person wrote."""
    return memory.kind == "tool" and memory.author != "direct"


def item_keys(stored: Stored, given: Sequence[str]) -> tuple[str, ...]:
    """`given` are a composer's. A guide's bullets carry their own."""
    if "content" in stored.edits:
        return ()
    if is_from_calls(stored.memory):
        given = _BULLET_ID.findall(stored.whole.content)
    return tuple(mark_of("key", key) for key in given)


def lines_of(stored: Stored, keys: Sequence[str]) -> list[Line]:
    """Without a key for each of its items, the content is one line."""
    memory, whole = stored.memory, stored.whole
    by_code = is_composed(memory.metadata) or is_from_calls(memory)

    def line(sort: Sort, text: str, key: str = "") -> Line:
        mark = mark_of(sort, without_counts(text) if by_code else text)
        return Line(sort, key or sort, mark, text, stored)

    lines = [line("when_to_use", whole.when_to_use)]
    if not is_composed(memory.metadata):  # a composer's is for finding the memory again
        said = {name: its for name, its in memory.metadata.items() if name not in ("tools", LAPSED)}
        lines.append(line("metadata", json.dumps(said, sort_keys=True)))
    heading, *items = _NEXT_ITEM.split(whole.content)
    if not keys or len(keys) != len(items):
        return [*lines, line("content", whole.content)]
    lines.append(line("heading", heading))
    for key, item in zip(keys, items, strict=True):
        number = _NUMBER.match(item)
        lines.append(
            line("step", item[number.end() :], key) if number else line("bullet", item, key)
        )
    return lines


def worded(taught: Stored, lines: Sequence[Line], single_user: bool) -> Stored:
    """`taught` with these lines, some of which may be of an earlier version."""
    numbers, by_field = count(1), {line.field: line for line in lines}
    when = by_field["when_to_use"].text
    content = "\n".join(
        f"{next(numbers)}. {line.text}" if line.sort == "step" else line.text
        for line in lines
        if line.field == "content"
    )
    memory = taught.memory.model_copy(update={"when_to_use": when, "content": content})
    if "metadata" in by_field:
        memory.metadata = by_field["metadata"].of.memory.metadata
    if isinstance(named := memory.metadata.get("tools"), list) and is_composed(memory.metadata):
        withheld = [
            t for t in named if f"`{t}`" in taught.whole.content and f"`{t}`" not in content
        ]
        memory.metadata = {**memory.metadata, "tools": [t for t in named if t not in withheld]}
    quotes = tuple(dict.fromkeys(quote for line in lines for quote in _quotes(line)))
    if not quotes:
        return replace(taught, memory=memory, private=None)
    its = (line for line in by_field.values() if line.of.private)
    edited = tuple(x.field for x in its if x.of.private and x.field in x.of.private.edited)
    private = Private(when, content, tools_in(memory.metadata), quotes, edited, single_user)
    memory = memory.model_copy(update=shown(private, Reader()).fields(memory.metadata))
    return replace(taught, memory=memory, private=private)


def _quotes(line: Line) -> list[Quote]:
    """A passage may reach into the next line, so each that touches this one counts."""
    if not line.of.private or line.sort == "metadata":
        return []
    text = line.text.casefold()
    return [
        quote
        for quote in line.of.private.quotes
        if (its := (quote.passage or quote.words).strip().casefold()) in text or text in its
    ]
