"""The LLM's second look: is each candidate borne out by its steps, and is it stored already?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from memory_ops.kinds.task.llm.grounding import Candidate, Scores
from memory_ops.kinds.task.llm.replies import MAX_LESSONS, Verdicts
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.models.memories import Memory
from memory_ops.text.tokens import estimate_tokens
from memory_ops.text.words import topics

_MAX_SIMILAR = 3
_MAX_RULES = 2
_MIN_SHARED_TOPICS = 3
_SEARCHED_CHARS = 100_000
_WIDTHS = (400, 200, 100, 50, 30)
_LAST_RESORT_WIDTHS = (20, 10, 5)
_LESSON_TOKENS = 1_000


@dataclass(frozen=True)
class Ruling:
    keep: bool | None
    """None if the judge gave no verdict."""

    same_as: str | None = None


@dataclass(frozen=True)
class _Case:
    candidate: Candidate
    stored: dict[str, Memory]
    """By label. Models copy a short label more faithfully than an id."""

    rules: Sequence[str] = ()


@dataclass(frozen=True)
class _Batch:
    text: str
    cases: Sequence[_Case]


def judge(
    candidates: Sequence[Candidate],
    similar: Callable[[str], list[Memory]],
    scores: Scores,
    threshold: float,
    window: Window,
) -> list[Ruling]:
    """One ruling for each candidate, from one call if they fit in it."""
    cases = []
    for number, candidate in enumerate(candidates):
        found = similar(f"{candidate.when}\n{candidate.advice}")[:_MAX_SIMILAR]
        labelled = enumerate(found, number * _MAX_SIMILAR + 1)
        cases.append(
            _Case(candidate, {f"M{label}": memory for label, memory in labelled}, _rules(candidate))
        )
    rulings: list[Ruling] = []
    while waiting := cases[len(rulings) :]:
        fitted = partial(_batch, waiting, scores, threshold)
        batch, reply = window.ask(Verdicts, fitted)
        for number, case in enumerate(batch.cases, 1):
            verdicts = [verdict for verdict in reply.verdicts if verdict.lesson == number]
            if not verdicts:
                rulings.append(Ruling(None))
                continue
            repeated = case.stored.get((verdicts[0].same_as or "").strip().upper())
            keep = all(verdict.keep for verdict in verdicts)
            rulings.append(Ruling(keep, repeated.id if repeated else None))
    return rulings


def _rules(candidate: Candidate) -> list[str]:
    """The system prompt's lines nearest to the lesson, which may rest on a rule."""
    about = topics(f"{candidate.advice} {candidate.not_when}")
    prompts = [m.content for m in candidate.origin.run.messages if m.role == "system"]
    lines = "\n".join(prompts)[:_SEARCHED_CHARS].splitlines()
    shared = {line: len(about & topics(line)) for line in lines}
    nearest = sorted(shared, key=shared.__getitem__, reverse=True)[:_MAX_RULES]
    return [line for line in nearest if shared[line] >= _MIN_SHARED_TOPICS]


def _batch(cases: Sequence[_Case], scores: Scores, threshold: float, budget: int) -> _Batch:
    tries = [
        (cases[:count], width)
        for count in range(min(len(cases), 2 * MAX_LESSONS), 0, -1)
        for width in _WIDTHS
    ]
    alone = _Case(cases[0].candidate, {})
    tries += [([alone], width) for width in (_WIDTHS[-1], *_LAST_RESORT_WIDTHS)]
    for chosen, width in tries:
        blocks = (_block(n, case, scores, threshold, width) for n, case in enumerate(chosen, 1))
        batch = _Batch("\n\n".join(blocks), chosen)
        if estimate_tokens(batch.text) <= budget:
            break
    return batch


def _block(number: int, case: _Case, scores: Scores, threshold: float, width: int) -> str:
    candidate = case.candidate
    lines = [
        f"LESSON {number} ({candidate.kind})",
        f"when: {quoted(candidate.when, _LESSON_TOKENS)}",
        f"advice: {quoted(candidate.advice, _LESSON_TOKENS)}",
        f"not when: {quoted(candidate.not_when, _LESSON_TOKENS)}",
    ]
    lines += [f"SYSTEM PROMPT, in part: {quoted(rule, 2 * width)}" for rule in case.rules]
    for each in candidate.transcripts:
        lines.append(each.header(scores[each.run.attempt.source_id], threshold))
        goal = [each.entries[at] for at in each.goal[:1]] if each is candidate.origin else []
        cited = [entry for owner, entry in candidate.cited if owner is each]
        shown = {entry.label: entry for entry in (*goal, *cited)}
        lines += [entry.line(width) for entry in sorted(shown.values(), key=lambda e: e.positions)]
    lines += [
        f"STORED {label}: when {quoted(memory.when_to_use, width)}"
        f" advice {quoted(memory.content, 2 * width)}"
        for label, memory in case.stored.items()
    ]
    return "\n".join(lines)
