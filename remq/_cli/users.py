"""Commands for personal memory."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memory_ops.models.errors import CallerError
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import complain, count, describe_job, say, say_json
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from memory_ops.models.personal import User, UserSummary
    from memory_ops.traces.files.json_records import BadRecord, JsonRecord
    from remq._client.clients import Client


def remember(
    text: Annotated[str | None, typer.Argument(help="Something that the user said.")] = None,
    user: Annotated[str | None, typer.Option(help="Whose memory it goes into.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Conversations, as JSON or JSON Lines; - is standard input.")
    ] = None,
    time: Annotated[
        str | None, typer.Option(help="When it was said, such as 2025-06-01T09:00:00+02:00.")
    ] = None,
    workspace: WorkspaceName = "default",
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Learn about a user from something that they said, or from a file of conversations.

    A conversation is a list of messages, or an object with `messages` and any of `user`,
    `conversation_id` and `time`; --user and --time fill in for those that have none. A bad one is
    reported with its line, the rest go in, and the exit status is 1.
    """
    from memory_ops.models.workspaces import check_name
    from memory_ops.traces.files.json_records import BadRecord

    check_name(workspace, "--workspace")
    if bool(text) == (file is not None):
        raise CallerError("give either the user's words or --file")
    if file is None and user is None:
        raise CallerError("say whose words these are with --user")
    defaults = {"user": user, "time": time}
    jobs, refused = [], []
    with connect(config, data_dir, url) as client:
        if file is None:
            jobs.append(_send(client, workspace, [{"role": "user", "content": text}], defaults))
        for record in _records(file, config) if file else ():
            try:
                if isinstance(record, BadRecord):
                    raise CallerError(record.problem)
                jobs.append(_send(client, workspace, record.value, defaults))
            except CallerError as error:
                refused.append(BadRecord(record.place, str(error)))
                complain(f"{record.place}: {error}")
        jobs = follow(client, jobs) if wait else jobs

    if as_json:
        say_json({"refused": refused, "jobs": jobs})
    else:
        for job in jobs:
            say(describe_job(job))
    if refused or any(job.status in ("failed", "cancelled") for job in jobs):
        raise typer.Exit(1)


def user(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the users.")] = None,
    workspace: WorkspaceName = "default",
    history: Annotated[bool, typer.Option("--history", help="Add the profile's changes.")] = False,
    limit: Annotated[int, typer.Option(help="List at most so many users.")] = 20,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show a user's profile, or list a workspace's users."""
    with connect(config, data_dir, url) as client:
        if name is not None:
            found = client.get_user(workspace, name, history=history)
            return say_json(found) if as_json else _say_user(found)
        page = client.list_users(workspace, limit=limit)
    if as_json:
        return say_json(page)
    for each in page.items:
        say(_summary(each))
    return say(f"{len(page.items)} of {count(page.total, 'user')}")


def _records(file: Path, config: str | None) -> Iterator["JsonRecord | BadRecord"]:
    from memory_ops.traces.files.budget import Budget
    from memory_ops.traces.files.json_records import File, Layout, read_records
    from remq._config import load_settings

    layout = Layout(lambda value: isinstance(value, dict) and "role" in value)
    return read_records(File.at(file), Budget(load_settings(config).limits), layout)


def _send(client: "Client", workspace: str, value: Any, defaults: dict[str, Any]) -> "Job":
    given = value if isinstance(value, dict) else {"messages": value}
    fields = defaults | {key: each for key, each in given.items() if each is not None}
    if not isinstance(fields.get("messages"), list):
        raise CallerError("not a conversation: expected a list of messages, or `messages`")
    if fields["user"] is None:
        raise CallerError("it names no `user`: add one, or pass --user")
    return client.add_conversation(
        workspace,
        fields["user"],
        fields["messages"],
        conversation_id=fields.get("conversation_id"),
        time=fields["time"],
    )


def _say_user(found: "User") -> None:
    say(_summary(found))
    if found.profile is None:
        say("No profile yet. It gathers allergies, health, home and standing instructions.")
    else:
        updated = f"{found.profile.updated_at.astimezone():%Y-%m-%d %H:%M}"
        say(f"\nProfile, version {found.profile.version} ({updated})\n{found.profile.text}")
    for change in found.history or ():
        say(f"\nVersion {change.version} ({change.time.astimezone():%Y-%m-%d %H:%M})")
        for edit in change.edits:
            say(f"  {edit.action:8}{edit.line.topic}: {edit.line.text}")


def _summary(each: "UserSummary") -> str:
    known = [count(each.facts, "fact"), count(each.statements, "statement")]
    if not (each.facts or each.statements):
        stored = {"source": each.sources, "tool call": each.tool_calls}
        stored["retrieval record"] = each.retrievals
        known += [count(number, noun) for noun, number in stored.items() if number]
    return f"{each.user}: {', '.join(known)}"


COMMANDS: list[Callable[..., None]] = [remember, user]
