"""An attempt as labelled entries for a prompt, fitted to a budget.

Prose is quoted on one line, and each line of code starts with a bar, so nothing in a trajectory
can pass for a label or a header.
"""

import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby

from pydantic import JsonValue

from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.llm.quoting import as_code, quoted
from memory_ops.text.tokens import estimate_tokens
from memory_ops.traces.failures import json_in
from memory_ops.traces.harness import own_words
from memory_ops.traces.runners import invocations_in
from memory_ops.traces.steps import Step

FEEDBACK = "feedback"

Results = dict[tuple[str, str], str]
"""By tool and result, the label of the entry that has shown it."""

_WIDTHS = (400, 250, 150, 100, 60, 30)
# Code that is cut shorter tells nothing, so a run of commands loses whole steps instead.
_LEAST_FOR_CODE = 150
_LEAST_WIDTH = 20
_GAP_TOKENS = 10
_ENDING = 2
_DEEPEST = 12
_STEPS_OF_A_FIX = 3
_WORTH_A_REFERENCE = 80
_LONGEST_COMPARED = 20_000
_FRAME = re.compile(r"(?m)^(?:<returncode>-?\d+</returncode>|</?output>)$")
_LOOKS_LIKE_CODE = re.compile(r"```|\n(?:\t| {2,})[^\s*-]")

# Shares of the width.
_VITAL, _USUAL, _MINOR, _LOOK = 2.0, 1.0, 0.3, 0.1


@dataclass(frozen=True)
class Entry:
    """A step, something that was said, or the run's feedback."""

    label: str
    speaker: str
    positions: tuple[int, ...]
    text: str = ""
    step: Step | None = None
    action: Action | None = None
    revises: str = ""
    """The label of the call whose code it sends again. `text` then holds the changed lines."""

    @property
    def is_command(self) -> bool:
        return bool(self.action and not self.action.is_call)

    def shown(self, width: int, same_as: str | None = None) -> str:
        """`width` is the most tokens that each of its texts may take."""
        start = f"[{self.label}] {self.speaker}"
        if self.step is None:
            is_code = _LOOKS_LIKE_CODE.search(self.text) and width > 2 * _LEAST_WIDTH
            text = f"\n{as_code(self.text, width)}" if is_code else f" {quoted(self.text, width)}"
            return f"{start}:{text}"
        call = f"{start} calls {quoted(self.step.tool, 40)}{self._arguments(self.step, width)}"
        joint = "\n" if "\n" in call else " "
        result = f"the same as [{same_as}]" if same_as else self._result(self.step, width)
        return f"{call}{joint}-> {result}".replace("-> \n", "->\n")

    def _arguments(self, step: Step, width: int) -> str:
        sent = step.arguments
        if self.revises:
            return f" as in [{self.revises}], with lines changed\n{as_code(self.text, width)}"
        if isinstance(sent, str):
            return f"\n{as_code(sent, width)}" if sent else ""
        code = {
            name: value
            for name, value in sent.items()
            if isinstance(value, str) and ("\n" in value or (self.is_command and " " in value))
        }
        rest = {name: value for name, value in sent.items() if name not in code}
        parts = [f" with {quoted(json.dumps(rest, ensure_ascii=False), width)}"] if rest else []
        share = max(width // max(len(code), 1), _LEAST_WIDTH)
        for name, value in code.items():
            parts.append(f"\n{quoted(name, 20)}:" if len(sent) > 1 else "")
            parts.append(f"\n{as_code(value, share)}")
        return "".join(parts)

    def _result(self, step: Step, width: int) -> str:
        if step.answered_at is None:
            return "no result"
        parsed, result = json_in(step.result), _FRAME.sub("", step.result).strip()
        is_code = parsed is None and "\n" in result
        if step.error is None and self.is_command and width <= _LEAST_WIDTH:
            return "worked"
        text = quoted(result if parsed is None else _compact(parsed), width)
        if step.error is None:
            return f"\n{as_code(result, width)}" if is_code else text
        # The line that matters may sit in the middle of a long output.
        line = quoted(step.error, width)
        if is_code and width > 2 * _LEAST_WIDTH:
            return f"ERROR {line}\n{as_code(result, width)}"
        return f"ERROR {text if line[1:-1] in text else line}"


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
        texts = self._whole(_WIDTHS[-1], limit, {})
        return limit if texts is None else min(limit, sum(estimate_tokens(x) + 1 for x in texts))

    def fitted(self, budget: int, results: Results) -> tuple[str, list[Entry]]:
        """The text and the entries in it. Texts are shortened first, and then steps left out."""
        least = _LEAST_FOR_CODE if self.runs_commands else _WIDTHS[-1]
        for width in _WIDTHS[: _WIDTHS.index(least) + 1]:
            with_ours = dict(results)
            if (texts := self._whole(width, budget, with_ours)) is not None:
                results.update(with_ours)
                return "\n".join(texts), self.entries
        kept: dict[int, str] = {}
        width = min(least, budget // 20)
        for at in self._by_importance[: budget // 4]:
            if self.runs_commands and self._weights[at] < (
                _MINOR if self.entries[at].step else _USUAL
            ):
                continue
            text = self._shown(at, width)
            gaps = 1 - (at - 1 in kept or at == 0) - (at + 1 in kept)
            cost = estimate_tokens(text) + 1 + gaps * _GAP_TOKENS
            if cost + _GAP_TOKENS <= budget:
                kept[at] = text
                budget -= cost
        texts, previous = [], -1
        for at in sorted(kept):
            if at > previous + 1:
                texts.append(f"({at - previous - 1} left out)")
            texts.append(kept[at])
            previous = at
        return "\n".join(texts), [self.entries[at] for at in sorted(kept)]

    @cached_property
    def runs_commands(self) -> bool:
        return any(entry.is_command for entry in self.entries)

    @cached_property
    def frame(self) -> list[int]:
        """The request, and the feedback."""
        said = self._where("user")
        stated = [at for at in said if self.entries[at].positions[0] in self.run.goal.positions]
        return [*(stated or said)[:1], *self._where(FEEDBACK)]

    def _where(self, speaker: str) -> list[int]:
        return [at for at, e in enumerate(self.entries) if e.speaker == speaker and not e.step]

    def _whole(self, width: int, budget: int, results: Results) -> list[str] | None:
        texts = []
        for at, entry in enumerate(self.entries):
            step, same_as = entry.step, None
            if step and step.worked and len(step.result) > _WORTH_A_REFERENCE:
                same_as = results.get((step.tool, step.result))
                if not same_as and self._weights[at] >= _USUAL:
                    results[step.tool, step.result] = entry.label
            texts.append(self._shown(at, width, same_as))
            budget -= estimate_tokens(texts[-1]) + 1
            if budget < 0:
                return None
        return texts

    def _shown(self, at: int, width: int, same_as: str | None = None) -> str:
        return self.entries[at].shown(max(int(width * self._weights[at]), _LEAST_WIDTH), same_as)

    @cached_property
    def _weights(self) -> list[float]:
        commands = [
            (at, e.action) for at, e in enumerate(self.entries) if e.action and e.is_command
        ]
        # The last time that each kind of command worked shows how it is done here.
        telling = {a.key: at for at, a in commands if a.step.worked and not a.only_looks}.values()
        weights = [_USUAL if e.action or e.speaker == "user" else _MINOR for e in self.entries]
        for at, action in commands:
            weights[at] = _USUAL if at in telling else _LOOK if action.only_looks else _MINOR
        for at in self._vital:
            entry = self.entries[at]
            is_result = entry.step and (
                entry.step.error or not entry.is_command or at == self._ending[0]
            )
            weights[at] = _VITAL if is_result or entry.revises or at in self.frame else _USUAL
        for at in self._where(FEEDBACK):
            weights[at] = 2 * _VITAL
        return weights if self.run.steps else [2 * _VITAL] * len(weights)

    @cached_property
    def _vital(self) -> list[int]:
        """The request, the feedback, the ending, and each distinct error with what followed it."""
        errors: dict[str, int] = {}
        for at, entry in enumerate(self.entries):
            if entry.step and entry.step.error:
                errors.setdefault(re.sub(r"\d+", "", entry.step.error), at)
        first = list(errors.values())
        ending = self._ending
        fixes = [later for at in first for later in (at, *self._way_past(at))]
        most = [*self.frame, *ending[:1], *first[:2], *self._checks()]
        return list(dict.fromkeys([*most, *fixes, *ending]))

    @cached_property
    def _ending(self) -> list[int]:
        """The last first."""
        return [at for at, e in enumerate(self.entries) if e.speaker != FEEDBACK][-_ENDING:][::-1]

    def _checks(self) -> list[int]:
        """The first and the last time that it ran each of the project's test or build commands."""
        places: dict[str, list[int]] = {}
        for at, entry in enumerate(self.entries):
            if (action := entry.action) and action.command and invocations_in(action.command.shell):
                places.setdefault(action.key, []).append(at)
        return [at for its in places.values() for at in (its[-1], its[0])]

    def _way_past(self, error_at: int) -> Iterable[int]:
        """What the agent made of an error, its next changes, and the call that then worked."""
        failed, changes = self.entries[error_at].action, 0
        for at, entry in enumerate(self.entries[error_at + 1 :], error_at + 1):
            if not (action := entry.action):
                if at == error_at + 1:
                    yield at
            elif failed and action.key == failed.key and action.step.worked:
                yield at
                return
            elif not action.only_looks and (changes := changes + 1) <= _STEPS_OF_A_FIX:
                yield at

    @cached_property
    def _by_importance(self) -> list[int]:
        def rank(at: int) -> tuple[float, bool, int]:
            action = self.entries[at].action
            is_change = bool(action and not action.only_looks)
            return -self._weights[at], not is_change, min(at, len(self.entries) - at)

        return list(dict.fromkeys([*self._vital, *sorted(range(len(self.entries)), key=rank)]))


def _entries(letter: str, run: ParsedAttempt) -> list[Entry]:
    answers = {step.answered_at for step in run.steps}
    actions = {id(action.step): action for action in run.actions}
    calls = {at: list(its) for at, its in groupby(run.steps, lambda step: step.called_at)}
    entries: list[Entry] = []
    scripts: dict[str, tuple[str, list[str]]] = {}

    def label() -> str:
        return f"{letter}{len(entries) + 1}"

    for at, message in enumerate(run.messages):
        speaker = "agent" if message.role == "assistant" else message.role
        text = own_words(message.content) if message.role == "user" else message.content
        if text.strip() and message.role != "system" and at not in answers:
            entries.append(Entry(label(), speaker, (at,), text))
        for step in calls.get(at, ()):
            entry = Entry(label(), speaker, step.positions, "", step, actions.get(id(step)))
            entries.append(_as_revision(entry, step, scripts))
    if entries and (feedback := run.attempt.trajectory.feedback):
        entries.append(Entry(label(), FEEDBACK, (), feedback))
    return entries


def _as_revision(entry: Entry, step: Step, scripts: dict[str, tuple[str, list[str]]]) -> Entry:
    """An agent that mends a script writes all of it again, and the mend is lost in the middle."""
    sent = step.arguments.values() if isinstance(step.arguments, dict) else [step.arguments]
    code = "\n".join(map(str, sent))
    first, *lines = code.split("\n")
    if not lines or len(code) > _LONGEST_COMPARED:
        return entry
    earlier, before = scripts.get(f"{step.tool} {first}", ("", []))
    scripts[f"{step.tool} {first}"] = entry.label, lines
    changed = [x for x in list(difflib.unified_diff(before, lines, n=0))[2:] if x[0] != "@"]
    if not earlier or not changed or len(changed) > len(lines):
        return entry
    # Added lines come first, since a long text keeps its start.
    return replace(entry, revises=earlier, text="\n".join(sorted(changed, key=lambda x: x[0])))


def _compact(value: JsonValue, like: JsonValue = None, depth: int = 0) -> str:
    """JSON with no quotation marks, and without the keys that the record before it had too."""
    if depth > _DEEPEST:
        return "…"
    inner = partial(_compact, depth=depth + 1)
    if isinstance(value, list):
        return f"[{', '.join(map(inner, value, [None, *value]))}]"
    if not isinstance(value, dict):
        return value if isinstance(value, str) and value else json.dumps(value)
    if isinstance(like, dict) and list(like) == list(value):
        return f"{{{'; '.join(inner(item, like[key]) for key, item in value.items())}}}"
    return f"{{{'; '.join(f'{key}: {inner(item)}' for key, item in value.items())}}}"
