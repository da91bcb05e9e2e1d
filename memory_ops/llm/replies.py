"""Finding the reply in what a model wrote, without ever making one up."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json_repair
from pydantic import BaseModel, ValidationError

from memory_ops.llm.base import Reply
from memory_ops.models.plain_json import plain_json
from memory_ops.models.refusals import faults_in

_MAX_DEPTH = 64
_CODE_FENCE = re.compile(r"\A```\w*|```\Z")
# Braces in prose, as in "About {travel}", are followed by no key.
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|//|\w+\s*:)""")
_STRING_OR_BRACKET = re.compile(
    r""""(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'|[{}\[\]]""", re.DOTALL
)


class BadReply(Exception):
    """Why a reply is of no use. Only `details`, which is for the model, may quote from it."""

    def __init__(self, problem: str, details: str = "", *, truncated: bool = False) -> None:
        super().__init__(problem)
        self.details = details
        self.truncated = truncated


def parse(text: str, reply: type[Reply]) -> Reply:
    """The one object in `text` that is a valid `reply`."""
    found: list[Reply] = []
    problem = BadReply("it held no JSON object")
    try:
        for candidate in _objects(text):
            try:
                found.append(_validated(candidate, reply))
            except BadReply as bad:
                problem = bad
    except (RecursionError, ValueError):
        raise BadReply("its JSON could not be read") from None
    if not found:
        raise problem
    if any(other != found[0] for other in found):
        raise BadReply("it held several different answers")
    return found[0]


def _objects(text: str) -> Iterator[object]:
    text = _CODE_FENCE.sub("", text.strip())
    if (whole := _loaded(text)) is not None:
        yield whole
        return
    # Some templates open the block in the prompt, so that only the closing tag is seen.
    _, closed, answer = text.partition("</think>")
    text = (answer if closed else text).strip()
    if text.startswith("<think>"):
        raise BadReply("it held thoughts but no answer")
    if not text:
        raise BadReply("it was empty")
    end = 0
    while start := _OBJECT_START.search(text, end):
        end = _object_end(text, start.start())
        source = text[start.start() : end]
        yield _loaded(source) or _mended(source)


def _loaded(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        return None


def _object_end(text: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    # json-repair would close it, and half an answer would pass for a whole one.
    raise BadReply("its JSON stopped before the end")


def _mended(source: str) -> object:
    """Mended syntax, unless nothing is left: that would read as "nothing to learn"."""
    value = json_repair.loads(source)
    return value if isinstance(value, dict) and any(value.values()) else None


def _validated(value: Any, reply: type[Reply]) -> Reply:
    if not isinstance(value, dict):
        raise BadReply("it held no JSON object")
    try:
        result = reply.model_validate(plain_json(value, _MAX_DEPTH))
    except ValidationError as error:
        faults = map(str, faults_in(error.errors()[:5]))
        raise BadReply("it did not fit the schema", f" ({'; '.join(faults)})") from None
    if _only_defaults(result):
        raise BadReply("it had none of the schema's fields")
    return result


def _only_defaults(result: BaseModel) -> bool:
    return not result.model_fields_set & type(result).model_fields.keys()
