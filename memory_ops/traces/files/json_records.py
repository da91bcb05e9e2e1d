"""From a file to JSON values and their places, whatever the values mean."""

import gzip
import io
import json
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_text import (
    DECODER,
    NOT_UNICODE,
    PIECE_CHARS,
    BadRecord,
    JsonRecord,
    JsonText,
    Layout,
)

__all__ = ["BadRecord", "File", "JsonRecord", "Layout", "read_records", "text_pieces"]

_GZIP_MAGIC = b"\x1f\x8b"
_ARCHIVE = re.compile(  # tar, zip, gzip inside gzip, bzip2, xz, Zstandard, 7z
    rb"(?s).{257}ustar(\0|  \0)|PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf"
)
_BYTES_TO_JUDGE_BY = 512
_LINES_TO_JUDGE_BY = 20
_CHARS_TO_JUDGE_BY = 1024 * 1024
_ROOMS_SKIPPED = 4
_LEAST_LINE_CHARS = 64  # about what the work on an empty line would read of a long one


@dataclass(frozen=True)
class File:
    name: str
    blocks: Iterable[bytes]
    path: Path | None = None

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> Self:
        """`-` is standard input."""
        name = name or ("stdin" if str(path) == "-" else path.name or str(path))
        return cls(name, _blocks_at(path), path)


class _Unreadable(Exception):
    """Nothing more of the file can be read, for the reason given."""


def read_records(file: File, budget: Budget, layout: Layout) -> Iterator[JsonRecord | BadRecord]:
    """Each JSON value in a file, which may be gzipped.

    The content decides how it is read, not the name. In JSON Lines a broken line costs only
    itself. Other JSON is read up to its first fault.
    """
    problem: str | None = "empty: it holds no records"
    try:
        pieces = _Pieces(file.blocks, budget)
        for record in _records(pieces, file.name, layout, budget):
            problem, pieces.since_a_record = None, 0
            yield record
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "the gzip data is cut off or damaged"
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    except UnicodeError:
        problem = NOT_UNICODE
    except _Unreadable as error:
        problem = str(error)
    if problem:
        yield BadRecord(file.name or "the file", problem)


def text_pieces(blocks: Iterable[bytes], budget: Budget) -> Iterator[str]:
    """A file's lines, the long ones in pieces. It raises `ValueError` if it can't be read."""
    try:
        pieces = _Pieces(blocks, budget)
        for piece in pieces:
            pieces.since_a_record = 0
            yield piece
    except (EOFError, OSError, zlib.error, _Unreadable) as error:
        raise ValueError(error) from None


def _blocks_at(path: Path) -> Iterator[bytes]:
    # Standard input isn't ours to close.
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        yield from iter(partial(file.read, PIECE_CHARS), b"")


class _Stream(io.RawIOBase):
    """Blocks as a file, whose `start` tells what kind it is."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self.start = filter(None, blocks), b""
        while len(self.start) < _BYTES_TO_JUDGE_BY and (block := next(self._blocks, None)):
            self.start += block
        self._rest = memoryview(self.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


class _Pieces(Iterator[str]):
    """A file's lines, the long ones in pieces."""

    def __init__(self, blocks: Iterable[bytes], budget: Budget) -> None:
        stream = _Stream(blocks)
        if stream.start.startswith(_GZIP_MAGIC):
            unpacked = gzip.GzipFile(fileobj=io.BufferedReader(stream))
            stream = _Stream(iter(partial(unpacked.read1, PIECE_CHARS), b""))
        if _ARCHIVE.match(stream.start):
            raise _Unreadable("an archive, or packed with more than gzip: unpack it first")
        # A bad byte is kept as a surrogate, so that it costs its own record and no other.
        encoding = json.detect_encoding(stream.start)
        self._text = io.TextIOWrapper(io.BufferedReader(stream), encoding, "surrogateescape")
        self._budget, self._most = budget, _ROOMS_SKIPPED * budget.chars
        self.since_a_record = 0

    def __next__(self) -> str:
        if not (piece := self._text.readline(PIECE_CHARS)):
            raise StopIteration
        self._budget.spend(len(piece))
        self.since_a_record += max(len(piece), _LEAST_LINE_CHARS)
        if self.since_a_record > max(self._most, _CHARS_TO_JUDGE_BY * _ROOMS_SKIPPED):
            raise _Unreadable("no next record is in sight, so the rest was not read")
        return piece


def _records(
    rest: Iterator[str], name: str, layout: Layout, budget: Budget
) -> Iterator[JsonRecord | BadRecord]:
    head, is_lines = _judged(rest)
    pieces = chain(head, rest)
    if not is_lines:
        yield from JsonText(pieces, name, None, layout, budget).records()
        return
    for number, start in enumerate(pieces, 1):
        if start != "\n":
            line = _line(start, pieces)
            yield from JsonText(line, name, number, layout, budget).records()
            deque(line, maxlen=0)  # what a fault left of it


def _line(piece: str, pieces: Iterator[str]) -> Iterator[str]:
    yield piece.rstrip("\n")
    while not piece.endswith("\n") and (piece := next(pieces, "")):
        yield piece.rstrip("\n")


def _judged(pieces: Iterator[str]) -> tuple[list[str], bool]:
    """The first pieces of a file, and whether they look like JSON Lines."""
    head: list[str] = []
    lines: list[str] = []
    line, size = "", 0
    for piece in pieces:
        head.append(piece)
        line, size = line + piece, size + len(piece)
        if piece.endswith("\n"):
            lines += [line] if line.strip() else []
            if len(lines) == 1 and _is_json(line):
                return head, True
            line = ""
        if size > _CHARS_TO_JUDGE_BY or len(lines) > _LINES_TO_JUDGE_BY:
            if not lines:
                return head, not line.lstrip().startswith("[")
            return head, _has_broken_start(lines, goes_on=True)
    lines += [line] if line.strip() else []
    return head, bool(lines) and _has_broken_start(lines, goes_on=False)


def _is_json(line: str) -> bool:
    try:
        DECODER.decode(line.rstrip().rstrip(","))
    except (ValueError, RecursionError):
        return False
    return True


def _has_broken_start(lines: list[str], goes_on: bool) -> bool:
    """Whether lines, the first of which is no JSON value, are JSON Lines all the same."""
    if lines[0].strip() in ("[", "{"):
        return False
    text = "".join(lines).strip()
    try:
        DECODER.raw_decode(text)
    except (ValueError, RecursionError) as error:
        if goes_on and isinstance(error, json.JSONDecodeError) and error.pos == len(text):
            return False
        return any(line.startswith(("{", "[")) and _is_json(line) for line in lines)
    return False
