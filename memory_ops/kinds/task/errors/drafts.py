"""What a run contributes to error lessons: its fixes, and what it shows against stored ones."""

from collections.abc import Sequence
from dataclasses import replace

from memory_ops.kinds.task.errors.classes import gone_in, is_removed, is_unknown_tool
from memory_ops.kinds.task.errors.fixed import outline_in, slots_of, step_quotes
from memory_ops.kinds.task.errors.lesson import TYPE, lesson_from
from memory_ops.kinds.task.errors.observe import MetError, errors_of
from memory_ops.kinds.task.errors.quoting import quotes_from
from memory_ops.kinds.task.errors.records import Observation
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.models.drafts import Draft


def error_drafts(run: ParsedAttempt, failed: bool) -> list[Draft]:
    """`failed` says that the run is known to have fallen short.

    What speaks against a fix is kept even if no lesson has that fix yet: runs arrive in any order.
    A draft with no `repeat_key` only reports tools that have gone, for placing.py to hand round.
    """
    drafts = [
        _draft(run, met, failed)
        for met in errors_of(run)
        if met.fixes or met.in_vain or _finds_a_fix_gone(met)
    ]
    tools = [action for action in run.actions if action.is_call]
    if gone := _gone(tools):
        positions = [at for action in gone.values() for at in action.step.positions]
        drafts.append(_as_draft(run, _observation(run, tools), None, positions))
    return drafts


def _finds_a_fix_gone(met: MetError) -> bool:
    """A name that is simply unknown is most often the agent's invention."""
    gone = [action for action in _gone(met.followed_by).values() if action is not met.failed]
    return any(is_removed(action.step) or not action.is_call for action in gone[:1])


def _gone(actions: Sequence[Action]) -> dict[str, Action]:
    """What was found not to exist, and didn't work later either."""
    gone: dict[str, Action] = {}
    for action in actions:
        if name := action.step.error and gone_in(action.step):
            gone[name] = action
        elif action.step.worked:
            programs = [each.program for each in action.command.shell] if action.command else []
            for name in (action.step.tool, *programs):
                gone.pop(name, None)
    return gone


def _observation(run: ParsedAttempt, actions: Sequence[Action]) -> Observation:
    gone = _gone(actions)
    return Observation(
        origin=run.origin,
        time=run.attempt.trajectory.time,
        language=run.language,
        missing=tuple(gone),
        removed=tuple(name for name, action in gone.items() if is_removed(action.step)),
    )


def _draft(run: ParsedAttempt, met: MetError, failed: bool) -> Draft:
    worked = {fix.key for fix in met.fixes}
    seen = _observation(run, met.followed_by).model_copy(
        update={
            "run_failed": failed,
            "action": met.action,
            "tool": met.failed.step.tool,
            "is_shell": met.command is not None,
            "is_no_tool": is_unknown_tool(met.failed.step),
            "error": met.error,
            "outline": outline_in(run, met),
            "fixes": tuple(met.fixes),
            "in_vain": tuple(key for key in dict.fromkeys(met.in_vain) if key not in worked),
        }
    )
    gone = [at for action in _gone(met.followed_by).values() for at in action.step.positions]
    return _as_draft(run, seen, met.key, [*met.positions, *gone])


def _as_draft(
    run: ParsedAttempt, seen: Observation, key: str | None, positions: Sequence[int]
) -> Draft:
    texts = [seen.action]
    for fix in seen.fixes:
        texts += [*slots_of(fix), *(fix.example or ()), fix.code, *fix.diagnosis]
    steps = [quote for fix in seen.fixes for quote in step_quotes(run, fix)]
    draft = Draft(
        kind="task",
        when_to_use="",
        content="",
        author="extractive",
        confidence=0,
        evidence=(run.evidence(positions),),
        metadata={"type": TYPE},
        repeat_key=key,
        quotes=(*quotes_from(run, texts), *steps),
        observed=seen.model_dump(mode="json", exclude_defaults=True),
    )
    # As the lesson would read if this were its only run.
    return replace(lesson_from([draft]).draft, quotes=draft.quotes)
