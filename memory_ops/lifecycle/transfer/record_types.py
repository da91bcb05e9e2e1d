"""The types of record in an export: those that all kinds share, and each kind's own."""

from collections.abc import Iterator

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.personal.ledger import personal_claims
from memory_ops.ledger import export_rows
from memory_ops.ledger.export_rows import Row
from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.ledger.tables import contributions, memories, memory_versions, sources
from memory_ops.ledger.undo_tables import sealed_sources
from memory_ops.lifecycle.review.transfer import REVIEW
from memory_ops.lifecycle.transfer import merge_memories as steps
from memory_ops.lifecycle.transfer import records
from memory_ops.lifecycle.transfer.records import ContributionRecord, VersionRecord
from memory_ops.memories.kind import kinds_of
from memory_ops.memories.record_type import RecordType


def record_types(engine: Engine) -> dict[str, RecordType]:
    """In the order of the file, in which a record follows those that it refers to."""
    types = [
        REVIEW,
        RecordType("source", records.SourceRecord, sources, merger=steps.add_sources),
        RecordType("seal", records.SealRecord, sealed_sources, merger=steps.add_seals),
        *(its for kind in kinds_of(engine) for its in kind.records_before_memories),
        RecordType("memory", records.MemoryRecord, memories, _memories, steps.add_memories),
        RecordType("memory_version", VersionRecord, memory_versions, merger=steps.add_versions),
        RecordType(
            "contribution", ContributionRecord, contributions, _taught, steps.add_contributions
        ),
        # Counts are never added up: both may be of the same runs.
        RecordType("outcomes", records.OutcomesRecord, memory_outcomes),
        *(its for kind in kinds_of(engine) for its in kind.records_after_memories),
    ]
    return {its.name: its for its in types}


def _memories(db: Connection, workspace: str) -> Iterator[Row]:
    for row in export_rows.rows(db, memories, workspace, records.MemoryRecord.model_fields):
        cited = [{"source_id": s["id"], "message_ids": s["message_ids"]} for s in row["sources"]]
        yield {**row, "sources": cited}


def _taught(db: Connection, workspace: str) -> Iterator[Row]:
    names = ["seq", *ContributionRecord.model_fields]
    for batch in export_rows.batched(export_rows.rows(db, contributions, workspace, names)):
        by_seq: dict[int, Row] = {row.pop("seq"): row | {"sources": []} for row in batch}
        for link in export_rows.links(db, by_seq):
            by_seq[link.pop("contribution")]["sources"].append(link)
        claims = personal_claims.with_places(db, by_seq)
        yield from ({**row, "claim": claims.get(seq)} for seq, row in by_seq.items())
