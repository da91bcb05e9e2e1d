"""Reading an exported Markdown file again, as people have edited it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import get_args
from urllib.parse import unquote

from markdown_it.token import Token
from pydantic import Field

from memory_ops.lifecycle.transfer.readable.entries import Sort
from memory_ops.lifecycle.transfer.readable.markdown import GROUPS, TITLE, fingerprint
from memory_ops.lifecycle.transfer.readable.quoting import (
    CONFLICT,
    PARSER,
    VERBATIM,
    from_heading,
    is_closed,
)
from memory_ops.memories.record_type import Record
from memory_ops.models.base import Name
from memory_ops.models.exports import BEGIN, END
from memory_ops.models.ids import digest
from memory_ops.models.memories import MAX_CONTENT_CHARS, MAX_WHEN_CHARS
from memory_ops.text.characters import UNDECODED_BYTE
from memory_ops.text.recalled import without_recalled
from memory_ops.text.redaction import redact, redact_name

HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_MARKER = re.compile(
    rf"<!--\s*remq\s+(?P<sort>{'|'.join(get_args(Sort))})\s+(?P<id>\S{{1,800}})"
    r"\s+(?P<when>[0-9a-f]{8})\s+(?P<content>[0-9a-f]{8})\s*-->"
)
_ANY_MARKER = re.compile(r"<!--\s*remq\b")
_STRUCK = re.compile(r"(~~?)(.+)\1")


class Section(Record):
    """A heading and the text under it. It is never part of Remq's own format."""

    id: Name
    origin: str
    """That of the workspace that the file came from."""
    sort: Sort | None
    """None if a person added it."""
    when_to_use: str = Field(max_length=MAX_WHEN_CHARS)
    content: str = Field(max_length=MAX_CONTENT_CHARS)
    changed: list[str]
    """The fields that are not as they were exported."""
    exported: dict[str, str]
    """The fingerprint that each field had then."""
    is_struck: bool


class Outside(Record):
    """The first heading after Remq's part of the file."""


class Unreadable(Exception):
    def __init__(self, line: int, why: str) -> None:
        self.line, self.why = line, why


@dataclass
class _Found:
    line: int
    level: int
    heading: str
    marker: re.Match[str] | None
    blocks: list[Token] = field(default_factory=list)


def read_sections(text: str) -> Iterator[Section | Outside]:
    """`text` has Remq's opening marker, and newlines of one kind."""
    begin, *others = BEGIN.finditer(text)
    if others:
        raise Unreadable(_line_at(text, others[0]), "a second export begins; keep one in a file")
    end = END.search(text, begin.start())
    if end is None:
        why = "the file has no `<!-- remq:end -->` line, so it may have been cut short"
        raise Unreadable(text.rstrip().count("\n") + 1, why)
    # The lines before it are blanked, so that the others keep their numbers.
    ours = "\n" * (_line_at(text, begin) - 1) + text[begin.start() : end.start()].lstrip(
        "\ufeff \t"
    )
    if bad := UNDECODED_BYTE.search(ours):
        raise Unreadable(_line_at(ours, bad), "this is not UTF-8: save the file in UTF-8")

    lines, seen = ours.split("\n"), dict[str, int]()
    every = list(_found(PARSER.parse(ours)))
    for found, following in zip_longest(every, every[1:]):
        is_group = following is not None and following.level > found.level
        if found.marker or found.blocks or not is_group:
            section = _section(found, lines, begin["origin"])
            if (first := seen.setdefault(section.id, found.line)) != found.line:
                what = "`remq` comment" if found.marker else "heading"
                raise Unreadable(found.line, f"the section at line {first} has the same {what}")
            yield section
    if after := HEADING.search(text, end.end()):
        yield Outside(line=_line_at(text, after))


def _found(tokens: Sequence[Token]) -> Iterator[_Found]:
    """A deeper heading with no marker is part of the text above it."""
    blocks = [(at, token) for at, token in enumerate(tokens) if token.level == 0 and token.map]
    current: _Found | None = None
    is_introduction, marker = True, None
    for at, token in blocks:
        if marker:
            marker = None
            continue
        if token.type == "heading_open":
            level, heading = int(token.tag[1]), " ".join(tokens[at + 1].content.split())
            is_named = heading in (TITLE, *GROUPS)
            # Under a group's heading, a marker is that of a section whose heading was deleted.
            marker = None if is_named and level < 3 else _marker_in(tokens[at + 3 : at + 4])
            is_group = is_named and not marker
            is_inside = current and (current.marker or current.blocks) and level > current.level
            if marker or is_group or not is_inside:
                yield from filter(None, [current])
                current = None if is_group else _Found(_line(token), level, heading, marker)
                is_introduction = is_group and heading == TITLE
                continue
        if current:
            current.blocks.append(token)
        elif _is_stray_marker(token):
            raise Unreadable(_line(token), "this `remq` comment has lost its heading")
        elif not is_introduction and token.type not in ("hr", "html_block"):
            raise Unreadable(
                _line(token), "this text needs a `###` heading that says when to use it"
            )
    yield from filter(None, [current])


def _marker_in(tokens: Sequence[Token]) -> re.Match[str] | None:
    comments = (token.content.strip() for token in tokens if token.type == "html_block")
    return _MARKER.fullmatch(next(comments, ""))


def _is_stray_marker(token: Token) -> bool:
    return bool(_ANY_MARKER.search(token.content) and not BEGIN.match(token.content))


def _section(found: _Found, lines: Sequence[str], origin: str) -> Section:
    struck = _STRUCK.fullmatch(found.heading)
    when = from_heading(struck[2].strip() if struck else found.heading)
    words = {"when_to_use": when, "content": _body(found, lines)}
    if marker := found.marker:
        id_, prints = unquote(marker["id"]), [marker["when"], marker["content"]]
    else:
        id_, prints = digest(["section", origin, fingerprint(when)]), ["", ""]
    changed = [n for n, old in zip(words, prints, strict=True) if fingerprint(words[n]) != old]
    when, content = (redact(without_recalled(text)) for text in words.values())
    if not (struck or (when and content)):
        why = "the section needs a heading and text. To retire it, write its heading as ~~heading~~"
        raise Unreadable(found.line, why)
    for name, text, most in ("heading", when, MAX_WHEN_CHARS), ("text", content, MAX_CONTENT_CHARS):
        if len(text) > most:
            raise Unreadable(found.line, f"the section's {name} is over {most:,} characters")
    fields = {"id": redact_name(id_), "origin": origin, "sort": marker and marker["sort"]}
    fields |= {"when_to_use": when, "content": content}
    fields |= {"exported": dict(zip(words, prints, strict=True))}
    try:
        return Section.model_validate(
            {**fields, "line": found.line, "changed": changed, "is_struck": bool(struck)}
        )
    except ValueError:
        raise Unreadable(
            found.line, "the `remq` comment is damaged: put it back as it was"
        ) from None


def _body(found: _Found, lines: Sequence[str]) -> str:
    blocks = list(found.blocks)
    while blocks and blocks[-1].type == "hr":
        blocks.pop()
    if not blocks:
        return ""
    start, stop = _line(blocks[0]), (blocks[-1].map or [0])[-1]
    text = "\n".join(lines[start - 1 : stop]).rstrip()
    if not is_closed(text):
        raise Unreadable(_line(blocks[-1]), "this block of code, or comment, is never closed")
    if stray := _ANY_MARKER.search(text):
        why = "this `remq` comment is damaged, or not right under a heading, or inside open code"
        raise Unreadable(start + _line_at(text, stray) - 1, why)
    if len(blocks) == 1 and blocks[0].info == VERBATIM:
        return blocks[0].content.strip()
    if conflict := CONFLICT.search(text):
        raise Unreadable(start + _line_at(text, conflict) - 1, "a merge conflict is unresolved")
    return text


def _line(token: Token) -> int:
    return (token.map or [0])[0] + 1


def _line_at(text: str, found: re.Match[str]) -> int:
    return text.count("\n", 0, found.start()) + 1
