"""Finding the call that really got past an error.

A later success isn't enough: the agent may have moved on to another record, or given up and
done something else. When in doubt, there is no fix.
"""

import re
from dataclasses import dataclass, field

from memory_ops.kinds.task.changes import Change, changes_between, is_respelling, values_of
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.text.words import name_parts, topics
from memory_ops.traces.commands import Command

LOOKAHEAD = 12
_SEARCHED_CHARS = 50_000
_NO_SUCH_PROGRAM = re.compile(r"(?i)not found|not recognized|unknown|not a \w+ command|deprecated")
_ABSENT = re.compile(r"(?i)not found|no such|not exist|unknown|不存在|未找到|找不到")


@dataclass(frozen=True)
class Fix:
    action: Action
    """The call that worked."""

    changes: list[Change] = field(default_factory=list)
    prepared_by: list[Action] = field(default_factory=list)
    """Calls in between that changed something, or told the agent what to send."""

    sources: dict[str, Action] = field(default_factory=dict)
    """The call whose result held an argument's new value, by the argument's path."""

    user_at: int | None = None
    """Where the user spoke in between."""

    replaces_tool: bool = False


def fix_for(run: ParsedAttempt, index: int) -> Fix | None:
    """What got past the error of `run.actions[index]`."""
    failed = run.actions[index]
    # A call that was sent before the error came back is no answer to it.
    following = [
        action
        for action in run.actions[index + 1 : index + 1 + LOOKAHEAD]
        if action.step.called_at > (failed.step.answered_at or 0)
    ]
    later = [action for action in following if action.step.worked]
    # If the next try met another error, what was changed after that answers the other error.
    next_try = next((action for action in following if action.key == failed.key), failed)
    tried_first = {c.path for c in changes_between(failed.step.arguments, next_try.step.arguments)}
    for at, action in enumerate(later):
        if failed.command and action.command:
            fix = _rerun(run, failed, action, later[:at])
        else:
            is_retry = action.key == failed.key
            fix = _called_again(run, failed, action, later[:at], tried_first) if is_retry else None
        if fix:
            return fix
    if any(action.key == failed.key for action in later):
        return None
    return next((Fix(a, replaces_tool=True) for a in later[:2] if _replaces(run, failed, a)), None)


def _called_again(
    run: ParsedAttempt, failed: Action, retry: Action, between: list[Action], tried_first: set[str]
) -> Fix | None:
    error = failed.step.error or ""
    user_at = _user_between(run, failed, retry)
    between = [action for action in between if action.key != failed.key]
    changes = changes_between(failed.step.arguments, retry.step.arguments)
    if not changes:
        return Fix(retry, prepared_by=_effective(between, error), user_at=user_at)
    sources = {c.path: source for c in changes if (source := _source(c.brought, between))}
    keeps_some = not values_of(failed.step.arguments).keys() <= {c.path for c in changes}
    told = run.messages[user_at].content[:_SEARCHED_CHARS] if user_at is not None else ""
    for change in changes:
        if not (change.picks_the_target and change.old and change.brought):
            continue
        if is_respelling(change.old[0], change.brought[0]):
            continue
        is_blamed = change.is_blamed_by(error) or (len(changes) == 1 and _ABSENT.search(error))
        is_informed = change.path in sources or change.brought[0] in told
        is_subject = not set(name_parts(failed.step.tool)).isdisjoint(name_parts(change.path))
        if is_subject and not _ABSENT.search(error):
            return None
        if is_blamed and not (is_informed or (keeps_some and not is_subject)):
            return None
        if not is_blamed and not _is_only_a_means(change, changes, failed):
            return None
    changes = [change for change in changes if change.is_blamed_by(error)] or changes
    changes = [change for change in changes if change.path in tried_first] or changes
    sources = {c.path: sources[c.path] for c in changes if c.path in sources}
    return Fix(retry, changes, _distinct(list(sources.values())), sources, user_at)


def _is_only_a_means(change: Change, changes: list[Change], failed: Action) -> bool:
    """Whether an id is something the call uses, such as a card, and not the thing it acts on."""
    subject = set(name_parts(failed.step.tool))
    unchanged = values_of(failed.step.arguments).keys() - {other.path for other in changes}
    return subject.isdisjoint(name_parts(change.path)) and any(
        not subject.isdisjoint(name_parts(path)) and Change(path, (), ()).picks_the_target
        for path in unchanged
    )


def _rerun(run: ParsedAttempt, failed: Action, retry: Action, between: list[Action]) -> Fix | None:
    old, new = failed.command, retry.command
    if not old or not new or old.only_looks != new.only_looks:
        return None
    error = failed.step.error or ""
    prepared = _effective(between, error)
    lost = [operand for operand in old.operands if operand not in new.operands]
    brought = [operand for operand in new.operands if operand not in old.operands]
    if old.text == new.text and not lost and not brought:
        return Fix(retry, prepared_by=prepared, user_at=_user_between(run, failed, retry))
    if not _is_same_job(old, new, error):
        return None
    source = _source(brought, between)
    respelt = any(is_respelling(a, b) for a in lost[:5] for b in brought[:5])
    if _wording(old) == _wording(new):
        # Only operands differ, which is as likely to be a different job.
        offered = [operand for operand in brought if len(operand) > 2 and operand in error]
        is_informed = offered or (source and any(operand in error for operand in lost))
        if not (lost and (respelt or is_informed)):
            return None
        operand = Change("", tuple(lost), tuple(brought))
        return Fix(retry, [operand], [source] if source else [])
    if lost and len(lost) == len(old.operands) and brought and not (respelt or source):
        return None
    source = source or _source(sorted(_wording(new) - _wording(old)), between)
    informed = [source] if source and source.only_looks else []
    return Fix(retry, prepared_by=_distinct(informed + prepared))


def _wording(command: Command) -> set[str]:
    return set(re.findall(r"[\w.-]+", re.sub(r"<\w+>", "", command.text)))


def _is_same_job(old: Command, new: Command, error: str) -> bool:
    before, after = _wording(old), _wording(new)
    if old.key == new.key or old.key in new.key.split("; "):
        return len(before & after) * 2 >= len(before)
    # A wrong table or a join changes an SQL statement's key, but not its verb.
    verb = next((word for word in old.key.split() if word.isupper()), None)
    if verb and verb in new.key.split():
        return len(before & after) * 2 > len(before | after)
    is_missing = _NO_SUCH_PROGRAM.search(error) and any(word in error for word in before - after)
    is_alike = is_respelling(*(re.sub(r"\d", "", command.key) for command in (old, new)))
    return bool(is_missing) and old.operands == new.operands and (is_alike or bool(old.operands))


def _replaces(run: ParsedAttempt, failed: Action, other: Action) -> bool:
    """Whether another tool was given the same input to do the same kind of job."""
    if failed.command or other.command or failed.only_looks != other.only_looks:
        return False
    if _user_between(run, failed, other) is not None:
        return False
    sent, resent = (
        {value for values in values_of(action.step.arguments).values() for value in values}
        for action in (failed, other)
    )
    if other.step.tool in (failed.step.error or ""):
        return True
    old_name, new_name = name_parts(failed.step.tool), name_parts(other.step.tool)
    is_akin = failed.only_looks or old_name[:1] == new_name[:1]
    return is_akin and len(sent & resent) * 2 > max(len(sent), len(resent))


def _effective(between: list[Action], error: str) -> list[Action]:
    """The calls that changed something: the last few, or of many, those the error speaks of."""
    acting = _distinct([action for action in between if not action.only_looks])
    about = topics(error)
    named = [action for action in acting if about & topics(" ".join(name_parts(action.key)))]
    return (named if named and len(acting) > 3 else acting)[-4:]


def _distinct(actions: list[Action]) -> list[Action]:
    return list({a.command.text if a.command else a.key: a for a in actions}.values())


def _source(values: list[str], between: list[Action]) -> Action | None:
    # A short value turns up in any long result by chance.
    for action in reversed(between):
        result = action.step.result[:_SEARCHED_CHARS]
        for value in values[:10]:
            if (len(value) > 3 and value in result) or result.strip() in (value, f"{value}.0"):
                return action
    return None


def _user_between(run: ParsedAttempt, failed: Action, retry: Action) -> int | None:
    end = retry.step.called_at
    positions = range(end - 1, max(failed.step.called_at, end - 100), -1)
    return next(
        (at for at in positions if run.messages[at].role == "user" and run.messages[at].content),
        None,
    )
