"""Writing a workspace as a file."""

from collections.abc import Generator, Iterable, Iterator

from pydantic_core import to_json

from memory_ops.engine import Engine
from memory_ops.ledger import export_rows, workspaces
from memory_ops.ledger.export_rows import Row
from memory_ops.lifecycle.transfer.readable.entries import entries_of, origin_of_file
from memory_ops.lifecycle.transfer.readable.markdown import as_markdown
from memory_ops.lifecycle.transfer.readable.skills import as_skills
from memory_ops.lifecycle.transfer.record_types import record_types
from memory_ops.lifecycle.transfer.records import VERSION
from memory_ops.lifecycle.transfer.reme_format import reme_memories
from memory_ops.models.exports import ExportFormat
from memory_ops.models.ids import now

_BLOCK_BYTES = 64 * 1024


def export(
    engine: Engine, workspace: str, format_: ExportFormat = "remq", *, own_words: bool = False
) -> Generator[bytes]:
    """Raises `NotFound` at once. JSON Lines are read as the blocks are asked for."""
    with engine.ledger.read() as db:
        workspaces.require(db, workspace)
        origin = origin_of_file(db, workspace)
    if format_ in ("markdown", "skills"):
        entries = entries_of(engine, workspace, own_words=own_words)
        file = as_skills(entries) if format_ == "skills" else as_markdown(entries, origin).encode()
        return (block for block in [file])
    read = _records if format_ == "remq" else reme_memories
    return _blocks(read(engine, workspace))


def as_line(value: object) -> bytes:
    return to_json(value) + b"\n"


def _blocks(values: Iterable[object]) -> Generator[bytes]:
    block = bytearray()
    for value in values:
        block += as_line(value)
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _records(engine: Engine, workspace: str) -> Iterator[Row]:
    yield {
        "record": "header",
        "format": "remq",
        "version": VERSION,
        "workspace": workspace,
        "exported_at": now(),
    }
    count = 0
    with export_rows.snapshot(engine.ledger) as db:
        for name, record_type in record_types(engine).items():
            for row in record_type.read(db, workspace):
                yield {"record": name, **row}
                count += 1
    yield {"record": "end", "records": count}
