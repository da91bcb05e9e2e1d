"""Lessons written by an LLM, checked by code, and then judged by the LLM."""

from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_uppercase

from memory_ops.kinds.task.attempt import Attempt, Learned
from memory_ops.kinds.task.attribution import attributed
from memory_ops.kinds.task.llm.grounding import Candidate, grounded
from memory_ops.kinds.task.llm.judge import Ruling, judge
from memory_ops.kinds.task.llm.material import Material, material_for
from memory_ops.kinds.task.llm.replies import (
    MAX_LESSONS,
    FewLessons,
    Lesson,
    Lessons,
    Outcome,
    OutcomesAndFewLessons,
    OutcomesAndLessons,
)
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.llm.errors import Rejected
from memory_ops.llm.window import Window
from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.models.memories import Memory
from memory_ops.settings.flows import TrajectoryFlow
from memory_ops.settings.task import TaskSettings

_CONFIDENCE = {"comparison": 0.8, "recovery": 0.8, "success": 0.7, "failure": 0.6}
_DOUBT_WITHOUT_A_SCORE = 0.1


def distil(
    attempts: Sequence[Attempt],
    settings: TaskSettings,
    flow: TrajectoryFlow,
    writer: Window,
    reviewer: Window | None,
    similar: Callable[[str], list[Memory]],
) -> Learned:
    """What the new attempts at one task teach, in two calls if they fit the window.

    With no `reviewer`, what passes the checks is kept. `similar` gives the stored lessons nearest
    to a text. The LLM's errors propagate.
    """
    learned = Learned()
    runs = [
        ParsedAttempt(attempt) for attempt in sorted(attempts, key=lambda attempt: attempt.earlier)
    ]
    candidates = _candidates(runs, settings, flow, writer, learned)
    scores = _scores(attempts, learned)
    rulings = [Ruling(keep=True)] * len(candidates)
    if reviewer:
        rulings = judge(candidates, similar, scores, settings.success_threshold, reviewer)
    for candidate, ruling in zip(candidates, rulings, strict=True):
        if ruling.keep:
            draft = _draft(candidate, writer.model, ruling.same_as, tuple(scores))
            learned.drafts.append(attributed(draft, runs))
        elif ruling.keep is None:
            learned.skipped.append(
                _skip(candidate.origin, "not_judged", "A lesson got no verdict.")
            )
        else:
            # The judge's own reason isn't passed on: it may quote the trajectory.
            detail = f"The judge found a {candidate.kind} lesson unsupported, private or of no use."
            learned.skipped.append(_skip(candidate.origin, "judge_rejected", detail))
    accounted = {evidence.source_id for draft in learned.drafts for evidence in draft.evidence}
    accounted.update(skip.source_id for skip in learned.skipped if skip.source_id)
    learned.skipped += [
        Skip(reason="nothing_to_learn", detail="The LLM drew no lesson.", source_id=each.source_id)
        for each in attempts
        if not each.earlier and each.source_id not in accounted
    ]
    return learned


def _candidates(
    runs: Sequence[ParsedAttempt],
    settings: TaskSettings,
    flow: TrajectoryFlow,
    window: Window,
    learned: Learned,
) -> list[Candidate]:
    """Have lessons written and check them. Rejections and judged scores go into `learned`."""
    attempts = [run.attempt for run in runs]
    everyone = [Transcript(ascii_uppercase[at], run) for at, run in enumerate(runs)]
    everyone = [each for each in everyone if each.entries]
    threshold = settings.success_threshold
    waiting = [each for each in everyone if not each.run.attempt.earlier]
    candidates: list[Candidate] = []
    few = window.is_small(Lessons)
    while waiting:
        fitted = partial(material_for, waiting, everyone, threshold)
        if flow.judge_outcomes.enabled and any(each.run.attempt.score is None for each in waiting):
            material, reply = window.ask(
                OutcomesAndFewLessons if few else OutcomesAndLessons,
                fitted,
                flow.judge_outcomes.instructions,
            )
            learned.judged_scores |= _judged(reply.outcomes, material)
            lessons = reply.lessons
        else:
            material, written = window.ask(FewLessons if few else Lessons, fitted)
            lessons = written.lessons
        for number, lesson in enumerate(lessons):
            try:
                if number >= MAX_LESSONS:
                    raise Rejected("too_many", f"Only a reply's first {MAX_LESSONS} lessons count.")
                candidate = grounded(lesson, material, _scores(attempts, learned), threshold)
                if any(_is_repeat(candidate, other) for other in candidates):
                    raise Rejected("duplicate", "The LLM wrote one lesson twice.")
                candidates.append(candidate)
            except Rejected as why:
                learned.skipped.append(_skip(_blamed(lesson, material), why.reason, str(why)))
        waiting = waiting[len(material.new) :]
    return candidates


def _scores(attempts: Sequence[Attempt], learned: Learned) -> dict[str, float | None]:
    return {attempt.source_id: attempt.score for attempt in attempts} | learned.judged_scores


def _judged(outcomes: list[Outcome], material: Material) -> dict[str, float]:
    scores = {}
    for each in material.new:
        said = {o.outcome for o in outcomes if o.attempt.upper().split()[-1:] == [each.letter]}
        if each.run.attempt.score is None and said in ({"success"}, {"failure"}):
            scores[each.run.attempt.source_id] = float(said == {"success"})
    return scores


def _is_repeat(one: Candidate, other: Candidate) -> bool:
    return (one.when, one.advice, one.origin) == (other.when, other.advice, other.origin)


def _blamed(lesson: Lesson, material: Material) -> Transcript:
    letters = {step.strip("[ ")[:1] for step in lesson.steps}
    return next((each for each in material.new if each.letter in letters), material.new[0])


def _skip(transcript: Transcript, reason: str, detail: str) -> Skip:
    return Skip(reason=reason, detail=detail, source_id=transcript.run.attempt.source_id)


def _draft(candidate: Candidate, author: str, same_as: str | None, seen: tuple[str, ...]) -> Draft:
    run = candidate.origin.run
    content = candidate.advice
    if candidate.not_when:
        content += "\n" + phrases_in(run.language).not_when.format(situation=candidate.not_when)
    doubt = _DOUBT_WITHOUT_A_SCORE if run.attempt.score is None else 0
    return Draft(
        kind="task",
        when_to_use=candidate.when,
        content=content,
        author=author,
        confidence=round(_CONFIDENCE[candidate.kind] - doubt, 2),
        evidence=tuple(
            each.run.evidence(
                at for owner, entry in candidate.cited if owner is each for at in entry.positions
            )
            for each in candidate.transcripts
        ),
        metadata={"type": candidate.kind, "tools": list(candidate.tools)},
        cue=run.goal.cue,
        same_as=same_as,
        seen=seen,
    )
