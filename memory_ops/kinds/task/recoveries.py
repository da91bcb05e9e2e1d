"""Lessons from a run's errors: what got past each, or that nothing did."""

import re
from collections import defaultdict

from memory_ops.kinds.task.changes import Change
from memory_ops.kinds.task.finding import Finding
from memory_ops.kinds.task.fixes import LOOKAHEAD, Fix, fix_for
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.run import Action, ParsedAttempt, repeat_key
from memory_ops.text.words import shorten
from memory_ops.traces.steps import error_class

_MAX_LESSONS = 8
_MAX_TRIES_AT_A_FIX = 20
_MAX_ERROR_CHARS = 200


def error_lessons(run: ParsedAttempt, failed: bool) -> list[Finding]:
    """`failed` says that the run is known to have ended badly."""
    occurrences: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, action in enumerate(run.actions):
        if action.step.error and not action.step.by_user:
            error = error_class(action.step.error, action.step.arguments, run.known)
            occurrences[action.key, shorten(error, _MAX_ERROR_CHARS)].append(index)
    last_worked = {action.key: at for at, action in enumerate(run.actions) if action.step.worked}
    recoveries: list[Finding] = []
    dead_ends: list[Finding] = []
    for (key, error), indices in list(occurrences.items())[: _MAX_LESSONS * 10]:
        if found := _first_fix(run, indices, failed):
            recoveries.append(_recovery(run, *found, error, failed))
        elif last_worked.get(key, -1) < indices[-1] and (failed or len(indices) > 1):
            dead_ends.append(_dead_end(run, [run.actions[at] for at in indices], error))
    return (recoveries + dead_ends)[:_MAX_LESSONS]


def _first_fix(run: ParsedAttempt, indices: list[int], failed: bool) -> tuple[Action, Fix] | None:
    ends = [*indices[1:], len(run.actions) + LOOKAHEAD]
    for index, recurs in list(zip(indices, ends, strict=True))[-_MAX_TRIES_AT_A_FIX:]:
        fix = fix_for(run, index)
        if fix is None or (failed and fix.replaces_tool):
            continue
        # What was tried before the error came back is not what got past it.
        if (
            recurs >= len(run.actions)
            or fix.action.step.called_at < run.actions[recurs].step.called_at
        ):
            return run.actions[index], fix
    return None


def _recovery(run: ParsedAttempt, action: Action, fix: Fix, error: str, failed: bool) -> Finding:
    say, name = phrases_in(run.language), run.name(action)
    goal = run.goal
    moves = []
    if first := [step for step in fix.prepared_by if step not in fix.sources.values()]:
        moves.append(say.first.format(actions=say.comma.join(_named(run, a) for a in first)))
    if fix.user_at is not None and not first and not fix.sources:
        moves.append(say.asked_user)
    if fix.replaces_tool:
        moves.append(say.instead.format(action=run.name(fix.action, with_arguments=True)))
    elif run.name(fix.action) != name:
        moves.append(say.rewritten.format(action=run.name(fix.action)))
    elif fix.changes:
        changes = [_described(run, change, fix, error) for change in fix.changes[:4]]
        moves.append(say.again_with.format(action=name, changes=say.comma.join(changes)))
    else:
        moves.append(say.again.format(action=name))
    content = say.fix.format(fix=say.then.join(moves))
    caveat = say.run_failed if failed else ""
    how = [
        run.name(fix.action),
        sorted(run.known.generalise(change.path) for change in fix.changes),
        [step.key for step in fix.prepared_by],
    ]
    return Finding(
        type="recovery",
        when_to_use=say.on_error.format(action=name, error=error),
        content=f"{content}{say.gap}{caveat}".strip(),
        cue=goal.cue,
        confidence=0.5 if failed else 0.7,
        repeat_key=repeat_key("recovery", run.language, action.key, error, how),
        holds_anywhere=True,
        actions=tuple((run, step) for step in (action, *fix.prepared_by, fix.action)),
        error=(action.key, error),
        said=tuple((run, at) for at in (*goal.positions, fix.user_at) if at is not None),
    )


def _dead_end(run: ParsedAttempt, actions: list[Action], error: str) -> Finding:
    say, name = phrases_in(run.language), run.name(actions[0])
    goal = run.goal
    content = say.dead_end_repeated if len(actions) > 1 else say.dead_end
    return Finding(
        type="failure",
        when_to_use=say.on_error.format(action=name, error=error),
        content=content.format(action=name),
        cue=goal.cue,
        confidence=0.4,
        repeat_key=repeat_key("failure", run.language, actions[0].key, error),
        holds_anywhere=True,
        actions=tuple((run, action) for action in actions[:5]),
        error=(actions[0].key, error),
        said=tuple((run, at) for at in goal.positions),
    )


def _named(run: ParsedAttempt, action: Action) -> str:
    name = run.name(action, with_arguments=True)
    return phrases_in(run.language).by_user.format(action=name) if action.step.by_user else name


def _described(run: ParsedAttempt, change: Change, fix: Fix, error: str) -> str:
    say = phrases_in(run.language)
    argument = f"`{shorten(run.known.generalise(change.path[:200]), 60)}`"
    argument = argument if change.path else say.other_value
    if example := _example(run, change, error):
        argument += f" ({example})"
    phrase = say.dropped if not change.new else say.changed if change.old else say.added
    text = phrase.format(argument=argument)
    if source := fix.sources.get(change.path):
        return say.taken_from.format(change=text, action=run.name(source))
    return text


def _example(run: ParsedAttempt, change: Change, error: str) -> str | None:
    """The part of a new value that isn't this run's own: a flag, a choice, a kind, a format."""
    if len(change.new) != 1:
        return None
    value = change.new[0]
    if value in ("True", "False"):
        return value.lower()
    if re.fullmatch(r"[\w-]{2,30}", value) and re.search(rf"\b{re.escape(value)}\b", error):
        return value
    kind = re.fullmatch(r"([a-z_]{3,30})_\d+", value)
    if kind and not any(old.startswith(kind[1]) for old in change.old):
        is_plain = run.known.plain_words.issuperset(kind[1].split("_"))
        return f"{kind[1]}_<id>" if is_plain and run.known.generalise(kind[1]) == kind[1] else None
    forms = [re.sub(r"\d", "N", text) for text in (*change.old[:1], value)]
    is_format = re.fullmatch(r"#?N[N:/.TZ+ -]{4,30}", forms[-1]) and forms[-1].strip("N.")
    return forms[-1] if is_format and len(set(forms)) == len(forms) else None
