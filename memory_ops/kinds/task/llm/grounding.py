"""The checks that code makes on a lesson from the LLM, before a judge is asked about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memory_ops.kinds.task.llm.material import Material
from memory_ops.kinds.task.llm.replies import (
    MAX_ADVICE_CHARS,
    MAX_SITUATION_CHARS,
    Lesson,
    LessonType,
)
from memory_ops.kinds.task.llm.transcript import Entry, Transcript
from memory_ops.llm.errors import Rejected
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.words import topics
from memory_ops.text.writing_system import script_of

_MAX_PLACEHOLDERS = 4
_MAX_CITED = 12
_MIN_ADVICE_TOPICS = 3
_LABEL = re.compile(r"\b[A-Z]\d{1,5}\b", re.A)
_LABELS_IN_BRACKETS = re.compile(r" ?[(\[（](?:steps? |see )?(?:[A-Z]\d{1,5}[,、 –-]{0,3})+[)\]）]")
_IDENTIFIER = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|\b\w+(?=\(\))", re.A)

Scores = Mapping[str, float | None]
"""By source id: the caller's score, else the LLM's."""


@dataclass(frozen=True)
class Candidate:
    """A lesson that passed the checks, with placeholders for whatever was its run's own."""

    kind: LessonType
    when: str
    advice: str
    not_when: str
    tools: tuple[str, ...]
    cited: tuple[tuple[Transcript, Entry], ...]

    origin: Transcript
    """The new attempt that it is chiefly about."""

    @property
    def transcripts(self) -> list[Transcript]:
        return list(dict.fromkeys([self.origin, *(each for each, _ in self.cited)]))


def grounded(lesson: Lesson, material: Material, scores: Scores, threshold: float) -> Candidate:
    """The lesson as a candidate, or else raise `Rejected`."""
    cited = _cited(lesson, material)
    origin = _origin(lesson.kind, cited, material, scores, threshold)
    # A server that enforces the schema cuts a text off at its limit.
    if len(lesson.advice) >= MAX_ADVICE_CHARS or any(
        len(text) >= MAX_SITUATION_CHARS for text in (lesson.when, lesson.not_when)
    ):
        raise Rejected("too_long", "A lesson was too long.")
    when, advice, not_when = (
        _general(text, material) for text in (lesson.when, lesson.advice, lesson.not_when)
    )
    if not topics(when) or len(topics(advice)) < _MIN_ADVICE_TOPICS:
        raise Rejected("empty_lesson", "A lesson didn't say when it applies, or what to do.")
    text = f"{when}\n{advice}\n{not_when}"
    if len(PLACEHOLDER.findall(text)) > _MAX_PLACEHOLDERS:
        raise Rejected("run_specific", "A lesson was mostly about one run's ids, names or amounts.")
    if script_of(origin.run.prose) not in (None, script_of(text)):
        raise Rejected("wrong_language", "A lesson wasn't in its trajectory's language.")
    tools = _tools(lesson, text, cited, material)
    return Candidate(lesson.kind, when, advice, not_when, tools, tuple(cited), origin)


def _cited(lesson: Lesson, material: Material) -> list[tuple[Transcript, Entry]]:
    named = [_LABEL.findall(step.upper()) or [step] for step in lesson.steps]
    labels = {label for found in named for label in found}
    if not labels or not labels <= material.entries.keys():
        raise Rejected("unknown_step", "A lesson cited no steps, or one that it wasn't shown.")
    if len(labels) > _MAX_CITED:
        raise Rejected("too_long", "A lesson cited too many steps to be checked.")
    return [material.entries[label] for label in sorted(labels, key=lambda x: (x[0], int(x[1:])))]


def _origin(
    kind: LessonType,
    cited: list[tuple[Transcript, Entry]],
    material: Material,
    scores: Scores,
    threshold: float,
) -> Transcript:
    new = [each for each, _ in cited if each in material.new]
    if not new:
        raise Rejected("nothing_new", "A lesson rested only on attempts shown for comparison.")
    known = {e: s for e, _ in cited if (s := scores[e.run.attempt.source_id]) is not None}
    if kind == "recovery":
        fitting = [each for each in new if _shows_recovery(each, cited)]
    elif kind == "comparison":
        fitting = new if len(set(known.values())) > 1 else []
    else:
        wanted = kind == "success"
        fitting = [each for each in new if each in known and (known[each] >= threshold) == wanted]
    if not fitting:
        raise Rejected("wrong_kind", f"The steps that a {kind} lesson cited show no {kind}.")
    return fitting[0]


def _shows_recovery(transcript: Transcript, cited: list[tuple[Transcript, Entry]]) -> bool:
    steps = [entry.step for each, entry in cited if each is transcript and entry.step]
    failed_at = next((step.called_at for step in steps if step.error), None)
    return failed_at is not None and any(s.worked and s.called_at > failed_at for s in steps)


def _general(text: str, material: Material) -> str:
    text = _LABELS_IN_BRACKETS.sub("", " ".join(text.split()))
    if any(label in material.entries for label in _LABEL.findall(text)):
        raise Rejected("run_specific", "A lesson spoke of step labels, which no reader will see.")
    for each in material.transcripts:
        text = each.run.known.generalise(text, every_number=False)
    return text


def _tools(
    lesson: Lesson, text: str, cited: list[tuple[Transcript, Entry]], material: Material
) -> tuple[str, ...]:
    """The tools that it is about. A command such as `git push` stands for the one that ran it."""
    runs = [each.run for each in material.transcripts]
    tools = {
        name: action.step.tool
        for run in runs
        for action in run.actions
        for name in (action.key, *action.key.split()[:1])
    } | {step.tool: step.tool for run in runs for step in run.steps}
    # A failure may lie in never calling a tool that the system prompt offers.
    prompts = {m.content for run in runs for m in run.messages if m.role == "system"}
    offered = {name for prompt in prompts for name in _IDENTIFIER.findall(prompt)}
    listed = [name.strip("`\"' ").partition("(")[0] for name in lesson.tools if name.strip()]
    invented = [name for name in listed if name not in tools and name not in offered] + [
        name
        for name in _IDENTIFIER.findall(text)
        if name not in tools and name not in offered and name not in material.text
    ]
    if invented:
        raise Rejected("unknown_tool", "A lesson named a tool or field that no attempt has.")
    named = [tools.get(name, name) for name in listed]
    return tuple(dict.fromkeys(named or [entry.step.tool for _, entry in cited if entry.step]))
