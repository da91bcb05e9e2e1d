"""The checks that code makes on what the LLM wrote, before a judge is asked about it.

They refuse what is invented or private. What is only mislabelled is put right.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from memory_ops.kinds.task.llm.candidate import Candidate, Change, Cited
from memory_ops.kinds.task.llm.material import Material
from memory_ops.kinds.task.llm.replies import (
    MAX_ADVICE_CHARS,
    MAX_LINE_CHARS,
    MAX_SITUATION_CHARS,
    Lesson,
    LessonType,
    LineEdit,
)
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.task.llm.wording import LABEL, check_advice, general, tools_in
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.run import Action
from memory_ops.llm.errors import Rejected
from memory_ops.text.words import topics
from memory_ops.traces.runners import invocations_in

_MAX_CITED = 12
_TARGET = re.compile(r"P\d+(?:\.\d+)?")

Outcomes = Mapping[Transcript, float]
"""The scores that are known: the caller's, else the LLM's."""


def grounded_lesson(
    lesson: Lesson, material: Material, scores: Outcomes, threshold: float
) -> Candidate:
    """Or else raise `Rejected`. A lesson about a request that has a playbook becomes a line."""
    cited = _cited(lesson.steps, material)
    kind, origin = _as_shown(lesson.kind, cited, _new(cited, material), scores, threshold)
    when = general(lesson.when, material, MAX_SITUATION_CHARS)
    advice = general(lesson.advice, material, MAX_ADVICE_CHARS)
    not_when = general(lesson.not_when, material, MAX_SITUATION_CHARS)
    if not topics(when):
        raise Rejected("empty_lesson", "It doesn't say when it applies.")
    text = f"{when}\n{advice}\n{not_when}"
    check_advice(advice, text, f"{lesson.when} {lesson.advice} {lesson.not_when}", origin)
    tools = tools_in(text, lesson.tools, material) or _called(cited)
    candidate = Candidate(kind, origin, cited, tools, advice, when, not_when)
    is_about_the_request = kind not in ("recovery", "environment") and origin in scores
    return _in_its_playbook(candidate, material) if is_about_the_request else candidate


def grounded_edit(edit: LineEdit, material: Material, scores: Outcomes) -> Candidate:
    """Or else raise `Rejected`."""
    cited = _cited(edit.steps, material)
    label = "".join(_TARGET.findall(edit.target.upper())[:1])
    playbook, line = material.targets.get(label, (None, None))
    if playbook is None or (line is None and edit.action != "add"):
        raise Rejected("unknown_line", f'It was shown no line "{edit.target}" to {edit.action}.')
    joining = [
        each
        for each in (*_new(cited, material), *material.new)
        if each.run in playbook.episodes and each in scores
    ]
    if not joining:
        raise Rejected("no_outcome", "Only a run whose outcome is known can change a playbook.")
    text = ""
    if edit.action in ("add", "correct"):
        text = general(edit.text, material, MAX_LINE_CHARS)
        check_advice(text, text, edit.text, joining[0])
    change = Change(edit.action, playbook, None if edit.action == "add" else line)
    return Candidate(change, joining[0], cited, tools_in(text, (), material), text)


def _cited(steps: Sequence[str], material: Material) -> Cited:
    labels = dict.fromkeys(x for step in steps for x in LABEL.findall(step.upper()) or [step])
    # A playbook's line is no evidence, but it does no harm beside some.
    labels = {label: None for label in labels if label not in material.targets}
    if not labels:
        raise Rejected("unknown_step", "It cites no step.")
    if unknown := [label for label in labels if label not in material.entries]:
        raise Rejected("unknown_step", f"It cites {unknown[0]}, which it was not shown.")
    kept = sorted(list(labels)[:_MAX_CITED], key=lambda label: (label[0], int(label[1:])))
    return tuple(material.entries[label] for label in kept)


def _new(cited: Cited, material: Material) -> list[Transcript]:
    if new := [each for each, _ in cited if each in material.new]:
        return new
    raise Rejected("nothing_new", "It rests only on an attempt that was shown for comparison.")


def _as_shown(
    kind: LessonType, cited: Cited, new: list[Transcript], scores: Outcomes, threshold: float
) -> tuple[LessonType, Transcript]:
    """The kind of lesson that its steps bear out, and the attempt that does."""
    erring = [each for each, entry in cited if each in new and entry.step and entry.step.error]
    if kind == "environment":
        return kind, new[0]
    if kind == "recovery" and erring:
        return kind if _got_past(erring[0], cited) else "failure", erring[0]
    known = {each: scores[each] for each, _ in cited if each in scores}
    if kind == "comparison" and len(set(known.values())) > 1:
        return kind, new[0]
    good = [each for each in new if each in known and known[each] >= threshold]
    bad = [each for each in new if each in known and known[each] < threshold]
    if kind == "failure" and (erred := bad or erring or good):
        return kind, erred[0]
    if good:
        return "success", good[0]
    if bad and kind != "success":
        return "failure", bad[0]
    # A call that worked is a fact, however its run ended. Whether to make a change is not.
    calls = [entry.action for _, entry in cited if entry.action and entry.action.step.worked]
    if calls and all(map(_changes_nothing, calls)):
        return "environment", new[0]
    ended = "failed" if bad else "has no known outcome"
    raise Rejected("wrong_kind", f"It tells of a {kind}, and the attempt that it cites {ended}.")


def _changes_nothing(action: Action) -> bool:
    """It looks, or it runs the tests or another check."""
    return action.only_looks or bool(action.command and invocations_in(action.command.shell))


def _got_past(transcript: Transcript, cited: Cited) -> bool:
    steps = [entry.step for each, entry in cited if each is transcript and entry.step]
    failed_at = next(step.called_at for step in steps if step.error)
    return any(step.worked and step.called_at > failed_at for step in transcript.run.steps)


def _called(cited: Cited) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.step.tool for _, entry in cited if entry.step))


def _in_its_playbook(lesson: Candidate, material: Material) -> Candidate:
    run = lesson.origin.run
    its = [p for p, line in material.targets.values() if line is None and run in p.episodes]
    if not its:
        return lesson
    keys = {entry.action.key for _, entry in lesson.cited if entry.action}
    playbook = max(its, key=lambda each: len(keys & each.episodes[run].by_key.keys()))
    text = f"{lesson.when.rstrip('.。')}: {lesson.advice}"
    if lesson.not_when:
        text += " " + phrases_in(run.language).not_when.format(situation=lesson.not_when)
    return replace(lesson, kind=Change("add", playbook, None), advice=text, when="", not_when="")
