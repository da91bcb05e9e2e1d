"""`remq ingest --dry-run`: what was understood, and what learning it would cost."""

from collections import Counter
from dataclasses import dataclass

from memory_ops.kinds.task.llm.estimate import Estimate
from memory_ops.models.errors import CallerError
from memory_ops.settings import Settings
from memory_ops.traces.files.runs import BadRecord, Record
from memory_ops.traces.steps import steps_of
from memory_ops.traces.transcripts import check_length
from remq._cli.output import count

_TOOLS_SHOWN = 8


@dataclass
class _Tally:
    trajectories: int = 0
    scored: int = 0
    messages: int = 0
    tool_calls: int = 0
    failed_calls: int = 0
    unanswered_calls: int = 0


class DryRun:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._formats: dict[str, _Tally] = {}
        self._tools: Counter[str] = Counter()
        self._estimate = Estimate(settings)

    def add(self, record: Record) -> BadRecord | None:
        """Count the record, or give the reason for which it would be refused."""
        run = record.trajectory
        try:
            check_length(self._settings, run.messages, "messages")
        except CallerError as error:
            return BadRecord(record.place, f"messages: {error}")
        steps = [step for step in steps_of(run.messages) if not step.by_user]
        tally = self._formats.setdefault(record.format, _Tally())
        tally.trajectories += 1
        tally.scored += run.score is not None
        tally.messages += len(run.messages)
        tally.tool_calls += len(steps)
        tally.failed_calls += sum(step.error is not None for step in steps)
        tally.unanswered_calls += sum(step.answered_at is None for step in steps)
        self._tools.update(step.tool for step in steps)
        self._estimate.add(run)
        return None

    def as_json(self) -> dict[str, object]:
        estimate = self._estimate
        return {
            "formats": self._formats,
            "tools": dict(self._tools.most_common()),
            "llm": estimate.model,
            "estimate": estimate.totals().model_dump(),
        }

    def describe(self) -> list[str]:
        lines = [f"{name}: {_describe(tally)}" for name, tally in self._formats.items()]
        if self._tools:
            shown = [f"{tool} {calls:,}" for tool, calls in self._tools.most_common(_TOOLS_SHOWN)]
            more = len(self._tools) - len(shown)
            lines.append(f"Tools: {', '.join(shown)}{f' and {more:,} more' if more else ''}")
        if unscored := sum(tally.trajectories - tally.scored for tally in self._formats.values()):
            lines.append(
                f"No score: {count(unscored, 'trajectory', 'trajectories')}. An LLM judges those;"
                " without one they teach only their errors and fixes. --score gives them one."
            )
        return [*lines, self._cost()] if lines else []

    def _cost(self) -> str:
        estimate = self._estimate.totals()
        cost = (
            f"about {count(estimate.llm_calls, 'LLM call')}, {round(estimate.prompt_tokens, -2):,}"
            f" prompt tokens and {estimate.completion_tokens:,} completion tokens"
        )
        if model := self._estimate.model:
            return f"With {model}, expect {cost}."
        return f"No LLM is set here, so learning costs nothing. With one, expect {cost}."


def _describe(tally: _Tally) -> str:
    return (
        f"{count(tally.trajectories, 'trajectory', 'trajectories')} ({tally.scored:,} scored),"
        f" {count(tally.messages, 'message')}, {count(tally.tool_calls, 'tool call')}"
        f" ({tally.failed_calls:,} failed, {tally.unanswered_calls:,} unanswered)"
    )
