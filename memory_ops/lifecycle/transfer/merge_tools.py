"""Storing tool calls and what their guides rest on. A guide that the workspace has stays."""

from collections.abc import Iterable, Sequence

from memory_ops.kinds.tool.ledger import guide_tables, tool_calls, tool_tables
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.record import record
from memory_ops.kinds.tool.resends import resent, with_resend_key
from memory_ops.ledger.undo_tables import former_calls
from memory_ops.lifecycle.transfer.merge import Merge
from memory_ops.lifecycle.transfer.records import (
    AdviceRecord,
    CallRecord,
    FormerCallRecord,
    GuideRecord,
    VerdictRecord,
)


def add_calls(merge: Merge, records: Sequence[CallRecord]) -> None:
    db, workspace = merge.db, merge.workspace
    stored = tool_calls.known(db, workspace, "id", [its.id for its in records])
    by_id = {
        its.id: with_resend_key(Call(**its.model_dump(exclude={"line"})))
        for its in records
        # A run that the workspace has under another id or in a later form has its own calls.
        if its.id not in stored
        and its.source_id not in merge.same_as
        and its.source_id not in merge.without_calls
    }
    calls = list(by_id.values())
    repeats = resent(db, workspace, calls)
    record(db, workspace, merge.job_id, [c for at, c in enumerate(calls) if at not in repeats])


def add_guides(merge: Merge, guides: Sequence[GuideRecord]) -> None:
    had = merge.find(guide_tables.guides, "tool", [guide.tool for guide in guides])
    merge.kept.update(("guide", row.tool) for row in had)
    seqs = _seqs(merge, (id_ for g in guides for id_ in (g.judged_through, g.written_through)))
    for guide in guides:
        guide.edition.judged_through = seqs.get(guide.judged_through, 0)
        guide.edition.behaviour.through_seq = seqs.get(guide.written_through, 0)
    rows = ({"tool": g.tool, "state": g.edition.model_dump(mode="json")} for g in guides)
    merge.insert(guide_tables.guides, rows)


def add_verdicts(merge: Merge, verdicts: Sequence[VerdictRecord]) -> None:
    seqs = _seqs(merge, (verdict.call_id for verdict in verdicts))
    rows = ({**dict(v), "call_seq": seqs[v.call_id]} for v in verdicts if v.call_id in seqs)
    merge.insert(guide_tables.guide_verdicts, rows)


def add_advice(merge: Merge, edits: Sequence[AdviceRecord]) -> None:
    seqs = _seqs(merge, (id_ for edit in edits for id_ in edit.call_ids))
    rows = (
        {**dict(edit), "call_seqs": [seqs[id_] for id_ in edit.call_ids]}
        for edit in edits
        if ("guide", edit.tool) not in merge.kept and seqs.keys() >= set(edit.call_ids)
    )
    merge.insert(guide_tables.guide_edits, rows)


def add_former_calls(merge: Merge, traces: Sequence[FormerCallRecord]) -> None:
    merge.insert(
        former_calls, (dict(its) for its in traces if ("guide", its.tool) not in merge.kept)
    )


def _seqs(merge: Merge, call_ids: Iterable[str | None]) -> dict[str | None, int]:
    found = merge.find(tool_tables.tool_calls, "id", list(filter(None, call_ids)), "seq")
    return {row.id: row.seq for row in found}
