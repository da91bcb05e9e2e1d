"""Editing JSON that may have comments, so that every other character stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)', re.S)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_blanked(text))


def has_comments(text: str) -> bool:
    return _blanked(text) != text


def source(text: str, place: Place) -> str:
    """The list or object at `place`, as it is written."""
    opening, closing, _ = _container(_blanked(text), place)
    return text[opening : closing + 1]


def appended(text: str, place: Place, value: Any, key: str | None = None) -> str:
    """With `value` at the end of the list at `place`, or under `key` in the object there."""
    opening, closing, members = _container(_blanked(text), place)
    label = "" if key is None else f"{json.dumps(key)}: "
    at = len(text[:closing].rstrip())
    if members and "\n" not in text[opening:closing]:
        item = f" {label}{json.dumps(value)}"
    else:
        step, outer = _first(r"\n([ \t]+)\"", text) or "  ", _indent(text, opening)
        inner = _indent(text, members[-1].start) if members else outer + step
        newline = "\r\n" if "\r\n" in text else "\n"
        item = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", newline + inner)
        item += "" if members or "\n" in text[at:closing] else newline + outer
    if not members:
        return text[:at] + item + text[at:]
    return f"{text[: members[-1].end]},{text[members[-1].end : at]}{item}{text[at:]}"


def removed(text: str, place: Place) -> str:
    plain = _blanked(text)
    opening, closing, members = _container(plain, place[:-1])
    gone = _named(members, place[-1])
    start, end = len(text[: gone.start].rstrip()), gone.end
    follows_a_comment = not _blanked(f"{text[:start]} 0").endswith("0")
    if follows_a_comment and not re.match(r",?[ \t]*\r?\n", text[end:]):
        start = gone.start  # the comment needs its line break
    if len(members) == 1:
        inside = text[opening + 1 : start] + text[end:closing]
        return text[: opening + 1] + (inside if inside.strip() else "") + text[closing:]
    if gone == members[-1]:
        comma = plain.rindex(",", 0, start)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    comma = plain.index(",", end)
    return text[:start] + text[end:comma] + text[comma + 1 :]


def _blanked(text: str) -> str:
    """Plain JSON, with everything where it was."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"\S", " ", m[1]) if m[1] else m[0], text)


def _container(plain: str, place: Place) -> tuple[int, int, list[_Member]]:
    """Where its two brackets are, and what stands between them."""
    opening = _next(plain, 0)
    for key in place:
        opening = _named(_members(plain, opening), key).value_start
    members = _members(plain, opening)
    return opening, _next(plain, members[-1].end if members else opening + 1), members


def _members(plain: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    end = opening + 1
    while plain[start := _next(plain, end)] not in "]}":
        key, value_start = len(members), start
        if plain[opening] == "{":
            key, after = _DECODER.raw_decode(plain, start)
            value_start = _next(plain, after)
        end = _DECODER.raw_decode(plain, value_start)[1]
        members.append(_Member(key, start, value_start, end))
    return members


def _named(members: list[_Member], key: str | int) -> _Member:
    """Of two with one key, parsers keep the last."""
    return [member for member in members if member.key == key][-1]


def _next(plain: str, at: int) -> int:
    between = _BETWEEN.match(plain, at)
    assert between is not None
    return between.end()


def _indent(text: str, at: int) -> str:
    return _first(r"^([ \t]*)", text[text.rfind("\n", 0, at) + 1 : at])


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""
