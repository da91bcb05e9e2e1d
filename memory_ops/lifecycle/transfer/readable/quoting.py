"""Keeping a memory's text in its place in Markdown, and getting it back unchanged.

Text that could be anything but prose, lists and code goes into a code span or a fenced block.
Escapes would have to be taken out again, and people's own backslashes with them.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memory_ops.text.characters import CONTROL

PARSER = MarkdownIt("commonmark")
VERBATIM = "verbatim"
"""The info string of a block that holds a whole text."""
CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)

_OUT_OF_PLACE = {"heading_open", "hr", "html_block", "html_inline", "image"}
# Coding agents read `@path` outside code as a file to include.
_INCLUDE = re.compile(r"(?<![\w.])@\S")
_INVISIBLE = re.compile("[\u2028\u2029\ufeff\U000e0000-\U000e007f]")
_MARKER = re.compile(r"<!--(?= *remq\b)")
_SPAN = re.compile(r"(`{2,}) (.*) \1")


def clean(text: str) -> str:
    """Without what a reviewer couldn't see, or what would pass for one of Remq's markers."""
    text = _INVISIBLE.sub("", CONTROL.sub("", re.sub(r"\r\n?", "\n", text)))
    return _MARKER.sub("<!-", text).strip()


def as_heading(text: str) -> str:
    text = " ".join(clean(text).split())
    inline = PARSER.parse(f"# {text}")[1]
    if inline.content == text and _is_plain([inline]) and not text.startswith(("~", "``")):
        return text
    ticks = _longer_than_any(text, 2)
    return f"{ticks} {text} {ticks}"


def from_heading(heading: str) -> str:
    span = _SPAN.fullmatch(heading)
    return span[2] if span and span[1] not in span[2] else heading


def as_body(text: str) -> str:
    text, references = clean(text), dict[str, object]()
    *tokens, last = _before_a_heading(text, references)
    is_closed = last.type == "heading_open"
    if is_closed and not references and _is_plain(tokens) and not CONFLICT.search(text):
        return text
    ticks = _longer_than_any(text, 3)
    return f"{ticks}{VERBATIM}\n{text}\n{ticks}"


def is_closed(text: str) -> bool:
    """Whether a heading that followed it would be one."""
    return _before_a_heading(text, {})[-1].type == "heading_open"


def _before_a_heading(text: str, references: dict[str, object]) -> list[Token]:
    """Its tokens, and then the opening of a heading, unless the text has swallowed that."""
    tokens = PARSER.parse(f"{text}\n\n# next", references)
    return tokens[:-2] if tokens[-1].type == "heading_close" else tokens


def _is_plain(tokens: list[Token]) -> bool:
    every = (each for token in tokens for each in (token, *(token.children or ())))
    return not any(
        token.type in _OUT_OF_PLACE
        or token.info == VERBATIM
        or (token.type == "text" and _INCLUDE.search(token.content))
        for token in every
    )


def _longer_than_any(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
