"""Reading a run for its errors, and for what did and didn't get past each."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from memory_ops.kinds.task.errors import classes
from memory_ops.kinds.task.errors.calls import fixes_of_call
from memory_ops.kinds.task.errors.commands import culprit_of, fixes_of_command
from memory_ops.kinds.task.errors.records import Fix
from memory_ops.kinds.task.errors.retries import Retry, following
from memory_ops.kinds.task.errors.scripts import Scripts, inline_code
from memory_ops.kinds.task.errors.statements import fixes_of_statement
from memory_ops.kinds.task.errors.typed import Typed, typed_in
from memory_ops.kinds.task.prompted import prompted_actions
from memory_ops.kinds.task.run import Action, ParsedAttempt, repeat_key
from memory_ops.traces.runners import installs, launched

_MOST_FAILURES = 60
_MOST_ERRORS = 8
_TURNED_DOWN = re.compile(
    r"(?i)user (?:doesn't want to|rejected|denied|declined|cancell?ed)"
    r"|(?:rejected|cancell?ed|interrupted) by (?:the )?user"
)
# These get past a safeguard and leave its reason in place, or destroy what may be wanted.
_OVERRIDES = re.compile(
    r"--(?:force|no-verify|hard|insecure|break-system|skip-check)|\bpush\b.* -f\b|\bchmod .*777"
    r"|\bforce\b\W{0,3}true|\bmode=hard|(?i:foreign_key\w* ?= ?(?:off|\?))|^rewrite sudo\b"
    r"|\brm -\w*[rR].* (?:[~/*]|\.\.?$|\.git$)|\bgit clean|\bprune\b|(?i:\bdrop ?(?:db|table|data))"
)


@dataclass
class MetError:
    """One error of one tool, however often the run met it."""

    key: str
    failed: Action
    action: str
    error: str
    command: Typed | None = None
    """The one that failed, in a shell's line."""
    fixes: list[Fix] = field(default_factory=list)
    in_vain: list[str] = field(default_factory=list)
    followed_by: list[Action] = field(default_factory=list)
    positions: set[int] = field(default_factory=set)


# Lessons, facts and playbooks all ask about the same run.
_read: WeakKeyDictionary[ParsedAttempt, list[MetError]] = WeakKeyDictionary()


def errors_of(run: ParsedAttempt) -> list[MetError]:
    """Those with a fix come first."""
    if run not in _read:
        _read[run] = _Reader(run).errors()
    return _read[run]


class _Reader:
    def __init__(self, run: ParsedAttempt) -> None:
        self._run, self._scripts = run, Scripts(run)

    def errors(self) -> list[MetError]:
        failures = [
            index
            for index, action in enumerate(self._run.actions)
            if action.step.error
            and not (action.step.by_user or _TURNED_DOWN.search(action.step.error))
        ]
        met: dict[str, MetError] = {}
        for index in failures[-_MOST_FAILURES:]:
            retry, fixes = self._fixes(index) or (None, [])
            is_scored = self._run.attempt.score is not None
            fixes = [_risky(fix) if _overrides(fix) else fix for fix in fixes]
            fixes = [fix for fix in fixes if is_scored or not _overrides(fix)]
            error = self._error(self._run.actions[index], fixes)
            error = met.setdefault(error.key, error)
            error.followed_by += following(self._run, index)
            if retry and retry.worked:
                known = {fix.key for fix in error.fixes}
                error.fixes += [self._checked(f, retry) for f in fixes if f.key not in known]
            else:
                error.in_vain += [fix.key for fix in fixes]
            shown = [self._run.actions[index], *(_rests_on(retry, fixes) if retry else ())]
            error.positions.update(at for action in shown for at in action.step.positions)
        return sorted(met.values(), key=lambda error: not error.fixes)[:_MOST_ERRORS]

    def _fixes(self, index: int) -> tuple[Retry, list[Fix]] | None:
        command = self._run.actions[index].command
        if command is None or command.is_operation:
            return fixes_of_call(self._run, index)
        if command.is_shell:
            return fixes_of_command(self._run, index, self._scripts)
        return fixes_of_statement(self._run, index)

    def _error(self, failed: Action, fixes: list[Fix]) -> MetError:
        error = classes.class_of(failed.step, self._run.known)
        culprit = culprit_of(failed, self._scripts)
        if culprit is None:
            # Every name that is no tool gets the same answer.
            tool = "" if classes.is_unknown_tool(failed.step) else failed.key
            return MetError(repeat_key("error", tool, error), failed, self._name(failed), error)
        if culprit.script is not None and not any("install" in fix.key for fix in fixes):
            earlier = self._run.actions[: self._run.actions.index(failed) + 1]
            script = self._scripts.written(culprit.script, earlier) or inline_code(culprit.command)
            kept = " ".join(fix.key for fix in fixes)
            error = classes.class_in_script(failed.step, script, kept)
        # Shells go by many names, and one error may stop many commands.
        program = culprit.command.program if classes.is_vague(error) else ""
        key = repeat_key("error", "shell", program, error)
        return MetError(key, failed, culprit.form_beside(culprit), error, culprit)

    def _name(self, action: Action) -> str:
        return self._run.name(action).strip("`")

    def _checked(self, fix: Fix, retry: Retry) -> Fix:
        """Notes which of its steps only a tool's output asked for."""
        steps = [a for a in _rests_on(retry, [fix]) if a.key != retry.failed.key]
        if fix.moves[0].how == "rename" or fix.code or not steps:
            return fix
        keys = [a.key for a in steps if a.key in self._prompted and not self._is_declared(a)]
        return fix.model_copy(update={"prompted": tuple(dict.fromkeys(keys))})

    @cached_property
    def _prompted(self) -> set[str]:
        return {action.key for action in prompted_actions(self._run)}

    def _is_declared(self, action: Action) -> bool:
        """Whether it only runs what the project declares: its dependencies, build or tests."""
        acting = [each for each in typed_in(action, self._scripts) if each.acts]
        return bool(acting) and all(map(_is_the_projects, acting))


def _is_the_projects(typed: Typed) -> bool:
    words = launched(typed.command)
    is_bare = len(words) == 2 or words[2:3] == ("-r",) or all(w[0] in "-." for w in words[2:])
    is_routine = typed.invocation or (installs(typed.command) and is_bare)
    return bool(is_routine) and not typed.command.variables and "://" not in typed.form


def _overrides(fix: Fix) -> bool:
    return any(
        _OVERRIDES.search(f"{move.how} {move.what} {move.using}".strip()) for move in fix.moves
    )


def _risky(fix: Fix) -> Fix:
    return fix.model_copy(update={"is_harmless": False})


def _rests_on(retry: Retry, fixes: list[Fix]) -> list[Action]:
    needs = {name for fix in fixes for name in fix.needs}
    is_edit = any(fix.code for fix in fixes)

    def is_needed(action: Action) -> bool:
        if action.command and action.command.is_shell:
            return not needs.isdisjoint(each.program for each in action.command.shell)
        return action.step.tool in needs or not (action.is_call or action.only_looks)

    between = [a for a in retry.between if is_needed(a) or (is_edit and not a.only_looks)]
    return [*between, retry.last] if fixes else []
