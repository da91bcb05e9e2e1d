"""The tools that a workspace has, as far as its calls and its runs' definitions show."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from pydantic import JsonValue
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.ledger import tool_calls, tool_stats
from memory_ops.ledger import run_forms, sources
from memory_ops.llm.quoting import quoted
from memory_ops.models.sources import Trajectory
from memory_ops.models.tool_definitions import ToolDefinition, definitions_in
from memory_ops.text.shapes import ARGUMENT_NAME
from memory_ops.text.tokens import estimate_tokens
from memory_ops.traces.steps import steps_of

Catalog = dict[str, ToolDefinition]

_LATEST_TASKS = 20
_LATEST_CALLS = 5
_MOST_LOOKED_UP = 200
_MOST_TOKENS = 2_000
_SIGNATURE_TOKENS = 80
_DESCRIPTION_WIDTHS = (250, 100, 30, 0)


class _RunTools(NamedTuple):
    defined: Sequence[ToolDefinition]
    arguments: dict[str, list[str]]


# Every part that asks the LLM reads much the same runs.
_stored_runs: dict[tuple[str, str], _RunTools] = {}


def catalog_of(db: Connection, workspace: str, runs: Sequence[Trajectory] = ()) -> Catalog:
    """Those of `runs` come first. A tool that never worked and has no definition may be made up."""
    # The latest runs too, since their calls are recorded only as each is learned.
    latest = run_forms.latest_by_task(db, workspace, _LATEST_TASKS)
    catalog = _catalog([*map(_tools_of, runs), *_tools_of_stored(db, workspace, latest)])
    others = [name for name in tool_stats.names(db, workspace) if name not in catalog]
    for name in others[:_MOST_LOOKED_UP]:
        if calls := tool_calls.recent(db, workspace, name, _LATEST_CALLS, success=True):
            catalog[name] = _as_called(
                name, (key for call in calls for key in _names_in(call.input))
            )
    return catalog | {name: ToolDefinition(name=name) for name in others[_MOST_LOOKED_UP:]}


def forget_stored_runs(_: Engine) -> None:
    """At each sweep, so that nothing that was erased or has expired lingers in a worker."""
    _stored_runs.clear()


def catalog_in(runs: Sequence[Trajectory]) -> Catalog:
    return _catalog([_tools_of(run) for run in runs])


def _catalog(runs: Sequence[_RunTools]) -> Catalog:
    defined = {tool.name: tool for run in reversed(runs) for tool in run.defined}
    names: dict[str, list[str]] = {}
    for run in runs:
        for tool, arguments in run.arguments.items():
            names.setdefault(tool, []).extend(arguments)
    return {tool: defined.get(tool) or _as_called(tool, its) for tool, its in names.items()}


def _tools_of(run: Trajectory) -> _RunTools:
    arguments: dict[str, list[str]] = {}
    for step in steps_of(run.messages):
        if step.worked and not step.by_user:
            arguments.setdefault(step.tool, []).extend(_names_in(step.arguments))
    for tool in run.tools:
        arguments.setdefault(tool.name, [])
    return _RunTools(run.tools, arguments)


def _tools_of_stored(db: Connection, workspace: str, ids: Sequence[str]) -> list[_RunTools]:
    found = {id_: its for id_ in ids if (its := _stored_runs.get((workspace, id_)))}
    unread = [id_ for id_ in ids if id_ not in found]
    for id_, content in sources.contents(db, workspace, unread).items():
        if messages := content["messages"]:
            run = Trajectory(messages=messages, tools=definitions_in(content.get("tools")))
            found[id_] = _stored_runs[workspace, id_] = _tools_of(run)
    return [found[id_] for id_ in ids if id_ in found]


def listed(catalog: Catalog, budget: int, first: Sequence[str] = ()) -> str:
    """For a prompt. Descriptions are shortened before tools go, and those of `first` go last."""
    budget = min(budget, _MOST_TOKENS)
    tools = [catalog[name] for name in dict.fromkeys([*first, *catalog]) if name in catalog]
    for width in _DESCRIPTION_WIDTHS:
        lines = [_line(tool, width if tool.name in first else width // 3) for tool in tools]
        costs = list(accumulate(estimate_tokens(line) + 1 for line in lines))
        if not costs or costs[-1] <= budget:
            break
    kept = [line for line, cost in zip(lines, costs, strict=True) if cost <= budget]
    return "\n".join(["TOOLS of this workspace:", *kept]) if kept else ""


def own_texts(catalog: Catalog) -> list[str]:
    """The workspace's own words about its tools."""
    return [tool.text for tool in catalog.values()]


def named_in(text: str, catalog: Catalog) -> list[str]:
    """A tool such as `search` counts only in backticks or as a call, since it is also a word."""
    return [name for name in catalog if name in text and re.search(_naming(name), text, re.A)]


def _naming(name: str) -> str:
    is_word = name.isalpha() and name[1:].islower()
    return rf"`{name}\b|\b{name}\(" if is_word else rf"(?<!\w){re.escape(name)}(?!\w)"


def _line(tool: ToolDefinition, width: int) -> str:
    line, about = f"- {quoted(tool.signature, _SIGNATURE_TOKENS)}", tool.about
    return f"{line}: {quoted(about, width)}" if about and width else line


def _names_in(arguments: JsonValue) -> list[str]:
    return list(filter(ARGUMENT_NAME.fullmatch, arguments)) if isinstance(arguments, dict) else []


def _as_called(name: str, arguments: Iterable[str]) -> ToolDefinition:
    properties: dict[str, JsonValue] = {key: {} for key in arguments}
    return ToolDefinition.model_construct(name=name, parameters={"properties": properties})
