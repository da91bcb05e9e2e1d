"""Lessons found by code alone: procedures, fixes for errors, and where attempts parted."""

from collections import defaultdict
from collections.abc import Sequence

from memory_ops.kinds.task.attempt import Attempt, Learned
from memory_ops.kinds.task.attribution import BY_CODE, attributed
from memory_ops.kinds.task.comparison import comparison_of
from memory_ops.kinds.task.exchanges import exchange_of
from memory_ops.kinds.task.finding import Finding
from memory_ops.kinds.task.procedure import procedures_of
from memory_ops.kinds.task.recoveries import error_lessons
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.settings.task import TaskSettings


def extract(attempts: Sequence[Attempt], settings: TaskSettings) -> Learned:
    """What the new attempts at one task teach. Each draft rests on at least one of them."""
    runs = [ParsedAttempt(attempt) for attempt in attempts]
    drafts = [_draft(finding) for finding in findings_in(runs, settings)]
    drafts += [
        attributed(draft, [run])
        for run in runs
        if (draft := exchange_of(run, settings.success_threshold, BY_CODE))
    ]
    taught = {evidence.source_id for draft in drafts for evidence in draft.evidence}
    skipped = [
        Skip(reason="nothing_to_learn", detail=_why(run, settings), source_id=run.attempt.source_id)
        for run in runs
        if not run.attempt.earlier and run.attempt.source_id not in taught
    ]
    return Learned(drafts, skipped)


def findings_in(runs: Sequence[ParsedAttempt], settings: TaskSettings) -> list[Finding]:
    findings: list[Finding | None] = []
    doubtful: list[Finding] = []
    proven: list[Finding] = []
    successes: list[ParsedAttempt] = []
    for run in runs:
        score = run.attempt.score
        if score is None:
            findings += error_lessons(run, failed=False)
        elif score < settings.success_threshold:
            doubtful += error_lessons(run, failed=True)
        else:
            successes.append(run)
            proven += error_lessons(run, failed=False)
    findings += procedures_of([run for run in successes if not run.attempt.earlier])
    # Forcing a push gets past its error too. A success's way out beats a failure's.
    fixed = {found.error for found in proven if found.type == "recovery"}
    keys = {found.repeat_key for found in proven}
    findings += proven + [f for f in doubtful if f.error not in fixed or f.repeat_key in keys]
    findings += [comparison_of(better, worse) for better, worse in _pairs(runs, settings)]
    return [f for f in findings if f and not all(run.attempt.earlier for run in f.runs)]


def _pairs(
    runs: Sequence[ParsedAttempt], settings: TaskSettings
) -> list[tuple[ParsedAttempt, ParsedAttempt]]:
    """Each attempt that fell short, with the best one. One of the two is always new."""
    scores = {run: run.attempt.score for run in runs if run.attempt.score is not None}
    pairs = []
    for worse, score in scores.items():
        rivals = [
            run
            for run in scores
            if scores[run] > score and not (run.attempt.earlier and worse.attempt.earlier)
        ]
        if rivals and score < settings.success_threshold:
            pairs.append((max(rivals, key=lambda run: (scores[run], -len(run.steps))), worse))
    return pairs


def _draft(finding: Finding) -> Draft:
    cited: defaultdict[ParsedAttempt, set[int]] = defaultdict(set)
    for run, action in finding.actions:
        cited[run].update(action.step.positions)
    for run, position in finding.said:
        cited[run].add(position)
    tools = dict.fromkeys(action.step.tool for _, action in finding.actions)
    draft = Draft(
        kind="task",
        when_to_use=finding.when_to_use,
        content=finding.content,
        author=BY_CODE,
        confidence=finding.confidence,
        evidence=tuple(
            run.evidence(cited[run]) for run in sorted(cited, key=lambda run: run.attempt.earlier)
        ),
        metadata={"type": finding.type, "tools": list(tools)},
        cue=finding.cue,
        repeat_key=finding.repeat_key,
        repeat_scope="anywhere" if finding.holds_anywhere else "similar_situation",
    )
    return attributed(draft, list(cited))


def _why(run: ParsedAttempt, settings: TaskSettings) -> str:
    score = run.attempt.score
    if not run.actions:
        return "It calls no tools, and without an LLM only tool calls teach."
    if score is None:
        return "It has no score, and no error that was fixed or repeated."
    if score >= settings.success_threshold:
        return "Its tool calls don't show what made it a success."
    return "It failed, and neither its errors nor a better attempt show why."
