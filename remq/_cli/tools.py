"""Commands for tool memory."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from memory_ops.models.errors import CallerError
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import complain, count, describe_job, say, say_json
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.models.base import Page
    from memory_ops.models.tools import Interval, Performance, Tool, ToolSummary

_FIGURES = ("calls", "success (95% interval)", "p50", "p95", "tokens")


def tools(
    tool: Annotated[str | None, typer.Argument(help="Show this tool in full.")] = None,
    workspace: WorkspaceName = "default",
    update_guide: Annotated[
        bool, typer.Option("--update-guide", help="Bring the tool's guide up to date first.")
    ] = False,
    limit: Annotated[int, typer.Option(help="List at most so many tools.")] = 100,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """List a workspace's tools, or show one's statistics, rules and guide."""
    if update_guide and tool is None:
        raise CallerError("--update-guide needs the name of a tool")
    with connect(config, data_dir, url) as client:
        if tool is None:
            page = client.list_tools(workspace, limit=limit)
            return say_json(page) if as_json else _say_list(page, workspace)
        if update_guide:
            [job] = follow(client, [client.update_guide(workspace, tool)])
            if job.status != "succeeded":
                complain(describe_job(job))
                raise typer.Exit(1)
        found = client.get_tool(workspace, tool)
    return say_json(found) if as_json else _say_tool(found)


def recommend(
    task: str,
    workspace: WorkspaceName = "default",
    tool: Annotated[
        list[str] | None, typer.Option(help="Choose among these; repeat it for each.")
    ] = None,
    explore: Annotated[
        bool, typer.Option("--explore", help="Give little-tried tools their chance.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Rank tools for a task, best first."""
    with connect(config, data_dir, url) as client:
        found = client.recommend(workspace, task, tools=tool or None, explore=explore)
    if as_json:
        return say_json(found)
    if not found.tools:
        return _say_no_calls(workspace)
    rows = [
        (
            each.tool,
            _rate(each.expected_success, each.interval),
            f"{each.evidence.fit:.2f}",
            f"{each.evidence.similar_successes:.1f} of {each.evidence.similar_calls:.1f}",
            f"{each.evidence.successes:,} of {each.evidence.calls:,}",
        )
        for each in found.tools
    ]
    return _say_table(("tool", "expected success", "fit", "on similar tasks", "on all"), rows)


def _say_list(page: "Page[ToolSummary]", workspace: str) -> None:
    if not page.items:
        return _say_no_calls(workspace)
    _say_table(("tool", *_FIGURES), [(each.tool, *_figures(each)) for each in page.items])
    return say(f"{len(page.items)} of {count(page.total, 'tool')}")


def _say_tool(tool: "Tool") -> None:
    if tool.last_called_at is None:
        say(f"{tool.tool}, not called yet")
        return _say_rules(tool)
    say(f"{tool.tool}, last called {tool.last_called_at.astimezone():%Y-%m-%d %H:%M}\n")
    groups: dict[str, Performance] = {"all": tool}
    if tool.recent.calls < tool.calls:
        groups[f"recent ({tool.trend})"] = tool.recent
    groups |= {f"version {each.version}": each for each in tool.versions}
    _say_table(("", *_FIGURES), [(name, *_figures(its)) for name, its in groups.items()])
    if tool.errors:
        say("\nErrors")
        for error in tool.errors:
            say(f"{error.calls:>7,}  {error.error}")
        if tool.other_errors:
            say(f"{tool.other_errors:>7,}  (others)")
    _say_rules(tool)
    if tool.guide is None:
        return say("\nNo guide yet: --update-guide writes one.")
    lines = (line for line in tool.guide.text.split("\n") if not line.startswith("- Rule: "))
    return say("\n".join(["\nGuide", *lines]))


def _say_rules(tool: "Tool") -> None:
    if tool.rules:
        say("\nRules")
    for rule in tool.rules:
        say(f"- {rule.text}\n  id {rule.id}, has stopped {count(rule.stopped, 'call')}")


def _say_no_calls(workspace: str) -> None:
    say(f"The workspace {workspace} has no tool calls. Name another with -w.")


def _figures(calls: "Performance") -> tuple[str, ...]:
    seconds, tokens = calls.seconds, calls.tokens
    return (
        f"{calls.calls:,}",
        _rate(calls.success_rate, calls.interval),
        _duration(seconds.p50) if seconds else "-",
        _duration(seconds.p95) if seconds else "-",
        f"{tokens.mean:,.0f}" if tokens else "-",
    )


def _rate(rate: float, interval: "Interval") -> str:
    return f"{rate:.0%} ({100 * interval[0]:.0f}-{interval[1]:.0%})"


def _duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{1_000 * seconds:.0f} ms"


def _say_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    # A line break in a name must not pass for another row.
    lines = [[" ".join(cell.split()) for cell in row] for row in (heading, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for name, *figures in lines:
        cells = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=True))
        say("  ".join([name + " " * (widths[0] - _width(name)), *cells]))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


COMMANDS: list[Callable[..., None]] = [tools, recommend]
