"""Lessons and edits written by an LLM, checked by code, and then judged by the LLM."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from memory_ops.kinds.task.attempt import Learned
from memory_ops.kinds.task.llm.candidate import Candidate, Change
from memory_ops.kinds.task.llm.drafts import draft_of
from memory_ops.kinds.task.llm.grounding import grounded_edit, grounded_lesson
from memory_ops.kinds.task.llm.judge import Judge, Ruling
from memory_ops.kinds.task.llm.material import Material, Subject, material_for
from memory_ops.kinds.task.llm.replies import (
    MAX_EDITS,
    MAX_LESSONS,
    Lesson,
    LineEdit,
    Outcome,
    Written,
    reply_with,
)
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.llm.errors import Rejected
from memory_ops.llm.window import Window
from memory_ops.models.jobs import Skip
from memory_ops.settings.flows import TrajectoryFlow
from memory_ops.text.redaction import redact

_SKIPPED_CHARS = 2_000


@dataclass
class _Progress:
    scores: dict[Transcript, float]
    candidates: list[Candidate] = field(default_factory=list)
    seen: dict[ParsedAttempt, None] = field(default_factory=dict)
    skipped: list[Skip] = field(default_factory=list)


def distil(
    subject: Subject,
    waiting: Sequence[Transcript],
    flow: TrajectoryFlow,
    writer: Window,
    judge: Judge | None,
) -> Learned:
    """What the attempts `waiting` teach, in two calls if they fit the window.

    With no `judge`, what passes the checks is kept. The LLM's errors propagate.
    """
    scores = {e: score for e in subject.transcripts if (score := e.run.attempt.score) is not None}
    progress = _Progress(scores)
    while waiting:
        material, written = _write(subject, waiting, flow, writer)
        scores |= _judged(written.outcomes, material)
        _check(written, material, subject.threshold, progress)
        waiting = waiting[len(material.new) :]

    judged = {e.run.attempt.source_id: s for e, s in scores.items() if e.run.attempt.score is None}
    learned = Learned(skipped=progress.skipped, judged_scores=judged)
    # A confirmation brings no words, so there is nothing to judge.
    doubtful = [each for each in progress.candidates if judge and not _confirms(each)]
    rulings = judge.rulings(doubtful, scores, subject.threshold, subject.catalog) if judge else []
    for each in progress.candidates:
        ruling = rulings[doubtful.index(each)] if each in doubtful else Ruling(keep=True)
        if ruling.keep:
            seen = list(progress.seen)
            learned.drafts.append(
                draft_of(each, writer.model, ruling.same_as, seen, subject.catalog)
            )
        elif ruling.keep is None:
            why = Rejected("not_judged", "The judge gave no verdict on it.")
            learned.skipped.append(_skip(each.origin, why, each.text))
        else:
            why = Rejected("judge_rejected", ruling.reason or "The judge gave no reason.")
            learned.skipped.append(_skip(each.origin, why, each.text))
    return learned


def _write(
    subject: Subject, waiting: Sequence[Transcript], flow: TrajectoryFlow, window: Window
) -> tuple[Material, Written]:
    outcomes = flow.judge_outcomes.enabled and any(e.run.attempt.score is None for e in waiting)
    edits = any(each.run in playbook.episodes for each in waiting for playbook in subject.playbooks)
    few = window.is_small(Written)
    material, reply = window.ask(
        reply_with(outcomes=outcomes, edits=edits, few=few),
        partial(material_for, subject, waiting),
        *[flow.edit_playbooks.instructions] * edits,
        *[flow.judge_outcomes.instructions] * outcomes,
    )
    return material, Written.model_validate(dict(reply))


def _check(written: Written, material: Material, threshold: float, progress: _Progress) -> None:
    progress.seen |= dict.fromkeys(each.run for each in material.transcripts)
    items: list[tuple[int, Lesson | LineEdit]]
    items = [*enumerate(written.edits), *enumerate(written.lessons)]
    for number, item in items:
        try:
            if number >= (most := MAX_LESSONS if isinstance(item, Lesson) else MAX_EDITS):
                raise Rejected("too_many", f"Only the first {most} of a reply count.")
            if isinstance(item, Lesson):
                candidate = grounded_lesson(item, material, progress.scores, threshold)
            else:
                candidate = grounded_edit(item, material, progress.scores)
            if any(
                (candidate.text, candidate.origin) == (c.text, c.origin)
                for c in progress.candidates
            ):
                raise Rejected("duplicate", "The LLM wrote it twice.")
            progress.candidates.append(candidate)
        except Rejected as why:
            letters = {step.strip("[ ")[:1] for step in item.steps}
            blamed = next((e for e in material.new if e.letter in letters), material.new[0])
            texts = (
                [item.when, item.advice, item.not_when] if isinstance(item, Lesson) else [item.text]
            )
            progress.skipped.append(_skip(blamed, why, "\n".join(filter(None, texts))))


def _judged(outcomes: list[Outcome], material: Material) -> dict[Transcript, float]:
    scores = {}
    for each in material.new:
        said = {o.outcome for o in outcomes if o.attempt.upper().split()[-1:] == [each.letter]}
        if each.run.attempt.score is None and said in ({"success"}, {"failure"}):
            scores[each] = float(said == {"success"})
    return scores


def _confirms(candidate: Candidate) -> bool:
    return isinstance(candidate.kind, Change) and candidate.kind.action == "confirm"


def _skip(transcript: Transcript, why: Rejected, text: str) -> Skip:
    detail, text = (redact(each)[:_SKIPPED_CHARS] for each in (str(why), text))
    source_id = transcript.run.attempt.source_id
    return Skip(reason=why.reason, detail=detail, source_id=source_id, text=text)
