"""`remq backtest`."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from remq._cli.ingest import read_records
from remq._cli.options import AsJson, Config
from remq._cli.output import complain, count, say, say_json

if TYPE_CHECKING:
    from memory_ops.kinds.tool.rules.backtest import FoundRule, Report

_RULES_SHOWN = 8
_FEW_FAILURES = 20
_FEW_TASKS = 5
_REASONS = {
    "rule": "by rules learned from other tasks",
    "repeat": "as repeats of a mistake in the same run",
    "unknown_tool": "as calls of a tool that doesn't exist",
}


def backtest(
    files: Annotated[
        list[Path],
        typer.Argument(help="Logs as `remq ingest` reads them, or folders; - is standard input."),
    ],
    every_rule: Annotated[bool, typer.Option("--all", help="Print every rule.")] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """See how many of the failed tool calls in your logs Remq would have stopped.

    Each run is checked with rules learned from other tasks. It needs no server and no model, and
    stores nothing. A bad record is reported with its line, and the exit status is then 1.
    """
    from memory_ops.kinds.tool.rules.backtest import Backtest
    from memory_ops.traces.files.runs import BadRecord
    from remq._config import load_settings

    settings = load_settings(config)
    replay, refused = Backtest(settings.task.success_threshold), []
    for record in read_records(files, None, settings, Counter()):
        if isinstance(record, BadRecord):
            refused.append(record)
            complain(f"{record.place}: {record.problem}")
        else:
            replay.add(record.trajectory, record.place)
    report = replay.report()
    if as_json:
        say_json(vars(report) | {"refused": refused})
    else:
        say("\n".join(_describe(report, None if every_rule else _RULES_SHOWN)))
    if refused:
        raise typer.Exit(1)


def _describe(report: "Report", most_rules: int | None) -> Iterator[str]:
    yield (
        f"Read {count(report.runs, 'run')} of {count(report.tasks, 'task')}:"
        f" {count(report.calls, 'tool call')}, of which {report.failed:,} failed."
    )
    if report.runs_left_out:
        yield f"Those are the last ones read; {report.runs_left_out:,} before them were left out."
    if not report.calls:
        yield "Remq checks tool calls, so it needs logs that have calls and their results."
        return
    yield from ["", *_figures(report)]
    if report.rules:
        yield from ["", "The rules, learned from all of these runs:"]
    for number, found in enumerate(report.rules[:most_rules], 1):
        yield from ["", *_rule(number, found)]
    if more := len(report.rules) - len(report.rules[:most_rules]):
        yield from ["", f"And {count(more, 'more rule')}; --all prints them."]
    if report.missed:
        yield from ["", "The commonest failures that it would have let through:"]
    for tool, error, times in report.missed:
        yield _wrapped(f"{tool}: {error}", f"  {times:>5,}  ")
    yield from ["", _wrapped(_verdict(report))]


def _figures(report: "Report") -> Iterator[str]:
    if report.failed:
        yield f"Remq would have stopped {_of(report.stopped.total(), report.failed, 'failed call')}"
    for reason, words in _REASONS.items():
        if report.stopped[reason]:
            yield f"  {report.stopped[reason]:>5,}  {words}"
    if good := report.calls - report.failed:
        yield f"It would have doubted {_of(report.doubted, good, 'good call')}"
    if report.questioned:
        yield _wrapped(
            f"It would also have questioned {count(report.questioned, 'call')} that gave no error;"
            f" {report.questioned_in_failed_runs:,} of them were in runs that failed."
        )


def _of(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {count(whole, noun)} ({part / whole:.1%})."


def _rule(number: int, found: "FoundRule") -> Iterator[str]:
    yield _wrapped(found.text, f"{number:>2}. ")
    for example in found.examples[:1]:
        yield _wrapped(example.place, "    For example, ")
        yield _wrapped(example.call, "      ")
        yield _wrapped(example.error or "no error, but the run failed", "      -> ")


def _verdict(report: "Report") -> str:
    if report.rules:
        return "Nothing was stored. `remq ingest` learns these rules, and a guard applies them."
    if report.failed < _FEW_FAILURES or report.tasks < _FEW_TASKS:
        return (
            f"No rules: {count(report.failed, 'failed call')} in {count(report.tasks, 'task')} is"
            " too little to learn from. A rule needs one mistake in several runs, so try more logs."
        )
    return "No rules: nothing in the calls, or in what came before them, sets the failures apart."


def _wrapped(text: str, opening: str = "") -> str:
    width = max(40, min(shutil.get_terminal_size().columns, 110))
    indent = " " * len(opening)
    return textwrap.fill(
        text, width, initial_indent=opening, subsequent_indent=indent, break_on_hyphens=False
    )
