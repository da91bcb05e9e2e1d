"""Putting a guide together from what code measured and what the LLM wrote, and storing it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.tool.guides.behaviour import behaviour_in
from memory_ops.kinds.tool.guides.edition import Edition, edition_of, memory_id_of
from memory_ops.kinds.tool.guides.lines import MOST_CITED, Line, counted, in_quotes
from memory_ops.kinds.tool.guides.measure import Measured
from memory_ops.kinds.tool.guides.sharing import Sharing
from memory_ops.kinds.tool.ledger import guides
from memory_ops.kinds.tool.ledger.guides import Edit
from memory_ops.ledger import memories
from memory_ops.ledger.contributions import Contribution
from memory_ops.memories.derive import derive_again, derive_new
from memory_ops.models.drafts import Draft, Evidence
from memory_ops.models.guides import Bullet, Verdict
from memory_ops.models.jobs import JobResult
from memory_ops.models.memories import Cause
from memory_ops.text.words import name_parts

_SHOWN_VERDICTS = 20
_MOST_READ = 1_000
_CONFIDENCE = 0.8
_NO_CALLS = "No calls of this tool are on record."


def publish(
    db: Connection,
    workspace: str,
    tool: str,
    job_id: str,
    measured: Measured | None,
    judged_through: int = 0,
    cause: Cause | None = None,
) -> JobResult:
    """`measured` is None for a tool with no calls left, whose guide is then retired."""
    old = edition_of(db, workspace, tool)
    must_judge_again = guides.drop_unfounded(db, workspace, tool)
    if measured is None:
        new, draft = Edition(ids_used=old.ids_used), None
    else:
        new, author = _edition(db, workspace, tool, old, measured)
        new.judged_through = 0 if must_judge_again else judged_through
        draft = _draft(tool, new, measured, author)
    guides.save(db, workspace, tool, job_id, new.model_dump(mode="json"))

    memory_id = memory_id_of(workspace, tool)
    guides.put_contribution(db, workspace, memory_id, job_id, draft)
    found = memories.load(db, workspace, [memory_id])
    if not found:
        if draft is None:
            return JobResult()
        derive_new(db, workspace, memory_id, Contribution(job_id, draft), None)
        return JobResult(created=[memory_id])
    stored = found[0]
    if draft is None:  # else the retired memory would keep its last text
        blank = stored.memory.model_copy(update={"content": _NO_CALLS})
        stored = replace(stored, memory=blank, embedded=None)
    changed = derive_again(db, stored, job_id=job_id, reason=_changes(old, new), cause=cause)
    return JobResult(updated=[memory_id] if changed else [])


def _edition(
    db: Connection, workspace: str, tool: str, old: Edition, measured: Measured
) -> tuple[Edition, str]:
    """With its author."""
    advice = guides.advice(db, workspace, tool)
    judged = guides.verdicts(db, workspace, tool, [call.seq for call in measured.calls])
    verdicts = [
        Verdict(call_id=call.id, success=call.success, useless=its.useless, reason=its.reason)
        for call in measured.calls
        if (its := judged.get(call.seq))
    ]
    new = Edition(
        ids_used=old.ids_used,
        findings=measured.findings,
        verdicts=sorted(verdicts, key=lambda v: v.success and not v.useless)[:_SHOWN_VERDICTS],
        judged_successes=sum(verdict.success for verdict in verdicts),
        useless_outputs=sum(verdict.useless for verdict in verdicts),
        behaviour=behaviour_in(measured.calls),
        single_user=measured.single_user,
    )
    useless = [verdict for verdict in verdicts if verdict.useless]
    written = [*(edit.text for edit in advice if edit.text), *(v.reason for v in useless[:1])]
    shared = _shared(db, workspace, written, measured)
    lines = [*_advice_lines(db, workspace, advice, shared), *measured.lines]
    lines += _useless_lines(verdicts, shared)
    for line in sorted(lines, key=lambda line: line.kind == "usage"):
        key = f"{line.kind} {line.subject}"
        while key in new.bullets:  # two cuts on one argument
            key += "+"
        new.ids_used += key not in old.bullets
        bullet_id = old.bullets[key].id if key in old.bullets else f"b{new.ids_used}"
        new.bullets[key] = Bullet(id=bullet_id, kind=line.kind, text=line.text, calls=line.calls)
    models = [*(its.model for its in judged.values()), *(edit.model for edit in advice)]
    return new, models[-1] if models else "extractive"


def _shared(db: Connection, workspace: str, texts: list[str], measured: Measured) -> dict[str, str]:
    """What may be shown of the LLM's texts, by the latest calls and those that it has read."""
    if not texts:
        return {}
    read = guides.judged_calls(db, workspace, measured.calls[0].tool, _MOST_READ)
    calls = list({call.id: call for call in [*measured.calls, *read]}.values())
    return Sharing.of(db, workspace, calls).without_copies(texts, calls)


def _advice_lines(
    db: Connection, workspace: str, advice: Sequence[Edit], shared: Mapping[str, str]
) -> list[Line]:
    ids = guides.call_ids(db, workspace, [seq for edit in advice for seq in edit.call_seqs])
    return [
        Line(
            "advice",
            edit.bullet_id,
            shared[edit.text],
            [ids[seq] for seq in edit.call_seqs[:MOST_CITED]],
        )
        for edit in advice
        if edit.text and edit.text in shared
    ]


def _useless_lines(verdicts: Sequence[Verdict], shared: Mapping[str, str]) -> list[Line]:
    useless = [verdict for verdict in verdicts if verdict.useless]
    if not useless:
        return []
    read = counted(sum(verdict.success for verdict in verdicts), "reviewed call")
    text = f"Check the output: {len(useless):,} of {read} that worked gave nothing to use."
    if reason := shared.get(useless[0].reason):
        text += f" The latest: {in_quotes(reason)}"
    return [Line("useless", "", text, [verdict.call_id for verdict in useless[:MOST_CITED]])]


def _draft(tool: str, edition: Edition, measured: Measured, author: str) -> Draft:
    bullets = edition.bullets.values()
    cited = {call_id for bullet in bullets for call_id in bullet.calls}
    runs = {call.source_id for call in measured.calls if call.id in cited and call.source_id}
    return Draft(
        kind="tool",
        when_to_use=f"Calling the tool `{tool}`",
        content="\n".join([measured.heading, *(f"- [{b.id}] {b.text}" for b in bullets)]),
        author=author,
        confidence=_CONFIDENCE,
        evidence=tuple(map(Evidence, sorted(runs))),
        metadata={"tool": tool},
        cue=" ".join(name_parts(tool)),
    )


def _changes(old: Edition, new: Edition) -> str | None:
    """For the history. It names bullets by id alone, so it holds nothing that could be erased."""
    before, after = ({b.id: b.text for b in each.bullets.values()} for each in (old, new))
    changed = {
        "added": [id_ for id_ in after if id_ not in before],
        "revised": [id_ for id_ in after if before.get(id_, after[id_]) != after[id_]],
        "removed": [id_ for id_ in before if id_ not in after],
    }
    return "; ".join(f"{how} {', '.join(ids)}" for how, ids in changed.items() if ids) or None
