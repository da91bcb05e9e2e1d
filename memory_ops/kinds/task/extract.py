"""What code alone finds in runs: episodes for playbooks, fixes for errors, and the environment."""

from memory_ops.kinds.task.environment.drafts import environment_drafts
from memory_ops.kinds.task.errors.drafts import error_drafts
from memory_ops.kinds.task.playbooks.observe import draft_of, episodes_of
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.settings.task import TaskSettings


def extract(run: ParsedAttempt, score: float | None, settings: TaskSettings) -> list[Draft]:
    succeeded = None if score is None else score >= settings.success_threshold
    # With no score its steps prove nothing, but its errors are worth a warning beforehand.
    episodes = episodes_of(run, succeeded) if succeeded is not None or _has_error(run) else []
    drafts = [
        draft_of(run, e)
        for e in episodes
        if succeeded is not None or e.errors or e.in_vain or e.gone
    ]
    return drafts + error_drafts(run, failed=succeeded is False) + environment_drafts(run)


def _has_error(run: ParsedAttempt) -> bool:
    return any(step.error for step in run.steps)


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
