"""What got an SQL statement, or a piece of code, past its error."""

import re

from memory_ops.kinds.task.errors.calls import name_of, steps_that_count
from memory_ops.kinds.task.errors.records import Fix, Move
from memory_ops.kinds.task.errors.retries import Retry, retry_of
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.traces.commands import Command


def fixes_of_statement(run: ParsedAttempt, index: int) -> tuple[Retry, list[Fix]] | None:
    failed = run.actions[index]
    old = failed.command
    retry = retry_of(run, index, lambda action: _is_same_job(failed, action))
    if not (old and retry and (new := retry.last.command)):
        return None
    steps = steps_that_count(retry.between, retry.error)
    moves = [Move(how="first", what=name_of(run, step)) for step in steps]
    offered = [v for v in new.operands if v not in old.operands and f"'{v}'" in retry.error]
    if _wording(old) != _wording(new):
        moves.append(Move(how="rewrite", what=name_of(run, retry.last)))
    elif offered:
        column = next((w for w in re.findall(r"(\w+) = \?", new.text) if w in retry.error), "?")
        return retry, [Fix(moves=(Move(how="listed", what=column),))]
    elif old.operands != new.operands:  # as likely another job
        return None
    is_harmless = new.only_looks and not steps
    needs = tuple(step.step.tool for step in steps if step.is_call)
    return (
        (retry, [Fix(moves=tuple(moves), needs=needs, is_harmless=is_harmless)]) if moves else None
    )


def _wording(command: Command) -> set[str]:
    return set(re.findall(r"[\w.-]+", command.text))


def _is_same_job(failed: Action, other: Action) -> bool:
    old, new = failed.command, other.command
    if not old or not new or new.is_shell or old.only_looks != new.only_looks:
        return False
    before, after = _wording(old), _wording(new)
    if old.key == new.key:
        return len(before & after) * 2 >= len(before)
    # A wrong table or a join changes a statement's key, but not its verb.
    lost, error = before - after, failed.step.error or ""
    is_blamed = any(word in error for word in (*lost, "table"))
    is_alike = len(before & after) * 2 > len(before | after)
    return old.key.split()[0] == new.key.split()[0] and is_alike and (is_blamed or not lost)
