"""Commands that read memories."""

import textwrap
from datetime import date, datetime, time
from typing import Annotated, Literal

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import complain, say, say_json, say_memory


def retrieve(
    query: str,
    workspace: WorkspaceName = "default",
    user: Annotated[str | None, typer.Option(help="Include this user's memories.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="The user as known then; a date is its end.")
    ] = None,
    profile: Annotated[
        bool | None,
        typer.Option(help="The user's whole profile, or none. Default: its essentials."),
    ] = None,
    tool: Annotated[list[str] | None, typer.Option(help="Include this tool's guide.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Only memories with this tag.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only memories learned since then.")
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option(help="Read only this kind: task, personal or tool.")
    ] = None,
    top_k: Annotated[
        int | None, typer.Option("--top-k", "-k", help="At most so many of each kind.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(help="Within so many tokens.")] = None,
    also: Annotated[list[str] | None, typer.Option(help="Read this workspace too.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say what was left out, and why.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show the memories that an agent would get for a query. It counts as no run."""
    with connect(config, data_dir, url) as client:
        found = client.retrieve(
            workspace,
            query,
            kinds=kind,
            user=user,
            as_of=as_of and _instant(as_of, time.max),
            tags=tag,
            since=since and _instant(since, time.min),
            profile=profile,
            tools=tool,
            top_k=top_k,
            max_tokens=max_tokens,
            also=also,
            explain=explain,
            preview=True,
        )
        if not found.memories and not client.list_memories(workspace, limit=1).total:
            complain(f"The workspace {workspace} has no memories. Name another with -w.")
    if as_json:
        return say_json(found)
    if found.profile:
        say(f"Profile\n{textwrap.indent(found.profile.text, '   ')}\n")
    for rank, memory in enumerate(found.memories, 1):
        heading = f"{rank}. relevance {memory.relevance:.2f}"
        if memory.valid_from:
            heading += f", from {memory.valid_from.astimezone():%Y-%m-%d}"
        if memory.valid_to:
            heading += f" to {memory.valid_to.astimezone():%Y-%m-%d}"
        if memory.matched_words:
            heading += f", shares: {' '.join(memory.matched_words)}"
        say_memory(memory, heading)
    if not found.text:
        say("Nothing relevant.")
    for entry in found.left_out or ():
        say(f"Left out, {entry.type} {entry.id}: {entry.message}")
    return None


def _instant(text: str, of_day: time) -> datetime | str:
    """A bare date is in local time. Anything else is the gateway's to judge."""
    try:
        return datetime.combine(date.fromisoformat(text), of_day).astimezone()
    except (ValueError, OverflowError):
        return text


def memories(
    workspace: WorkspaceName = "default",
    kind: Literal["task", "personal", "tool"] | None = None,
    status: Literal["active", "pending", "superseded", "retired", "all"] = "active",
    user: str | None = None,
    limit: int = 20,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """List a workspace's memories, newest first."""
    with connect(config, data_dir, url) as client:
        page = client.list_memories(workspace, kind=kind, status=status, user=user, limit=limit)
    if as_json:
        return say_json(page)
    for memory in page.items:
        say_memory(memory, f"{memory.created_at.astimezone():%Y-%m-%d %H:%M}")
    return say(f"{len(page.items)} of {page.total:,} memories")
