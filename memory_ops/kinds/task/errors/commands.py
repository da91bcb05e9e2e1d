"""What got a shell command past its error: a step before it, another way to run it, or a script.

If the project's files were edited in between, the error was the task's own bug.
"""

import re
from collections.abc import Sequence

from memory_ops.kinds.task.errors.calls import MOST_STEPS, PASSES_BY_ITSELF, name_of
from memory_ops.kinds.task.errors.classes import missing_program
from memory_ops.kinds.task.errors.diagnosis import diagnosis_of
from memory_ops.kinds.task.errors.records import Fix, Move
from memory_ops.kinds.task.errors.retries import Retry, retry_of
from memory_ops.kinds.task.errors.scripts import Scripts, fixes_of_script, inline_code
from memory_ops.kinds.task.errors.typed import Typed, is_typo, typed_in
from memory_ops.kinds.task.errors.values import likeness
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.text.words import topics
from memory_ops.traces.edits import edits_by
from memory_ops.traces.effects import signs_in
from memory_ops.traces.runners import installs, launched, tests_ran

_FAILED_TEST = re.compile(
    r"(?i)assert|\bexpect(?:ed|\()|^\W*(?:--- )?FAIL\b|^\W*\d+ (?:tests? )?fail|^FAILED \("
)
_REWRITES_FILES = re.compile(r" --(?:fix|write)\b|\b(?:\w*fmt|format|black|isort|lint:fix)(?: |$)")
_RESTORES_FILES = re.compile(r"git (?:stash|checkout|restore|reset|revert|switch)\b")


def fixes_of_command(
    run: ParsedAttempt, index: int, scripts: Scripts
) -> tuple[Retry, list[Fix]] | None:
    failed = run.actions[index]
    old = culprit_of(failed, scripts)
    if old is None or _FAILED_TEST.search(failed.step.error or ""):
        return None

    def again(action: Action) -> Typed | None:
        return next((t for t in typed_in(action, scripts) if _is_same_job(old, t, failed)), None)

    retry = retry_of(run, index, lambda action: again(action) is not None)
    new = retry and again(retry.next_try)
    if not (retry and new) or _is_in_the_request(retry):
        return None
    acted = [*retry.between, retry.next_try]
    edited = {edit.name for action in acted for edit in scripts.edits[id(action)]}
    in_between = [each for action in retry.between for each in typed_in(action, scripts)]
    sent = {each.command.words for each in typed_in(failed, scripts)}
    in_between += [
        each
        for each in typed_in(retry.next_try, scripts)
        if each.at < new.at and each.command.words not in sent and not each.sets_the_scene
    ]
    if edited - scripts.own or any(_may_edit(each, old) for each in in_between):
        return None

    steps = _steps(in_between, retry.error, old)
    if not steps and old.script is not None and (not old.script or old.script in edited):
        fixes = fixes_of_script(retry, *_before_and_after(retry, old, new, scripts))
        if fixes or old.form == new.form:
            return retry, fixes
    elif edited and old.script is None:
        steps = [step for step in steps if installs(step.command)]
    fix = _fix(retry, old, new, steps)
    return (retry, [fix]) if fix else None


def culprit_of(failed: Action, scripts: Scripts) -> Typed | None:
    """The command of a line that failed: one that the error names, or else the last to act."""
    typed, error = typed_in(failed, scripts), failed.step.error or ""
    if program := missing_program(failed.step):
        named = [each for each in typed if each.command.program == program]
        if named:
            return named[0]
    acting = [each for each in typed if each.acts and not edits_by(each.command)]
    named = [each for each in acting if error.startswith(f"{each.command.program}:")]
    return next(iter(named or acting[::-1]), None)


def _is_same_job(old: Typed, new: Typed, failed: Action) -> bool:
    if old.script == "" == new.script:
        return likeness(*(inline_code(each.command) for each in (old, new))) > 0.5
    if old.script or new.script:
        return old.script == new.script
    if old.invocation and new.invocation:
        if old.invocation.purpose != new.invocation.purpose:
            return False
        # Other tests that pass show nothing of those that ran and failed.
        return old.invocation.target == new.invocation.target or not tests_ran(failed.step.result)
    before, after = old.operands, new.operands
    if old.command.program == missing_program(failed.step) != new.command.program:
        is_alike = likeness(old.command.program, new.command.program) > 0.7
        return before[1:] == after[1:] and (is_alike or (bool(before[1:]) and new.acts == old.acts))
    if old.invocation:  # what is no check can't pass in a check's place
        return False
    if new.invocation and new.invocation.purpose == "tests" and "test" in " ".join(before[:3]):
        return True
    is_akin = installs(old.command) and installs(new.command)
    is_named = new.command.program in (failed.step.error or "")
    is_replaced = (is_akin or is_named) and before[1:] == after[1:]
    is_longer = after[: len(before)] == before and len(before) > 1
    return new.acts and (before == after[-len(before) :] or is_longer or is_replaced)


def _is_in_the_request(retry: Retry) -> bool:
    """The agent has only reproduced the bug that it was asked to fix."""
    message = retry.error.partition(": ")[2] or retry.error
    is_raised = "Error" in retry.error or "Exception" in retry.error
    asked = (
        m.content for m in retry.run.messages[: retry.failed.step.called_at] if m.role == "user"
    )
    return is_raised and len(message) > 15 and any(message[:80] in text for text in asked)


def _may_edit(step: Typed, old: Typed) -> bool:
    """An agent patches files with scripts of its own too."""
    line = " ".join(step.command.argv)
    restores = old.command.program != "git" and _RESTORES_FILES.match(line)
    is_a_script = step.script is not None and step.script != old.script
    return bool(restores or _REWRITES_FILES.search(line)) or is_a_script


def _steps(between: Sequence[Typed], error: str, old: Typed) -> list[Typed]:
    def could_mend(step: Typed) -> bool:
        only_checks = step.invocation and step.invocation.purpose != "build"
        if old.script is not None and step.command.program in ("cp", "mv", "rm"):
            return False  # the agent is tidying files of its own
        is_lasting = step.acts or step.command.program in ("export", "source", ".")
        return is_lasting and not (only_checks or edits_by(step.command) or step.script is not None)

    steps = list({step.form: step for step in between if could_mend(step)}.values())
    if len(steps) > MOST_STEPS or PASSES_BY_ITSELF.search(error):
        about = topics(error)
        steps = [s for s in steps if about & topics(" ".join(launched(s.command)))]
    return steps[-MOST_STEPS:]


def _before_and_after(retry: Retry, old: Typed, new: Typed, scripts: Scripts) -> tuple[str, str]:
    if not old.script:
        return inline_code(old.command), inline_code(new.command)
    actions = retry.run.actions
    before, after = (
        scripts.written(old.script, actions[: actions.index(action) + 1])
        for action in (retry.failed, retry.next_try)
    )
    return before, after


def _fix(retry: Retry, old: Typed, new: Typed, steps: Sequence[Typed]) -> Fix | None:
    forms = [step.form_beside(old) for step in steps]
    if old.script is not None and not any(installs(step.command) for step in steps):
        for name in re.findall(r"\b\w+_\w+", retry.error)[:1]:  # as the error's class has it
            forms = [form.replace(name, "<name>") for form in forms]
    moves = [Move(how="first", what=form) for form in forms]
    # Another tool may have made the change, such as one that starts a service.
    others = [a for a in retry.between if a.is_call and (not a.only_looks or signs_in(a.key))]
    others = [a for a in others if topics(retry.error) & topics(a.key.replace("_", " "))]
    moves += [Move(how="first", what=name_of(retry.run, action)) for action in others[:1]]
    if new.form != old.form and not _is_only_a_slip(retry, old, new, bool(moves)):
        moves.append(Move(how="rewrite", what=new.form_beside(old)))
    if not moves:
        return None
    programs = [step.command.program for step in (*steps, new)]
    return Fix(
        moves=tuple(moves),
        needs=(*programs, *(action.step.tool for action in others[:1])),
        is_harmless=all(installs(step.command) for step in steps) and bool(new.invocation or steps),
        diagnosis=diagnosis_of(retry, " ".join(move.what for move in moves)),
    )


def _is_only_a_slip(retry: Retry, old: Typed, new: Typed, is_mended: bool) -> bool:
    """Whether the difference between two commands is beside the point, or just a typo."""
    before, after = set(old.form.split()), set(new.form.split())
    lost, brought = sorted(before - after), sorted(after - before)
    if len(lost) == len(brought) == 1 and is_typo(lost[0], brought[0]):
        return True
    if old.invocation and new.invocation and old.invocation.runner == new.invocation.runner:
        if tests_ran(retry.failed.step.result):  # options could only have left the failure out
            return is_mended or not any(re.match(r"[A-Z_]+=|&&", word) for word in brought)
        blamed = [word for word in lost if word.partition("=")[0] in retry.error]
        matter = [word for word in brought if word[0] != "<" and not re.fullmatch("-[qvxs]+", word)]
        return not (blamed or ((matter or "<path>" in lost + brought) and not is_mended))
    return False
