"""Bodies too large to hold, for a thread of the pool to read as they arrive."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import anyio.from_thread
from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from memory_ops.models.exports import JSON_LINES
from memory_ops.traces.files.budget import check_size
from memory_ops.traces.files.json_records import File

from .bodies import CUT_OFF, check_type
from .problems import MalformedBody

FORM = "multipart/form-data"
BINARY = {"type": "string", "format": "binary"}

_FILE_TYPES = (
    *(JSON_LINES, "application/jsonl", "application/json"),
    *("application/gzip", "application/octet-stream"),
)


def streamed(request: Request, *other_types: str) -> Iterator[bytes]:
    check_type(request, *_FILE_TYPES, *other_types)
    limit: int = request.app.state.engine.settings.transfer.import_bytes
    check_size(int(request.headers.get("content-length", 0)), limit)
    blocks, size = request.stream(), 0

    async def next_block() -> bytes | None:
        nonlocal size
        try:
            block = await anext(blocks, None)
        except ClientDisconnect:
            raise MalformedBody(CUT_OFF) from None
        check_size(size := size + len(block or b""), limit)
        return block

    return iter(lambda: anyio.from_thread.run(next_block), None)


def uploaded(request: Request, name: str) -> Iterator[File]:
    """The files of a form, or else the body as one file of that name."""
    # Any page can post a form, but the gate turns other sites away, and they have no key.
    blocks = streamed(request, FORM)
    media_type, options = parse_options_header(request.headers["content-type"])
    if media_type.lower() != FORM.encode():
        return iter([File(name, blocks)])
    parts = groupby(_form_data(blocks, options.get(b"boundary", b"")), itemgetter(0))
    return (File(name, map(itemgetter(1), data)) for (_, name), data in parts)


def _form_data(blocks: Iterator[bytes], boundary: bytes) -> Iterator[tuple[tuple[int, str], bytes]]:
    """Starlette's own parser would first write every file to disk, before any redaction."""
    found: list[tuple[tuple[int, str], bytes]] = []
    header, part, ended = bytearray(), (0, ""), []
    names: list[bytes] = []

    def header_ends() -> None:
        names.extend(filter(None, [parse_options_header(bytes(header))[1].get(b"filename")]))
        header.clear()

    def data_begins() -> None:
        nonlocal part
        if not names:
            raise MalformedBody("each part of the form must be a file; `score` goes in the URL")
        part = (part[0] + 1, names.pop().decode(errors="replace"))
        found.append((part, b""))

    try:
        parser = MultipartParser(
            boundary,
            {
                "on_header_value": lambda data, start, end: header.extend(data[start:end]),
                "on_header_end": header_ends,
                "on_headers_finished": data_begins,
                "on_part_data": lambda data, start, end: found.append((part, data[start:end])),
                "on_end": lambda: ended.append(True),
            },
        )
        for block in blocks:
            parser.write(block)
            yield from found
            found.clear()
    except FormParserError:
        ended.clear()
    if not ended:
        raise MalformedBody(f"the body is cut off, or is not {FORM} with that boundary")
