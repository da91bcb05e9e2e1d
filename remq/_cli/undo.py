"""Commands that take things back, and say who changed them."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import count, say, say_json, say_memory
from remq._cli.progress import follow, report

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from remq._client.clients import Client

_Reason = Annotated[str | None, typer.Option(help="Why, for the audit log.")]
_NOUNS = {
    "memories": ("memory", "memories"),
    "versions": ("version",),
    "sources": ("source",),
    "messages": ("message",),
    "tool_calls": ("tool call",),
    "retrievals": ("retrieval record",),
    "quotes": ("quoted block",),
}


def revert(
    job_id: str,
    reason: _Reason = None,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Take back all that a job taught."""
    with connect(config, data_dir, url) as client:
        _report(client, client.revert_job(job_id, reason=reason), wait=wait, as_json=as_json)


def rollback(
    memory_id: str,
    version: Annotated[int | None, typer.Argument(help="Leave it out to list them.")] = None,
    workspace: WorkspaceName = "default",
    reason: _Reason = None,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Return a memory to an earlier version."""
    with connect(config, data_dir, url) as client:
        if version is None:
            return _list_versions(client, workspace, memory_id, as_json)
        memory = client.rollback_memory(workspace, memory_id, version, reason=reason)
    return say_json(memory) if as_json else say_memory(memory, f"Now version {memory.version}")


def erase(
    what: Literal["memory", "source", "user", "workspace"],
    name: Annotated[str, typer.Argument(help="Its id or name.")],
    workspace: WorkspaceName = "default",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")] = False,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Erase a memory, a source, a user or a workspace, for good."""
    if not yes:
        place = "" if what == "workspace" else f" in the workspace {workspace!r}"
        typer.confirm(f"Erase the {what} {name!r}{place} for good?", abort=True, err=True)
    with connect(config, data_dir, url) as client:
        within = {
            "memory": client.erase_memory,
            "source": client.erase_source,
            "user": client.erase_user,
        }
        job = within[what](workspace, name) if what in within else client.erase_workspace(name)
        _report(client, job, wait=wait, as_json=as_json)


def audit(
    workspace: WorkspaceName = "default",
    store: Annotated[
        bool, typer.Option("--store", help="Changes to keys and the index instead.")
    ] = False,
    action: Annotated[str | None, typer.Option(help="Such as memory.retired.")] = None,
    target: Annotated[str | None, typer.Option(help="A memory's, source's or job's id.")] = None,
    limit: int = 20,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show who changed what, when and why."""
    with connect(config, data_dir, url) as client:
        whose = None if store else workspace
        page = client.list_audit(whose, action=action, target=target, limit=limit)
    if as_json:
        return say_json(page)
    for entry in page.items:
        when = f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}"
        line = f"{when}  {entry.actor:<12}  {entry.action:<18}  {entry.target or ''}"
        say(f"{line}  {_on_one_line(entry.reason or '')}".rstrip())
    return say(f"{len(page.items)} of {count(page.total, 'entry', 'entries')}")


def _list_versions(client: "Client", workspace: str, memory_id: str, as_json: bool) -> None:
    page = client.memory_history(workspace, memory_id, limit=1_000)
    if as_json:
        return say_json(page)
    for its in page.items:
        when = f"{its.time.astimezone():%Y-%m-%d %H:%M}"
        say(f"{its.version:>3}  {when}  {its.cause:<12}  {_on_one_line(its.content)[:70]}")
    return say(f"{len(page.items)} of {count(page.total, 'version')}")


def _report(client: "Client", job: "Job", *, wait: bool, as_json: bool) -> None:
    if wait:
        [job] = follow(client, [job])
    if as_json or (wait and job.status != "succeeded"):
        return report(client, job, wait=wait, as_json=as_json)
    done = f"{count(len(job.result.updated), 'memory', 'memories')} changed"
    if job.result.removed:
        gone = [count(number, *_NOUNS[name]) for name, number in job.result.removed if number]
        done = f"removed {', '.join(gone) or 'only traces'}; {done}"
    say(f"Job {job.id} {job.status}: {done}")
    for detail, times in Counter(skip.detail for skip in job.result.skipped).items():
        say(f"  {detail}" + (f" ({times:,} times)" if times > 1 else ""))
    return None


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


COMMANDS: list[Callable[..., None]] = [revert, rollback, erase, audit]
