"""The commands that test and build a project, what they need first, and those that don't exist."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_ops.kinds.task.environment.records import Fact
from memory_ops.kinds.task.errors.classes import missing_program
from memory_ops.kinds.task.errors.commands import culprit_of
from memory_ops.kinds.task.errors.observe import MetError
from memory_ops.kinds.task.errors.scripts import Scripts
from memory_ops.kinds.task.errors.typed import Typed, is_typo, typed_in
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.traces.failures import error_in, output_of
from memory_ops.traces.runners import Invocation, tests_ran
from memory_ops.traces.shell import simple_commands

_READ_CHARS = 100_000
# What stops one of these is the state of one task's files, and not the way the project is set up.
_HOUSEKEEPING = ("chmod", "cp", "curl", "gh", "git", "kill", "mkdir", "mv", "rm", "ssh", "tar")
# These mend one moment's state, or change the project for good.
_ONCE = re.compile(r"(?:sudo )?(?:p?kill|rm)\b|\w+ add |(?:p?npm|bun) i(?:nstall)?(?: -\S+)* [\w@]")


class Ran(NamedTuple):
    action: Action
    typed: Typed

    @property
    def subject(self) -> str:
        invocation = self.typed.invocation
        return invocation.runner if invocation else self.typed.command.program


def commands_of(run: ParsedAttempt, scripts: Scripts) -> list[Ran]:
    answered = [a for a in run.actions if a.step.answered_at is not None and not a.step.by_user]
    return [Ran(action, typed) for action in answered for typed in typed_in(action, scripts)]


def has_worked(ran: Ran) -> bool:
    """What follows a command on its line may hide that it failed."""
    step, typed = ran.action.step, ran.typed
    is_hidden = any(each.joint != "&&" for each in typed.line[typed.at + 1 :])
    return step.worked and not (is_hidden and error_in(output_of(step.result)))


def runners_in(run: ParsedAttempt, commands: Sequence[Ran], scripts: Scripts) -> Iterator[Fact]:
    """The last way in which each runner worked. Tests that run and fail have been run."""
    worked: dict[str, tuple[Ran, Invocation]] = {}
    for ran in commands:
        if (invocation := ran.typed.invocation) and (has_worked(ran) or _failed_its_tests(ran)):
            earlier = worked.get(invocation.runner)
            if has_worked(ran) or not earlier or not has_worked(earlier[0]):
                worked[invocation.runner] = ran, invocation
    broken = broken_in(commands, scripts)
    for ran, invocation in worked.values():
        in_vain = [each.form for each in broken if each.purpose == invocation.purpose]
        yield Fact(
            topic=invocation.purpose,
            subject=invocation.runner,
            what=ran.typed.form,
            other="".join(in_vain[:1]),
            target="" if invocation.target.rpartition("/")[2] in scripts.own else invocation.target,
            folder=invocation.folder,
            prompted=(ran.action.key,) if _was_dictated(run, ran) else (),
        )


def broken_in(commands: Sequence[Ran], scripts: Scripts) -> list[Invocation]:
    """The runners that are not there, whatever they are run on."""
    worked = {ran.typed.form for ran in commands if has_worked(ran) or _failed_its_tests(ran)}
    return [
        ran.typed.invocation
        for ran in commands
        if ran.typed.invocation
        and ran.typed.form not in worked
        and ran.typed == culprit_of(ran.action, scripts)
        and _is_absent(ran)
    ]


def set_up_in(errors: Sequence[MetError]) -> Iterator[Fact]:
    for met in errors:
        failed = met.command
        if failed is None or failed.script is not None or failed.command.program in _HOUSEKEEPING:
            continue
        for fix in met.fixes[-1:]:
            steps = [move.what for move in fix.moves if move.how == "first"]
            if steps and fix.moves[-1].how == "first" and not any(map(_ONCE.match, steps)):
                yield Fact(
                    topic="first",
                    subject=Ran(met.failed, failed).subject,
                    what=" && ".join(steps),
                    other=met.action,
                    step=simple_commands(steps[-1])[-1].program,
                    prompted=fix.prompted,
                )


def scripts_in(errors: Sequence[MetError]) -> Iterator[Fact]:
    """What the agent's own scripts had to call. It is a fact once several runs have found it."""
    for met in errors:
        for fix in met.fixes:
            if (move := fix.moves[0]).how == "edit":
                subject = f"{move.what} {met.error}"
                yield Fact(
                    topic="script", subject=subject, what=move.what, other=met.error, code=fix.code
                )


def missing_in(commands: Sequence[Ran], errors: Sequence[MetError]) -> Iterator[Fact]:
    """Not one that the run then installed, or had only mistyped."""
    worked = dict.fromkeys(ran.typed.command.program for ran in commands if has_worked(ran))
    for ran in commands:
        program = ran.typed.command.program
        if not ran.action.step.error or program != missing_program(ran.action.step):
            continue
        if program not in worked and not any(is_typo(program, other) for other in worked):
            instead = [
                _in_its_place(move.what, ran.typed)
                for met in errors
                if missing_program(met.failed.step) == program
                for fix in met.fixes
                for move in fix.moves
                if move.how == "rewrite" and not fix.prompted
            ]
            yield Fact(topic="missing", subject=program, what=program, other="".join(instead[:1]))


def _in_its_place(rewritten: str, failed: Typed) -> str:
    """The words that stood in for the program: `python3`, or `uv run pytest`."""
    words, program = simple_commands(rewritten)[-1].argv, failed.command.program
    return " ".join(words[: words.index(program) + 1] if program in words else words[:1])


def _failed_its_tests(ran: Ran) -> bool:
    step, invocation = ran.action.step, ran.typed.invocation
    is_asserted = (
        "assert" in step.result[-4_000:].lower() or "expect" in step.result[-4_000:].lower()
    )
    return bool(
        invocation and invocation.purpose == "tests" and tests_ran(step.result) and is_asserted
    )


def _is_absent(ran: Ran) -> bool:
    error = (ran.action.step.error or "").lower()
    absent = ("not found", "no module named", "missing script", "no rule to make", "no such file")
    is_named = any(word.lower() in error for word in ran.subject.split())
    return is_named and any(words in error for words in (*absent, "can't open file"))


def _was_dictated(run: ParsedAttempt, ran: Ran) -> bool:
    """A bare runner does what the project declares. A file that was read may ask for more."""
    typed = ran.typed
    extras = [*typed.command.variables, *(word for word in typed.form.split() if "://" in word)]
    extras += [" ".join(each.words) for each in typed.line[: typed.at] if each.program != "cd"]
    before = run.messages[: ran.action.step.called_at]

    def said(role: str, text: str) -> bool:
        return any(m.role == role and text in m.content[:_READ_CHARS] for m in before)

    extras = [extra for extra in extras if extra in typed.form]
    return any(said("tool", e) and not (said("user", e) or e in run.policy) for e in extras)
