"""The step where a worse attempt left a better one."""

from collections import Counter
from dataclasses import dataclass

from memory_ops.kinds.task.changes import changes_between
from memory_ops.kinds.task.episodes import goal_behind, whole
from memory_ops.kinds.task.finding import Finding, situation
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.procedure import limit_explained
from memory_ops.kinds.task.run import Action, ParsedAttempt, repeat_key
from memory_ops.text.words import shorten

_MAX_COMPARED_CALLS = 20


@dataclass(frozen=True)
class _Parting:
    phrase: str
    better: Action | None = None
    worse: Action | None = None
    arguments: tuple[str, ...] = ()


def comparison_of(better: ParsedAttempt, worse: ParsedAttempt) -> Finding | None:
    """None if their calls don't differ in any way that could explain the scores."""
    good, bad = ([a for a in run.actions if a.step.worked] for run in (better, worse))
    # Attempts look things up in any order and still succeed. What they change decides.
    good_acts, bad_acts = ([a for a in actions if not a.only_looks] for actions in (good, bad))
    parting = (
        _other_actions(better, good_acts, bad_acts)
        or _other_counts(better, good_acts, bad_acts)
        or _other_arguments(better, good_acts, bad_acts)
        or _other_order(better, good_acts, bad_acts)
        or _missing_look(better, good, bad)
    )
    if parting is None:
        return None
    say = phrases_in(better.language)
    arguments = [
        shorten(better.known.generalise(worse.known.generalise(path[:200])), 60)
        for path in parting.arguments
    ]
    is_choice = parting.phrase == say.chose_otherwise
    sentence = parting.phrase.format(
        better=parting.better and better.name(parting.better, with_arguments=not arguments),
        worse=parting.worse and worse.name(parting.worse, with_arguments=is_choice),
        arguments=say.comma.join(f"`{argument}`" for argument in arguments),
    )
    shared = _last_shared(parting, good, bad)
    opening = say.after.format(action=better.name(shared)) if shared else ""
    # Why the better attempt held back is in what it said, not in what it called.
    limit = (
        limit_explained(better, whole(better))
        if parting.phrase in (say.went_too_far, say.too_many)
        else None
    )
    reason = say.explained.format(reason=limit[1]) if limit else ""
    goal = goal_behind(better, parting.better)
    # What an attempt never did shows in how it ended.
    said = [(better, at) for at in (*goal.positions, len(better.messages) - 1)]
    said += [(worse, at) for at in (*worse.goal.positions, len(worse.messages) - 1)]
    cited = [(better, shared), (better, parting.better), (worse, parting.worse)]
    keys = [action and action.key for action in (parting.better, parting.worse)]
    return Finding(
        type="comparison",
        when_to_use=situation(better, goal, good)
        if goal.text or good
        else situation(worse, worse.goal, bad),
        content=say.gap.join(filter(None, [opening, sentence, reason])),
        cue=goal.cue,
        confidence=0.5,
        repeat_key=repeat_key("comparison", parting.phrase, keys, arguments),
        holds_anywhere=False,
        actions=tuple((run, action) for run, action in cited if action),
        said=(*said, (better, limit[0])) if limit else tuple(said),
    )


def _first_not_in(actions: list[Action], others: list[Action]) -> Action | None:
    keys = {action.key for action in others}
    return next((action for action in actions if action.key not in keys), None)


def _other_actions(run: ParsedAttempt, good: list[Action], bad: list[Action]) -> _Parting | None:
    say = phrases_in(run.language)
    missed, extra = _first_not_in(good, bad), _first_not_in(bad, good)
    if missed:
        return _Parting(say.chose_otherwise if extra else say.stopped_short, missed, extra)
    return _Parting(say.went_too_far, worse=extra) if extra else None


def _other_counts(run: ParsedAttempt, good: list[Action], bad: list[Action]) -> _Parting | None:
    say = phrases_in(run.language)
    surplus = Counter(action.key for action in good)
    surplus.subtract(action.key for action in bad)
    action = next((action for action in good if surplus[action.key]), None)
    if action is None:
        return None
    other = next(other for other in reversed(bad) if other.key == action.key)
    return _Parting(say.too_few if surplus[action.key] > 0 else say.too_many, action, other)


def _other_arguments(run: ParsedAttempt, good: list[Action], bad: list[Action]) -> _Parting | None:
    say = phrases_in(run.language)
    for action in good[:_MAX_COMPARED_CALLS]:
        rivals = [other for other in bad if other.key == action.key][:_MAX_COMPARED_CALLS]
        if action.command:
            if all(other.command and other.command.text != action.command.text for other in rivals):
                return _Parting(say.chose_otherwise, action, rivals[0])
            continue
        paths, rival = min(
            ((_differing(action, other), other) for other in rivals), key=lambda pair: len(pair[0])
        )
        if paths:
            return _Parting(say.other_arguments, action, rival, paths[:3])
    return None


def _differing(action: Action, other: Action) -> tuple[str, ...]:
    """Free text, such as a summary, differs between any two attempts."""
    return tuple(
        change.path
        for change in changes_between(other.step.arguments, action.step.arguments)
        if all(len(value) < 40 and value.count(" ") < 4 for value in change.old + change.new)
    )


def _other_order(run: ParsedAttempt, good: list[Action], bad: list[Action]) -> _Parting | None:
    for action, other in zip(good, bad, strict=True):
        if action.key != other.key:
            return _Parting(phrases_in(run.language).other_order, action, other)
    return None


def _missing_look(run: ParsedAttempt, good: list[Action], bad: list[Action]) -> _Parting | None:
    say = phrases_in(run.language)
    missed, extra = _first_not_in(good, bad), _first_not_in(bad, good)
    if missed:
        return _Parting(say.chose_otherwise if extra else say.stopped_short, missed, extra)
    # An agent that only reads, as with SQL queries, is judged by what it asked for.
    return _other_arguments(run, [action for action in good[-1:] if action.command], bad)


def _last_shared(parting: _Parting, good: list[Action], bad: list[Action]) -> Action | None:
    """The better attempt's last step that both took before they parted."""
    good, bad = (
        [a for a in actions if not at or a.step.called_at < at.step.called_at]
        for actions, at in ((good, parting.better), (bad, parting.worse))
    )
    shared = {action.key for action in bad} - {a.key for a in (parting.better, parting.worse) if a}
    return next((action for action in reversed(good) if action.key in shared), None)
