"""The LLM's second look: is each candidate sound and fit to share, and is it stored already?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from memory_ops.kinds.task.llm.candidate import Candidate, Change
from memory_ops.kinds.task.llm.grounding import Outcomes
from memory_ops.kinds.task.llm.replies import MAX_EDITS, MAX_LESSONS, Verdicts
from memory_ops.kinds.tool.catalog import Catalog, listed
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.text.tokens import estimate_tokens
from memory_ops.text.words import topics

_MAX_SIMILAR = 3
_MAX_RULES = 2
_MIN_SHARED_TOPICS = 3
_SEARCHED_CHARS = 100_000
_WIDTHS = (300, 200, 120, 80, 50, 30)
_LAST_RESORT_WIDTHS = (20, 10, 5)
_LESSON_TOKENS = 1_000
_TOKENS_FOR_STEPS = 1_200
_TOKENS_FOR_EACH = 400


class StoredLesson(NamedTuple):
    id: str
    when_to_use: str
    content: str


@dataclass(frozen=True)
class Ruling:
    keep: bool | None
    """None if the judge gave no verdict."""

    reason: str = ""
    same_as: str | None = None


@dataclass(frozen=True)
class _Batch:
    text: str
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class Judge:
    window: Window
    similar: Callable[[str], list[StoredLesson]]
    """Gives the stored lessons nearest to a text."""

    def rulings(
        self, candidates: Sequence[Candidate], scores: Outcomes, threshold: float, catalog: Catalog
    ) -> list[Ruling]:
        """One for each candidate, from one call if they fit in it."""
        rulings: list[Ruling] = []
        while waiting := candidates[len(rulings) :][: MAX_LESSONS + MAX_EDITS]:
            lessons = (each for each in waiting if not isinstance(each.kind, Change))
            found = (its for each in lessons for its in self.similar(each.text)[:_MAX_SIMILAR])
            # Models copy a short label more faithfully than an id.
            stored = {f"M{at}": its for at, its in enumerate(dict.fromkeys(found), 1)}
            case = _Case(scores, threshold, catalog, stored)
            batch, reply = self.window.ask(Verdicts, partial(case.batch, waiting))
            for number in range(1, len(batch.candidates) + 1):
                verdicts = [verdict for verdict in reply.verdicts if verdict.lesson == number]
                if (verdict := min(verdicts, key=lambda each: each.keep, default=None)) is None:
                    rulings.append(Ruling(None))
                    continue
                repeated = stored.get((verdict.same_as or "").strip().upper())
                rulings.append(Ruling(verdict.keep, verdict.reason, repeated and repeated.id))
        return rulings


@dataclass(frozen=True)
class _Case:
    scores: Outcomes
    threshold: float
    catalog: Catalog
    stored: dict[str, StoredLesson]

    def batch(self, candidates: Sequence[Candidate], budget: int) -> _Batch:
        tries = [
            (candidates[:n], width) for n in range(len(candidates), 0, -1) for width in _WIDTHS
        ]
        for chosen, width in [*tries, *((candidates[:1], width) for width in _LAST_RESORT_WIDTHS)]:
            steps = self._steps(chosen, width)
            proposed = [_proposed(at, each) for at, each in enumerate(chosen, 1)]
            background = self._background(chosen, width) if width >= _WIDTHS[-1] else []
            batch = _Batch("\n\n".join(filter(None, [*background, steps, *proposed])), chosen)
            is_brief = estimate_tokens(steps) <= _TOKENS_FOR_STEPS + _TOKENS_FOR_EACH * len(chosen)
            if (is_brief or width <= _WIDTHS[-1]) and estimate_tokens(batch.text) <= budget:
                break
        return batch

    def _steps(self, candidates: Sequence[Candidate], width: int) -> str:
        """Each once, however many cite it, and with the request and the feedback."""
        cited = {entry.label for each in candidates for _, entry in each.cited}
        origins = {each.origin for each in candidates}
        lines = []
        for each in dict.fromkeys(its for candidate in candidates for its in candidate.transcripts):
            lines.append(each.header(self.scores.get(each), self.threshold))
            lines += [
                entry.shown(width)
                for at, entry in enumerate(each.entries)
                if entry.label in cited or (each in origins and at in each.frame)
            ]
        return "\n".join(lines)

    def _background(self, candidates: Sequence[Candidate], width: int) -> list[str]:
        rules = dict.fromkeys(rule for each in candidates for rule in _rules(each))
        named = [name for each in candidates for name in each.tools if name in self.catalog]
        stored = (
            f"STORED {label}: when {quoted(its.when_to_use, width)}"
            f" advice {quoted(its.content, 2 * width)}"
            for label, its in self.stored.items()
        )
        return [
            "\n".join(f"SYSTEM PROMPT, in part: {quoted(rule, 2 * width)}" for rule in rules),
            listed({name: self.catalog[name] for name in named}, 3 * width, named),
            "\n".join(stored),
        ]


def _rules(candidate: Candidate) -> list[str]:
    """The system prompt's lines nearest to the lesson, which may rest on a rule."""
    about = topics(candidate.text)
    prompts = [m.content for m in candidate.origin.run.messages if m.role == "system"]
    lines = "\n".join(prompts)[:_SEARCHED_CHARS].splitlines()
    shared = {line: len(about & topics(line)) for line in lines}
    nearest = sorted(shared, key=shared.__getitem__, reverse=True)[:_MAX_RULES]
    return [line for line in nearest if shared[line] >= _MIN_SHARED_TOPICS]


def _proposed(number: int, candidate: Candidate) -> str:
    kind, steps = candidate.kind, ", ".join(entry.label for _, entry in candidate.cited)
    texts = {"when": candidate.when, "advice": candidate.advice, "not when": candidate.not_when}
    if isinstance(kind, Change):
        texts = {"old line": kind.line.text if kind.line else "", "new line": candidate.advice}
    about = f"{kind.action} a playbook's line" if isinstance(kind, Change) else kind
    lines = (f"{name}: {quoted(text, _LESSON_TOKENS)}" for name, text in texts.items() if text)
    return "\n".join([f"LESSON {number} ({about}), citing {steps}", *lines])
