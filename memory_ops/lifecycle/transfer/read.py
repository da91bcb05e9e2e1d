"""Turning an export, Markdown or a file of ReMe's into checked, redacted records."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

from pydantic import ValidationError

from memory_ops.engine import Engine
from memory_ops.kinds.tool.excerpts import class_of_failure, kept_input, kept_output
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.transfer import CallRecord
from memory_ops.lifecycle.transfer.readable.sections import (
    HEADING,
    Section,
    Unreadable,
    read_sections,
)
from memory_ops.lifecycle.transfer.record_types import record_types
from memory_ops.lifecycle.transfer.records import (
    VERSION,
    ContributionRecord,
    Header,
    Lesson,
    MemoryRecord,
)
from memory_ops.lifecycle.transfer.reme_format import ReMeCall, ReMeMemory, call_hash, from_reme
from memory_ops.memories.fields import Arrival
from memory_ops.memories.kind import kind_named
from memory_ops.memories.record_type import Record
from memory_ops.models.errors import CallerError, TooLarge
from memory_ops.models.exports import BEGIN
from memory_ops.models.ids import digest, now
from memory_ops.models.messages import ToolCall
from memory_ops.models.plain_json import TooDeep, plain_json
from memory_ops.models.refusals import faults_in
from memory_ops.text.redaction import redact, redact_json, redact_name
from memory_ops.traces.files import json_records
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import BadRecord, File, Layout

Typed = tuple[str, Record]

_JSON_START = re.compile(r'\s*(?:\{|\[\s*(?:[{\[\]"]|$))')
_LEAST_LINE_CHARS = 16  # so that a flood of empty lines reaches the limit soon
_UNSCORED = 0.5  # ReMe writes 0 for a memory that it never scored
_SITUATION_CHARS = 200
_RECORD_DEPTH = 8  # what a record puts around that which a request held


class Found(NamedTuple):
    place: str
    line: int
    fields: dict[str, Any]


def broken(place: str, why: str) -> CallerError:
    return CallerError(f"{place}: {why}. Nothing was imported", code="invalid_import")


def read_records(
    engine: Engine, blocks: Iterable[bytes], workspace: str, budget: Budget, replace: bool = False
) -> Iterator[Typed]:
    """Raises `CallerError` at the first fault, which may be that the end is missing."""
    rest, seen = iter(blocks), list[bytes]()
    if text := _as_markdown(_noting(rest, seen), Budget(budget.limits, budget.total)):
        if replace:
            why = "Markdown holds no sources or personal memories, so it can't replace a workspace"
            raise broken("the file", why)
        return _markdown(text)
    blocks = chain(seen, rest)
    objects = _objects(blocks, budget)
    first = next(objects, None)
    if first is None:
        raise broken("line 1", "the file holds no memories")
    if first.fields.get("record") == "header":
        return _remq(engine, first, objects, workspace)
    return _reme(chain([first], objects), workspace)


def _noting(blocks: Iterator[bytes], seen: list[bytes]) -> Iterator[bytes]:
    for block in blocks:
        seen.append(block)
        yield block


def _as_markdown(blocks: Iterable[bytes], budget: Budget) -> str | None:
    """None for what the reader of JSON should have, or can best find fault with."""
    pieces, size, most = list[str](), 0, budget.limits.body_bytes
    is_blank = True
    try:
        for piece in json_records.text_pieces(blocks, budget):
            if is_blank and _JSON_START.match(piece):
                return None
            is_blank = is_blank and piece.isspace()
            pieces.append(piece)
            if (size := size + max(len(piece), _LEAST_LINE_CHARS)) > most:
                break
    except ValueError:
        return None
    text = "".join(pieces)
    if BEGIN.search(text):
        if size > most:
            raise TooLarge(f"a Markdown file holds at most {most:,} characters (limits.body_bytes)")
        return text
    if HEADING.search(text) and not re.search(r"(?m)^\{", text):
        why = "Markdown must come from an export, and keep its `<!-- remq:begin` line"
        raise broken("line 1", why)
    return None


def _markdown(text: str) -> Iterator[Typed]:
    try:
        for record in read_sections(text):
            yield "section" if isinstance(record, Section) else "outside", record
    except Unreadable as fault:
        raise broken(f"line {fault.line}", fault.why) from None


def _objects(blocks: Iterable[bytes], budget: Budget) -> Iterator[Found]:
    """JSON Lines, a list, or an answer of ReMe's that holds a list."""
    for record in json_records.read_records(File("", blocks), budget, Layout()):
        if isinstance(record, BadRecord):
            raise broken(record.place, record.problem)
        try:
            value = plain_json(record.value, budget.limits.json_depth + _RECORD_DEPTH)
        except TooDeep:
            raise broken(record.place, "nested too deeply (limits.json_depth)") from None
        if (
            isinstance(value, dict)
            and "answer" in value
            and isinstance(value.get("metadata"), dict)
        ):
            value = value["metadata"].get("memory_list", value["metadata"].get("action_result"))
        for item, fields in enumerate(value, 1) if isinstance(value, list) else [(0, value)]:
            place = f"item {item} of the list" if item else record.place
            if not isinstance(fields, dict):
                raise broken(place, "this is not a JSON object")
            yield Found(place, record.line, fields)


def _remq(
    engine: Engine, first: Found, objects: Iterator[Found], workspace: str
) -> Iterator[Typed]:
    with _checking(first):
        header = Header.model_validate(first.fields)
    if header.version > VERSION:
        why = f"the export's format is version {header.version}; upgrade Remq to read it"
        raise broken(first.place, why)

    types = record_types(engine)
    order = {name: rank for rank, name in enumerate(types)}
    arrival, rank, found = Arrival(header.workspace, workspace), 0, first
    for count, found in enumerate(objects):
        kind = str(found.fields.pop("record", None))
        if kind == "end":
            if not isinstance(found.fields.get("records"), int | float):
                raise broken(found.place, "`records`: must be a whole number, with no quotes")
            if found.fields["records"] != count:
                why = f"the export's count differs from the {count:,} records before it"
                raise broken(found.place, f"{why}, so lines were lost or added")
            if extra := next(objects, None):
                raise broken(extra.place, "the export has ended; import each file by itself")
            return
        if kind not in types:
            raise broken(found.place, "`record` names no type that this release of Remq knows")
        if order[kind] < rank:
            raise broken(found.place, "the record is out of order; keep the export's order")
        rank = order[kind]
        with _checking(found):
            fields = {**found.fields, "line": found.line}
            record = types[kind].model.model_validate(fields, context=arrival)
        _check_kind(engine, found, record)
        yield kind, record
    raise broken(found.place, "the export stops here, with no `end` record, so it was cut short")


def _check_kind(engine: Engine, found: Found, record: Record) -> None:
    try:
        if isinstance(record, MemoryRecord):
            kind_named(engine, record.kind, "`kind`")
        elif isinstance(record, ContributionRecord):
            kind_named(engine, record.draft.kind, "`draft.kind`")
    except CallerError as error:
        raise broken(found.place, str(error)) from None


def _reme(objects: Iterable[Found], workspace: str) -> Iterator[Typed]:
    for found in objects:
        if "record" in found.fields:
            raise broken(found.place, "this is part of a Remq export whose header must come first")
        with _checking(found):
            memory = from_reme(found.fields)
            records = list(_parts_of(memory, workspace))
        yield from records


def _parts_of(memory: ReMeMemory, workspace: str) -> Iterator[Typed]:
    if not memory.is_called_tool:
        yield "lesson", _lesson(memory)
        return
    tool = redact_name(memory.when_to_use)
    for call in memory.tool_call_results:
        yield "tool_call", _call(tool, call, memory)
    if memory.content.strip():
        as_guide = {
            "id": memory_id_of(workspace, tool),
            "guide_of": tool,
            "metadata": {"tool": tool},
        }
        yield "lesson", _lesson(memory).model_copy(update=as_guide)


def _lesson(memory: ReMeMemory) -> Lesson:
    content = redact(memory.content)
    when_to_use = redact(memory.when_to_use) if memory.when_to_use.strip() else None
    user = redact_name(memory.target) if memory.memory_type == "personal" else None
    created_at = memory.time_created or now()
    return Lesson(
        id=redact_name(
            memory.memory_id or digest([memory.memory_type, user, when_to_use, content])
        ),
        kind=memory.memory_type,
        user=user,
        when_to_use=when_to_use or content[:_SITUATION_CHARS],
        content=content,
        author=redact_name(memory.author or "direct"),
        confidence=round(memory.score, 3) if 0 < memory.score <= 1 else _UNSCORED,
        metadata=redact_json(memory.metadata),
        created_at=created_at,
        updated_at=memory.time_modified or created_at,
    )


def _call(tool: str, call: ReMeCall, memory: ReMeMemory) -> CallRecord:
    whole_input = redact_json(ToolCall(name=tool, arguments=call.input).arguments)
    arguments, output = kept_input(whole_input), redact(call.output)
    return CallRecord(
        id=call.remq_id or digest([tool, call_hash(whole_input, output), str(call.create_time)]),
        tool=tool,
        success=call.success,
        error_class=None if call.success else class_of_failure(output, arguments),
        seconds=call.time_cost or None,
        tokens=call.token_cost if call.token_cost >= 0 else None,
        time=call.create_time or memory.time_modified or now(),
        input=arguments,
        output=kept_output(output),
    )


@contextmanager
def _checking(found: Found) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = faults_in(error.errors())[0]
        field, why = redact(fault.field)[:100], fault.detail[0].lower() + fault.detail[1:]
        raise broken(found.place, f"`{field}`: {why}" if field else why) from None
