"""What code alone finds in runs: episodes for playbooks, and fixes for errors."""

from collections import defaultdict

from memory_ops.kinds.task.attribution import BY_CODE, attributed
from memory_ops.kinds.task.finding import Finding
from memory_ops.kinds.task.playbooks.observe import draft_of, episodes_of
from memory_ops.kinds.task.recoveries import error_lessons
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.settings.task import TaskSettings


def extract(run: ParsedAttempt, score: float | None, settings: TaskSettings) -> list[Draft]:
    succeeded = None if score is None else score >= settings.success_threshold
    drafts = [] if succeeded is None else [draft_of(run, e) for e in episodes_of(run, succeeded)]
    return drafts + [_draft(finding) for finding in error_lessons(run, failed=succeeded is False)]


def nothing_to_learn(run: ParsedAttempt, settings: TaskSettings) -> Skip:
    score = run.attempt.score
    if not run.actions:
        why = "It calls no tools, and without an LLM only tool calls teach."
    elif score is None:
        why = "It has no score, and no error that was fixed."
    elif score >= settings.success_threshold:
        why = "Its tool calls show nothing that would help with another task."
    else:
        why = "It failed, and other runs don't yet show why."
    return Skip(reason="nothing_to_learn", detail=why, source_id=run.attempt.source_id)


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
        evidence=tuple(run.evidence(cited[run]) for run in cited),
        metadata={"type": finding.type, "tools": list(tools)},
        cue=finding.cue,
        repeat_key=finding.repeat_key,
        repeat_scope="anywhere" if finding.holds_anywhere else "similar_situation",
    )
    return attributed(draft, list(cited))
