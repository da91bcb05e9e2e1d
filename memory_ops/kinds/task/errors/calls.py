"""What got an ordinary tool's call past its error.

A later success isn't enough: the agent may have moved on to another record, or given up and done
something else. And "other arguments" is no advice. When in doubt, there is no fix.
"""

import re
from collections.abc import Sequence

from memory_ops.kinds.task.errors.arguments import fix_of_arguments
from memory_ops.kinds.task.errors.classes import is_unknown_tool
from memory_ops.kinds.task.errors.records import Fix, Move
from memory_ops.kinds.task.errors.retries import Retry, following, retry_of
from memory_ops.kinds.task.errors.values import (
    changes_between,
    is_respelling,
    is_subject,
    likeness,
    targets_of,
    values_of,
)
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.text.words import name_parts, topics
from memory_ops.traces.effects import signs_in

MOST_STEPS = 3
PASSES_BY_ITSELF = re.compile(
    r"(?i)timed? ?out|rate.?limit|too many requests|temporar|try again|\bbusy\b|overloaded"
    r"|\b(?:429|50[0234])\b|connection reset|ECONNRESET|超时|稍后|繁忙"
)

_BLAMES_THE_OPERATION = re.compile(
    r"(?i)(?:unknown|invalid|unsupported|unrecognized) (?:action|operation|command|method)"
    r"|method not allowed"
)
_ABSENT = re.compile(
    r"(?i)not found|no such|not exist|unknown|invalid|not provided|不存在|未找到|找不到|无效"
)


def fixes_of_call(run: ParsedAttempt, index: int) -> tuple[Retry, list[Fix]] | None:
    failed, later = run.actions[index], following(run, index)
    again = [action for action in later if action.key == failed.key]
    if failed.command and not again and _BLAMES_THE_OPERATION.search(failed.step.error or ""):
        again = [action for action in later if action.step.tool == failed.step.tool][:1]
    # Several calls may have failed before any was mended, each on its own file or record.
    targets = targets_of(failed.step.arguments)
    same = [action for action in again if targets_of(action.step.arguments) == targets]
    tries = same if any(action.step.worked for action in same) else again
    if not any(action.step.worked for action in again) and (other := _other_tool(run, index)):
        return other
    retry = retry_of(run, index, tries.__contains__)
    if retry is None or _is_about_another_record(retry):
        return None
    fix = fix_of_arguments(retry) or _earlier_steps(retry)
    return (retry, [fix]) if fix else None


def steps_that_count(between: Sequence[Action], error: str) -> list[Action]:
    """Of many that changed something, only those that the error speaks of can be told to matter."""
    acting = list({a.key: a for a in between if not a.only_looks or signs_in(a.key)}.values())
    if len(acting) > MOST_STEPS or PASSES_BY_ITSELF.search(error):
        return [action for action in acting if _is_named(action, error)][-MOST_STEPS:]
    return acting


def _is_about_another_record(retry: Retry) -> bool:
    changes = changes_between(retry.failed.step.arguments, retry.last.step.arguments)
    swapped = [c for c in changes if c.old and c.new and not is_respelling(c.old[0], c.new[0])]
    is_another = any(is_subject(retry.failed.step, change.path) for change in swapped)
    return is_another and not _ABSENT.search(retry.error)


def _earlier_steps(retry: Retry) -> Fix | None:
    failed = retry.failed
    targets = targets_of(failed.step.arguments)
    if targets != targets_of(retry.last.step.arguments):
        return None
    between = [action for action in retry.between if action.key != failed.key]

    def shared(action: Action) -> str:
        sent = values_of(action.step.arguments).values()
        return next((path for path, values in targets.items() if values in sent), "")

    # A look-up changes nothing, so it counts only if the error asks for it.
    looks = [a for a in between if a.only_looks and _is_named(a, retry.error, by_verb=True)]
    looks = [action for action in looks if shared(action)][:1] or looks[:1]
    is_unchanged = failed.step.arguments == retry.next_try.step.arguments
    steps = steps_that_count(between, retry.error)
    steps = looks or [step for step in steps if is_unchanged or _is_named(step, retry.error)]
    moves = [
        Move(how="first_on", what=step.key, using=shared(step))
        if step.only_looks and shared(step)
        else Move(how="first", what=name_of(retry.run, step))
        for step in steps
    ]
    if not moves:
        return None
    needs = tuple(step.step.tool for step in steps)
    return Fix(moves=tuple(moves), needs=needs, is_harmless=bool(looks))


def name_of(run: ParsedAttempt, action: Action) -> str:
    return run.name(action, with_arguments=True).strip("`")


def _is_named(action: Action, error: str, by_verb: bool = False) -> bool:
    parts = name_parts(action.key)
    if by_verb:
        return action.key in error or (bool(parts) and parts[0] in name_parts(error))
    return bool(topics(error) & topics(" ".join(parts)))


def _other_tool(run: ParsedAttempt, index: int) -> tuple[Retry, list[Fix]] | None:
    """Another tool, given the same input to do the same kind of job."""
    failed = run.actions[index]
    others = [a for a in following(run, index) if a.step.worked and a.is_call][:2]
    for other in others:
        retry, tool = Retry(run, failed, [], other, other), other.step.tool
        if is_unknown_tool(failed.step):
            wrong = failed.step.tool
            if " " not in wrong and (tool.endswith(wrong) or likeness(wrong, tool) > 0.85):
                moves = (Move(how="rename", what=tool, using=wrong),)
                return retry, [Fix(moves=moves, needs=(tool,))]
        elif not retry.told and _does_the_same(failed, other):
            moves = (Move(how="instead", what=name_of(run, other)),)
            return retry, [Fix(moves=moves, needs=(tool,), is_harmless=False)]
    return None


def _does_the_same(failed: Action, other: Action) -> bool:
    if failed.only_looks != other.only_looks or other.hands_over:
        return False
    if other.step.tool in (failed.step.error or ""):
        return True
    sent, resent = (
        {value for values in values_of(action.step.arguments).values() for value in values}
        for action in (failed, other)
    )
    is_akin = name_parts(failed.step.tool)[:1] == name_parts(other.step.tool)[:1]
    return (is_akin or failed.only_looks) and len(sent & resent) * 2 > max(len(sent), len(resent))
