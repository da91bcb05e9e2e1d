"""An attempt as labelled lines for a prompt, fitted to a budget.

Every text is quoted on one line, so nothing in a trajectory can pass for a label or a header.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.llm.quoting import quoted
from memory_ops.text.tokens import estimate_tokens
from memory_ops.traces.steps import Step

_WIDTHS = (1_600, 800, 400, 200, 120, 80, 50, 30)
_GAP_TOKENS = 10
_ENDING = 3


@dataclass(frozen=True)
class Entry:
    """A step, or something that was said."""

    label: str
    speaker: str
    positions: tuple[int, ...]
    text: str
    step: Step | None = None

    def line(self, width: int) -> str:
        """`width` is the most tokens that each of its texts may take."""
        if self.step is None:
            return f"[{self.label}] {self.speaker}: {quoted(self.text, width)}"
        step = self.step
        call = f"[{self.label}] {self.speaker} calls {quoted(step.tool, 40)}"
        if step.arguments:
            call += f" with {quoted(self.text, width)}"
        if step.answered_at is None:
            return f"{call} -> no result"
        if step.error is None:
            return f"{call} -> {quoted(step.result, width)}"
        shown = quoted(step.result, width)
        # The line that matters may sit in the middle of a long output.
        if quoted(step.error, width)[1:-1] not in shown:
            shown = quoted(step.error, width)
        return f"{call} -> ERROR {shown}"


class Transcript:
    def __init__(self, letter: str, run: ParsedAttempt) -> None:
        self.letter = letter
        self.run = run
        self.entries = _entries(letter, run)

    def header(self, score: float | None, threshold: float, role: str = "") -> str:
        if score is None:
            outcome = "not scored"
        else:
            outcome = f"{'succeeded' if score >= threshold else 'failed'}, score {score:g}"
        return f"ATTEMPT {self.letter}{role and f' ({role})'}: {outcome}"

    def need(self, limit: int) -> int:
        """The tokens that it takes to show every step briefly, or `limit` if that is less."""
        lines = self._lines(_WIDTHS[-1], limit)
        return limit if lines is None else min(limit, sum(estimate_tokens(x) + 1 for x in lines))

    def fitted(self, budget: int) -> tuple[str, list[Entry]]:
        """The text and the entries in it. Texts are shortened first, and then steps left out."""
        for width in _WIDTHS:
            if (lines := self._lines(width, budget)) is not None:
                return "\n".join(lines), self.entries
        kept: dict[int, str] = {}
        width = min(2 * _WIDTHS[-1], max(budget // 10, 12))
        for at in self._by_importance[: budget // 4]:
            line = self.entries[at].line(width if at in self._vital else min(width, _WIDTHS[-1]))
            gaps = 1 - (at - 1 in kept or at == 0) - (at + 1 in kept)
            cost = estimate_tokens(line) + 1 + gaps * _GAP_TOKENS
            if cost + _GAP_TOKENS <= budget:
                kept[at] = line
                budget -= cost
        lines, previous = [], -1
        for at in sorted(kept):
            if at > previous + 1:
                lines.append(f"({at - previous - 1} steps left out)")
            lines.append(kept[at])
            previous = at
        return "\n".join(lines), [self.entries[at] for at in sorted(kept)]

    def labels_of(self, steps: Iterable[Step]) -> list[str]:
        wanted = {id(step) for step in steps}
        return [entry.label for entry in self.entries if id(entry.step) in wanted]

    @cached_property
    def goal(self) -> list[int]:
        said = [at for at, entry in enumerate(self.entries) if entry.speaker == "user"]
        stated = [at for at in said if self.entries[at].positions[0] in self.run.goal.positions]
        return stated or said[:1]

    def _lines(self, width: int, budget: int) -> list[str] | None:
        lines = []
        for at, entry in enumerate(self.entries):
            lines.append(entry.line(2 * width if at in self._vital else width))
            budget -= estimate_tokens(lines[-1]) + 1
            if budget < 0:
                return None
        return lines

    @cached_property
    def _vital(self) -> dict[int, None]:
        """The goal, the ending, and each distinct error with the next call that worked."""
        errors: dict[tuple[str, str], int] = {}
        unfixed: set[str] = set()
        retries = []
        for at, entry in enumerate(self.entries):
            if (step := entry.step) and step.error:
                key = step.tool, re.sub(r"\d+", "", step.error)
                if errors.setdefault(key, at) == at:
                    unfixed.add(step.tool)
            elif step and step.tool in unfixed:
                unfixed.remove(step.tool)
                retries.append(at)
        ending = list(range(len(self.entries)))[: -_ENDING - 1 : -1]
        found = list(errors.values())
        return dict.fromkeys(
            [*self.goal[:1], *ending[:1], *found[:2], *self.goal, *ending, *found, *retries]
        )

    @cached_property
    def _by_importance(self) -> list[int]:
        acting = {id(action.step) for action in self.run.actions if not action.only_looks}

        def rank(at: int) -> tuple[int, int]:
            entry = self.entries[at]
            tier = 0 if id(entry.step) in acting else 1 if entry.speaker == "user" else 2
            return (tier if entry.step or tier == 1 else 3), min(at, len(self.entries) - at)

        return list(dict.fromkeys([*self._vital, *sorted(range(len(self.entries)), key=rank)]))


def _entries(letter: str, run: ParsedAttempt) -> list[Entry]:
    answers = {step.answered_at for step in run.steps}
    steps = iter(run.steps)
    entries: list[Entry] = []
    for at, message in enumerate(run.messages):
        speaker = "agent" if message.role == "assistant" else message.role
        if message.content.strip() and message.role != "system" and at not in answers:
            entries.append(Entry(f"{letter}{len(entries) + 1}", speaker, (at,), message.content))
        for _ in message.tool_calls:
            step = next(steps)
            sent = step.arguments
            text = sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)
            entries.append(
                Entry(f"{letter}{len(entries) + 1}", speaker, step.positions, text, step)
            )
    return entries
