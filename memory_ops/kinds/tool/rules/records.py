"""The records in a tool's result, be it JSON, a Python repr, labelled text or a table."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from memory_ops.text import shapes
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import field_kind

Fields = dict[str, Any]

_LITERAL_CHARS = 20_000
_TEXT_CHARS = 20_000
_MOST_RECORDS = 2_000
_MOST_BLOCKS = 50
_MOST_FIELDS = 40
_LABEL = r"[^\W\d][\w-]{0,30}"
_PAIR = re.compile(
    rf"""(?<![\w-])['"*]{{0,2}}({_LABEL}(?: {_LABEL}){{0,2}}?)['"*]{{0,2}} ?(?:=|[:：](?!//))\**"""
    r""" {0,30}(?:<[\w.]{1,60}: |Decimal\()?(?:'([^'\n]{0,80})'|"([^"\n]{0,80})"|"""
    rf"""(?!{_LABEL}=)((?:(?! {_LABEL}[=:：])(?:[^\n,;，；|(){{}}\[\]]|,(?=\d{{3}}))){{1,80}}))"""
)
_CELL_BREAK = re.compile(r"\s*\|\s*|\t| {2,}|,")
_FIGURE = re.compile(r"[$€£¥￥]?(-?(?:0|[1-9][\d,]{0,14})(?:\.\d{1,6})?)(?: [A-Z]{3})?")
_FIGURE_IN_TEXT = re.compile(r"(?<![\w.-])\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,6})?(?![\w-])")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}


def parsed(result: str, depth: int = 2) -> Any:
    """The result as objects and lists. Text gives a list of what records it has."""
    body = json_in(result)
    if body is None and result[:1] in ("{", "[") and len(result) <= _LITERAL_CHARS:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            body = json.loads(json.dumps(ast.literal_eval(result), default=list))
    if depth and (inner := _wrapped_in(body)):
        found = [parsed(text, depth - 1) for text in inner[:_MOST_BLOCKS]]
        if any(found):
            return found[0] if len(found) == 1 else found
    if isinstance(body, dict | list):
        return body
    text = (body or result)[:_TEXT_CHARS]
    return _table(text) or list(_labelled(text))


def _wrapped_in(body: Any) -> list[str]:
    """The texts of MCP's blocks, or the one string that is all there is to a result."""
    blocks = body.get("content") if isinstance(body, dict) else body
    if isinstance(blocks, list) and all(isinstance(its, dict) for its in blocks):
        return [str(its.get("text")) for its in blocks if its.get("type") == "text"]
    lone = next(iter(body.values())) if isinstance(body, dict) and len(body) == 1 else body
    return [lone] if isinstance(lone, str) and lone[:1] in ("{", "[") else []


def records_in(body: Any) -> Iterator[tuple[str, Fields, bool]]:
    """Each object, outermost first: its key, itself, and whether a record with an id lists it."""
    waiting = [("", body, False)]
    for key, value, is_inside in islice(waiting, _MOST_RECORDS):
        if isinstance(value, dict):
            yield key, value, is_inside and not key
            inner = [item for item in value.items() if isinstance(item[1], dict | list)]
            is_inside = is_inside or (bool(inner) and any(map(is_id, value)))
            waiting += [(name, item, is_inside) for name, item in inner]
        elif isinstance(value, list):
            waiting += [("", item, is_inside) for item in value if isinstance(item, dict | list)]


def id_of(record: Fields) -> Any:
    """The value that names the record. Its other ids point to other records."""
    plain = [key for key, value in record.items() if type(value) in (str, int)]
    ids = [key for key in plain if key.lower() == "id"] or [key for key in plain if is_id(key)]
    return record[(ids or plain)[0]] if plain else None


@lru_cache(maxsize=4_096)
def is_id(field: str) -> bool:
    return field_kind(field) == "id"


def fields_of(record: Fields) -> Fields:
    """Its plain values, and those one level down as `outer.inner`. A list gives its length."""
    fields: Fields = {}
    for key, value in islice(record.items(), _MOST_FIELDS):
        if isinstance(value, dict):
            inner = islice(value.items(), _MOST_FIELDS)
            fields |= {f"{key}.{k}": v for k, v in inner if not isinstance(v, dict | list)}
        elif isinstance(value, list):
            fields[f"{key}.length"] = len(value)
        else:
            fields[key] = value
    return fields


def number_in(value: Any) -> float | None:
    """A number, also one that is written as `"12.50"` or `$1,200`."""
    if isinstance(value, str):
        found = _FIGURE.fullmatch(value)
        return float(found[1].replace(",", "")) if found else None
    return value if type(value) in (int, float) and abs(value) < 1e15 else None


def figures_in(text: str) -> list[float]:
    return [float(figure.replace(",", "")) for figure in _FIGURE_IN_TEXT.findall(text)]


def _table(text: str) -> list[Fields]:
    rows = (_CELL_BREAK.split(line.strip(" |")) for line in text.strip().splitlines())
    head = next(rows, [])
    if len(head) < 2 or not all(re.fullmatch(rf"{_LABEL}(?: {_LABEL})?", cell) for cell in head):
        return []
    whole = (row for row in rows if len(row) == len(head) and row[0].strip("-:"))
    return [dict(zip(head, map(_typed, row), strict=True)) for row in whole]


def _labelled(text: str) -> Iterator[Fields]:
    """`label: value` and `label=value`. A record ends where a label comes again."""
    record: Fields = {}
    end = 0
    for pair in _PAIR.finditer(text):
        label, value = pair[1], (pair[2] or pair[3] or pair[4] or "").strip().rstrip(".")
        before = text[end : pair.start()].rstrip().rpartition("\n")[2]
        end = pair.end()
        # As in "Order A-17: status=open", where the id has no label.
        lead = [word for word in shapes.TOKEN.findall(f"{before} {label}") if shapes.is_id(word)]
        if record and (label in record or (lead and "id" in record)):
            yield record
            record = {}
        if lead and not record:
            record["id"] = lead[0]
        if value:
            record[label] = _typed(value)
    if record:
        yield record


def _typed(text: str) -> Any:
    return _CONSTANTS.get(text.lower(), text)
