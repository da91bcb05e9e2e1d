"""Reading trajectories from the files that people have."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import ValidationError

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.dialects.values import fields_of
from memory_ops.models.errors import CallerError
from memory_ops.models.plain_json import TooDeep, plain_json
from memory_ops.models.unread import counting_unread
from memory_ops.traces import atif, otel
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.folders import files_in
from memory_ops.traces.files.harbor import outcome_beside
from memory_ops.traces.files.json_records import BadRecord, File, JsonRecord, Layout, read_records
from memory_ops.traces.files.logs import Record, longest_exchanges, with_messages_joined
from memory_ops.traces.files.problems import (
    GaveUp,
    NoTrace,
    in_one_line,
    invalid,
    is_foreign,
    too_deep,
)
from memory_ops.traces.files.sessions import Logged, with_sessions_joined
from memory_ops.traces.files.span_store import SpanStore
from memory_ops.traces.lengths import check_lengths
from memory_ops.traces.otel_spans import Span, spans_in
from memory_ops.traces.read import (
    COLLECTIONS,
    Reading,
    read_trace,
    reader_of,
    reading_of,
)
from memory_ops.traces.scores import SCORE_KEYS
from memory_ops.traces.trace import Trace

__all__ = ["BadRecord", "OtherFile", "Record", "read_trajectories"]

_REQUEST_DEPTH = 2  # {"trajectories": [...]} counts towards the gateway's limit
_MOST_BAD_IN_A_ROW = 5_000
_ROOMS_FOR_SPANS = 4  # each span repeats the conversation so far
_ABOUT_A_RUN = SCORE_KEYS | {"task_id", "run_id", "user", "time", "feedback", "tags"}
_OF_A_SPAN = {"span_id", "span_context", "context", "run_type"}


@dataclass(frozen=True)
class OtherFile:
    """A file in a folder that holds JSON, but no traces."""

    place: str


def read_trajectories(
    *sources: Path | Iterable[File],
    budget: Budget | None = None,
    score: float | None = None,
    unread: Counter[str] | None = None,
) -> Iterator[Record | BadRecord | OtherFile]:
    """Each run in these files and folders, and a `BadRecord` for whatever isn't one.

    They come in order, except that runs made of OpenTelemetry spans come last. `score` goes to
    those that have none. `unread` counts the parts that were not understood.
    """
    with TemporaryFile() as file:
        reader = _Reader(
            budget or Budget(), SpanStore(file), Counter() if unread is None else unread
        )
        for record in chain(*map(reader.source, sources), reader.from_spans()):
            if isinstance(record, Record) and record.trajectory.score is None:
                record.trajectory.score = score
            yield record


@dataclass(frozen=True)
class _Reader:
    budget: Budget
    spans: SpanStore
    unread: Counter[str]

    def source(self, source: Path | Iterable[File]) -> Iterator[Record | BadRecord | OtherFile]:
        if not isinstance(source, Path):
            return chain.from_iterable(map(self._file, source))
        return self._folder(source) if source.is_dir() else self._file(File.at(source))

    def _folder(self, folder: Path) -> Iterator[Record | BadRecord | OtherFile]:
        found, spans = False, len(self.spans)
        for path in files_in(folder):
            if isinstance(path, BadRecord):
                yield path
                continue
            for record in self._file(File.at(path, str(path))):
                if isinstance(record, NoTrace) and record.place == str(path):
                    yield OtherFile(str(path))
                else:
                    found = True
                    yield record
        if not found and len(self.spans) == spans:
            yield BadRecord(
                str(folder), "no .json, .jsonl, .ndjson or .traj file in it holds a trace"
            )

    def _file(self, file: File) -> Iterator[Record | BadRecord]:
        records = read_records(file, self.budget, Layout(is_message, COLLECTIONS))
        sessions = with_sessions_joined(records, self.budget, self.unread)
        runs = longest_exchanges(self._runs(with_messages_joined(sessions, self.budget), file))
        spans = len(self.spans)
        unknown: list[BadRecord] = []
        for run in runs:
            if not is_foreign(run):
                yield from chain(unknown, [run], runs)
                return
            unknown.append(run)
        yield from unknown if len(self.spans) > spans else in_one_line(file.name, unknown)

    def _runs(
        self, records: Iterable[JsonRecord | BadRecord | Logged], file: File
    ) -> Iterator[Record | BadRecord]:
        bad = 0
        for record in records:
            with counting_unread(self.unread):
                read = record if isinstance(record, BadRecord) else self._read(record, file)
            bad = bad + 1 if isinstance(read, BadRecord) else 0
            yield from [read] if isinstance(read, BadRecord) else read
            if bad == _MOST_BAD_IN_A_ROW:
                yield GaveUp(file.name, f"{bad:,} bad records in a row; the rest was not read")
                return

    def _read(self, record: JsonRecord | Logged, file: File) -> list[Record] | BadRecord:
        limits = self.budget.limits
        try:
            if isinstance(record, Logged):
                return [_record(record.place, reading_of(record.trace, {}))]
            check_lengths(record.value, limits.messages)
            value = plain_json(record.value, limits.json_depth - _REQUEST_DEPTH)
            fields = fields_of(value)
            reader = reader_of(fields)
            if reader is otel and (fields.keys() & _OF_A_SPAN or not fields.keys() & _ABOUT_A_RUN):
                for span in spans_in(fields):
                    self.spans.add(record.place, span)
                return []
            if reader is atif and file.path:
                value = outcome_beside(file.path, self.budget) | fields
            return [_record(record.place, reading, record.share) for reading in read_trace(value)]
        except TooDeep:
            return too_deep(record.place, limits)
        except CallerError as error:
            return BadRecord(record.place, f"{error.field}: {error}")
        except ValidationError as error:
            return invalid(record.place, error)

    def from_spans(self) -> Iterator[Record | BadRecord]:
        place, told, most = None, False, _ROOMS_FOR_SPANS * self.budget.chars
        for place, run in self.spans.runs(most):
            try:
                if run is None:
                    why = f"too large: a run's spans hold at most {most:,} bytes"
                    yield BadRecord(place, f"{why} (eight times limits.body_bytes)")
                elif trace := self._trace_of(run):
                    yield _record(place, reading_of(trace, {}))
                else:
                    continue
            except ValidationError as error:
                yield invalid(place, error)
            told = True
        if place and not told:
            yield BadRecord(place, otel.NO_CONTENT)

    def _trace_of(self, spans: list[Span]) -> Trace | None:
        with counting_unread(self.unread):
            return otel.trace_of(spans)


def _record(place: str, reading: Reading, share: float = 0) -> Record:
    return Record(place, reading.trace.format, reading.trajectory, reading.trace.exchange, share)
