"""The part that brings one tool's guide and rules up to date."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.kinds.tool.catalog import Catalog, catalog_of
from memory_ops.kinds.tool.checks.schedule import update_rules
from memory_ops.kinds.tool.guides.advice import Advised, advise
from memory_ops.kinds.tool.guides.edition import edition_of
from memory_ops.kinds.tool.guides.judge import judge, sample
from memory_ops.kinds.tool.guides.measure import Measured, measure, record_of
from memory_ops.kinds.tool.guides.publish import publish
from memory_ops.kinds.tool.guides.sharing import Sharing
from memory_ops.kinds.tool.ledger import guide_schedule, guides, tool_calls
from memory_ops.kinds.tool.ledger.guides import Edit, Verdict
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.llm.window import Window
from memory_ops.models.jobs import JobResult, Skip

# Read beside the latest calls, so that a rare failure reaches the judge however busy the tool is.
_LATEST_FAILURES = 200
_NO_CALLS = Skip(reason="nothing_to_learn", detail="The tool's calls have all been taken back.")
_COPIED = Skip(reason="copied", detail="A bullet was mostly the words of one user or call.")
_UNCHANGED = Skip(reason="unchanged", detail="The guide was already up to date.")


@dataclass(frozen=True)
class _Review:
    through_seq: int
    shown: Sequence[StoredCall] = ()
    verdicts: Sequence[Verdict] = ()
    advised: Advised = field(default_factory=Advised)
    catalog: Catalog = field(default_factory=dict)


def update_guide(work: Work) -> Commit:
    engine, part, flow = work.engine, work.part, work.engine.settings.flows.tool_guides
    reviewer = work.window(flow.judge_calls)
    editor = work.window(flow.edit_guide) if reviewer else None
    workspace, tool = part.workspace, part.input["tool"]
    with engine.ledger.write(workspace) as db:
        if not guide_schedule.take_turn(db, part, tool):
            raise Deferred(delay=engine.settings.jobs.backoff_seconds)
    update_rules(engine, workspace, tool)
    with engine.ledger.read() as db:
        before = edition_of(db, workspace, tool)
        standing = guides.advice(db, workspace, tool)
        record = record_of(db, workspace, tool)
    measured = measure(record) if record else None
    review = _Review(before.judged_through)
    if reviewer and measured:
        review = _review(work, reviewer, editor, measured, standing, before.judged_through)
    read = {call.seq for call in [*(measured.calls if measured else ()), *review.shown]}

    def commit(db: Connection) -> JobResult:
        # An erasure or a revert since then must not be undone by what was read before it.
        if (
            len(guides.call_ids(db, workspace, list(read))) < len(read)
            or edition_of(db, workspace, tool) != before
        ):
            raise Deferred
        guides.add_verdicts(db, workspace, tool, part.job_id, review.verdicts)
        advised = _without_copies(db, workspace, review, measured)
        guides.add_edits(db, workspace, tool, part.job_id, advised.edits)
        result = publish(db, workspace, tool, part.job_id, measured, review.through_seq)
        guide_schedule.committed(db, workspace, tool)
        result.skipped = list(advised.skipped)
        if passed_over := len(review.shown) - len(review.verdicts):
            detail = f"The LLM gave no verdict on {passed_over} of the calls."
            result.skipped.append(Skip(reason="not_judged", detail=detail))
        if not result.created and not result.updated:
            result.skipped.append(_UNCHANGED if measured else _NO_CALLS)
        return result

    return commit


def _without_copies(
    db: Connection, workspace: str, review: _Review, measured: Measured | None
) -> Advised:
    """Advice outlasts the calls that the LLM read, and with them the means to tell a copy."""
    edits = review.advised.edits
    if not edits or not measured:
        return review.advised
    calls = [*measured.calls, *review.shown]
    texts = [edit.text for edit in edits if edit.text]
    shared = Sharing.of(db, workspace, calls).without_copies(texts, calls, review.catalog)
    kept = [
        replace(edit, text=edit.text and shared[edit.text])
        for edit in edits
        if not edit.text or edit.text in shared
    ]
    copies = [_COPIED.model_copy(update={"text": text}) for text in texts if text not in shared]
    return Advised(kept, review.advised.skipped + copies)


def _review(
    work: Work,
    reviewer: Window,
    editor: Window | None,
    measured: Measured,
    standing: Sequence[Edit],
    after_seq: int,
) -> _Review:
    workspace, tool = work.part.workspace, work.part.input["tool"]
    latest_seq = max(call.seq for call in measured.calls)
    with work.engine.ledger.read() as db:
        failures = tool_calls.recent(db, workspace, tool, _LATEST_FAILURES, success=False)
        new = {c.seq: c for c in [*measured.calls, *failures] if after_seq < c.seq <= latest_seq}
        judged = guides.verdicts(db, workspace, tool, list(new))
        catalog = catalog_of(db, workspace) if editor and new else {}
    unjudged = (call for call in new.values() if call.seq not in judged)
    shown = sample(unjudged, work.engine.settings.flows.tool_guides.judge_calls.max_calls)
    verdicts = judge(reviewer, shown)
    with_calls = [(new[verdict.call_seq], verdict) for verdict in verdicts]
    advised = advise(editor, measured, standing, with_calls, catalog) if editor else Advised()
    return _Review(max(after_seq, latest_seq), shown, verdicts, advised, catalog)
