"""Tool calls and what their guides and rules rest on, in an export. Nothing is overwritten."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator
from sqlalchemy import Connection

from memory_ops.kinds.tool.guides.edition import Edition, memory_id_of
from memory_ops.kinds.tool.ledger import (
    guide_tables,
    guides,
    rules,
    tool_calls,
    tool_pairs,
    tool_tables,
)
from memory_ops.kinds.tool.ledger.guide_tables import guide_edits, guide_verdicts
from memory_ops.kinds.tool.ledger.rule_tables import tool_rules
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.record import record
from memory_ops.kinds.tool.resends import resent, with_resend_key
from memory_ops.ledger import export_rows
from memory_ops.ledger.export_rows import Row
from memory_ops.ledger.undo_tables import former_calls
from memory_ops.memories.fields import (
    Count,
    Data,
    Hex,
    Label,
    MemoryId,
    Redacted,
    SourceId,
    Withdrawal,
    Words,
)
from memory_ops.memories.merge import Merge
from memory_ops.memories.record_type import Record, RecordType
from memory_ops.models.base import Time
from memory_ops.models.conditions import Rule


class CallRecord(Record):
    id: Hex
    tool: Label
    given_id: Label | None = None
    source_id: SourceId | None = None
    user: Label | None = None
    success: bool
    error_class: Words | None = None
    seconds: float | None = Field(None, ge=0, le=1e9)
    tokens: int | None = Field(None, ge=0, le=10**12)
    time: Time
    time_margin: float | None = Field(None, ge=0, le=1e9)
    repeat_key: Hex | None = None
    version: Label | None = None
    task: Words | None = None
    input: Data | Words
    output: Words
    facts: Redacted[dict[str, JsonValue]] | None = None

    @model_validator(mode="after")
    def _failures_have_a_class(self) -> Self:
        if self.success != (self.error_class is None):
            raise ValueError("a failure has an `error_class`, and a success has none")
        return self


class GuideRecord(Record):
    tool: Label
    edition: Redacted[Edition]
    judged_through: Hex | None = None
    written_through: Hex | None = None

    @field_validator("tool")
    @classmethod
    def _moves_its_memory(cls, tool: str, info: ValidationInfo) -> str:
        if move := info.context:
            move.new_ids[memory_id_of(move.origin, tool)] = memory_id_of(move.workspace, tool)
        return tool


class VerdictRecord(Record):
    tool: Label
    call_id: Hex
    model: Label
    useless: bool
    reason: Words


class AdviceRecord(Record):
    tool: Label
    bullet_id: Label
    model: Label
    text: Words | None
    call_ids: list[Hex]
    withdrawn_by: Withdrawal | None = None
    created_at: Time


class FormerCallRecord(Record):
    tool: Label
    source_id: SourceId | None = None
    user: Label | None = None


class RuleRecord(Record):
    memory_id: MemoryId
    rule: Redacted[Rule] | None = None
    approved: Redacted[Rule] | None = None
    failed: Count
    of: Count
    calls: list[Hex]
    other_calls: list[Hex]

    @field_validator("memory_id")
    @classmethod
    def _is_no_source(cls, memory_id: str, info: ValidationInfo) -> str:
        """A learned rule's contribution names its memory, where others name a source."""
        if move := info.context:
            move.new_ids[memory_id] = memory_id
        return memory_id


def _read_guides(db: Connection, workspace: str) -> Iterator[Row]:
    for row in export_rows.rows(db, guide_tables.guides, workspace, ["tool", "state"]):
        edition = Edition.model_validate(row["state"])
        id_at = partial(tool_calls.last_through, db, workspace, row["tool"])
        yield {
            "tool": row["tool"],
            "edition": edition.model_dump(
                exclude={"judged_through": True, "behaviour": {"through_seq"}}
            ),
            "judged_through": id_at(edition.judged_through),
            "written_through": id_at(edition.behaviour.through_seq),
        }


def _read_advice(db: Connection, workspace: str) -> Iterator[Row]:
    """An edit that cites a withdrawn call is about to be deleted."""
    names = [*AdviceRecord.model_fields, "call_seqs"]
    for edit in export_rows.rows(db, guide_edits, workspace, names):
        seqs = edit.pop("call_seqs")
        ids = guides.call_ids(db, workspace, seqs)
        if ids.keys() >= set(seqs):
            yield {**edit, "call_ids": [ids[seq] for seq in seqs]}


def _add_calls(merge: Merge, records: Sequence[CallRecord]) -> None:
    db, workspace = merge.db, merge.workspace
    stored = tool_calls.known(db, workspace, "id", [its.id for its in records])
    by_id = {
        its.id: with_resend_key(Call(**its.model_dump(exclude={"line", "facts"})))
        for its in records
        # A run that the workspace has under another id or in a later form has its own calls.
        if its.id not in stored
        and its.source_id not in merge.same_as
        and its.source_id not in merge.without_calls
    }
    calls = list(by_id.values())
    repeats = resent(db, workspace, calls)
    record(db, workspace, merge.job_id, [c for at, c in enumerate(calls) if at not in repeats])
    rules.save_facts(db, workspace, {r.id: r.facts for r in records if r.facts and r.id in by_id})


def _add_guides(merge: Merge, records: Sequence[GuideRecord]) -> None:
    had = merge.find(guide_tables.guides, "tool", [guide.tool for guide in records])
    merge.kept.update(("guide", row.tool) for row in had)
    seqs = _seqs(merge, (id_ for g in records for id_ in (g.judged_through, g.written_through)))
    for guide in records:
        guide.edition.judged_through = seqs.get(guide.judged_through, 0)
        guide.edition.behaviour.through_seq = seqs.get(guide.written_through, 0)
    rows = ({"tool": g.tool, "state": g.edition.model_dump(mode="json")} for g in records)
    merge.insert(guide_tables.guides, rows)


def _add_verdicts(merge: Merge, verdicts: Sequence[VerdictRecord]) -> None:
    seqs = _seqs(merge, (verdict.call_id for verdict in verdicts))
    rows = ({**dict(v), "call_seq": seqs[v.call_id]} for v in verdicts if v.call_id in seqs)
    merge.insert(guide_verdicts, rows)


def _add_advice(merge: Merge, edits: Sequence[AdviceRecord]) -> None:
    seqs = _seqs(merge, (id_ for edit in edits for id_ in edit.call_ids))
    rows = (
        {**dict(edit), "call_seqs": [seqs[id_] for id_ in edit.call_ids]}
        for edit in edits
        if ("guide", edit.tool) not in merge.kept and seqs.keys() >= set(edit.call_ids)
    )
    merge.insert(guide_edits, rows)


def _add_former_calls(merge: Merge, traces: Sequence[FormerCallRecord]) -> None:
    new = (its for its in traces if ("guide", its.tool) not in merge.kept)
    merge.insert(former_calls, map(dict, new))


def _seqs(merge: Merge, call_ids: Iterable[str | None]) -> dict[str | None, int]:
    found = merge.find(tool_tables.tool_calls, "id", list(filter(None, call_ids)), "seq")
    return {row.id: row.seq for row in found}


_read_calls = partial(tool_pairs.reports, names=CallRecord.model_fields)
RECORDS = (
    RecordType("tool_call", CallRecord, tool_tables.tool_calls, _read_calls, _add_calls),
    RecordType("guide", GuideRecord, guide_tables.guides, _read_guides, _add_guides),
    RecordType("guide_verdict", VerdictRecord, guide_verdicts, guides.all_verdicts, _add_verdicts),
    RecordType("guide_edit", AdviceRecord, guide_edits, _read_advice, _add_advice),
    RecordType("former_call", FormerCallRecord, former_calls, merger=_add_former_calls),
    RecordType("rule", RuleRecord, tool_rules),
)
