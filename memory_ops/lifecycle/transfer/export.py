"""Writing a workspace as JSON Lines."""

from collections.abc import Generator, Iterable, Iterator
from typing import Literal

from pydantic_core import to_json
from sqlalchemy import Connection, Table

from memory_ops.engine import Engine
from memory_ops.kinds.personal.ledger import personal_tables
from memory_ops.kinds.tool.guides.edition import Edition
from memory_ops.kinds.tool.ledger import guide_tables, guides
from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.ledger import tables, workspaces
from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.ledger.undo_tables import former_calls, sealed_sources
from memory_ops.lifecycle.ledger import export_rows
from memory_ops.lifecycle.ledger.export_rows import Row
from memory_ops.lifecycle.transfer.records import RECORDS, VERSION
from memory_ops.lifecycle.transfer.reme_format import reme_memories
from memory_ops.models.ids import now

TABLES: dict[str, Table] = {
    "source": tables.sources,
    "seal": sealed_sources,
    "message": personal_tables.personal_messages,
    "tool_call": tool_calls,
    "guide": guide_tables.guides,
    "guide_verdict": guide_tables.guide_verdicts,
    "guide_edit": guide_tables.guide_edits,
    "former_call": former_calls,
    "memory": tables.memories,
    "memory_version": tables.memory_versions,
    "contribution": tables.contributions,
    "outcomes": memory_outcomes,
    "profile": personal_tables.profiles,
    "profile_version": personal_tables.profile_versions,
    "unprofiled_fact": tables.profile_pending,
}
"""Where each type of record comes from."""

_BLOCK_BYTES = 64 * 1024


def export(
    engine: Engine, workspace: str, format_: Literal["remq", "reme"] = "remq"
) -> Generator[bytes]:
    """Raises `NotFound` at once. The rest is read as the blocks are asked for."""
    with engine.ledger.read() as db:
        workspaces.get(db, workspace)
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
        for kind in RECORDS:
            for row in _rows(db, workspace, kind):
                yield {"record": kind, **row}
                count += 1
    yield {"record": "end", "records": count}


def _rows(db: Connection, workspace: str, kind: str) -> Iterator[Row]:
    """With ids in place of the ledger's row numbers, which mean nothing elsewhere."""
    table, names = TABLES[kind], RECORDS[kind].model_fields
    match kind:
        case "contribution":
            return export_rows.contributions_whole(db, workspace, names)
        case "tool_call":
            return export_rows.call_reports(db, workspace, names)
        case "guide_verdict":
            return export_rows.verdicts(db, workspace)
        case "guide":
            stored = export_rows.rows(db, table, workspace, ["tool", "state"])
            return (_guide(db, workspace, **row) for row in stored)
        case "guide_edit":
            return _founded(
                db, workspace, export_rows.rows(db, table, workspace, [*names, "call_seqs"])
            )
        case "memory":
            return map(_memory, export_rows.rows(db, table, workspace, names))
    return export_rows.rows(db, table, workspace, names)


def _guide(db: Connection, workspace: str, tool: str, state: Row) -> Row:
    edition = Edition.model_validate(state)
    marks = {
        "judged_through": edition.judged_through,
        "written_through": edition.behaviour.through_seq,
    }
    return {
        "tool": tool,
        "edition": edition.model_dump(
            exclude={"judged_through": True, "behaviour": {"through_seq"}}
        ),
        **{k: export_rows.last_call_through(db, workspace, tool, seq) for k, seq in marks.items()},
    }


def _founded(db: Connection, workspace: str, edits: Iterable[Row]) -> Iterator[Row]:
    """An edit that cites a withdrawn call is about to be deleted."""
    for edit in edits:
        seqs = edit.pop("call_seqs")
        ids = guides.call_ids(db, workspace, seqs)
        if ids.keys() >= set(seqs):
            yield {**edit, "call_ids": [ids[seq] for seq in seqs]}


def _memory(row: Row) -> Row:
    cited = [{"source_id": its["id"], "message_ids": its["message_ids"]} for its in row["sources"]]
    return {**row, "sources": cited}
