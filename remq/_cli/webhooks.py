"""`remq webhooks`."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, cast

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import complain, count, say, say_json

if TYPE_CHECKING:
    from memory_ops.models.webhooks import EventType, Webhook

app = typer.Typer(help="Have a workspace's events sent to other programs.", no_args_is_help=True)

_Events = Annotated[
    list[str] | None,
    typer.Option(
        "--event",
        "-e",
        metavar="TYPE",
        help="job.succeeded, job.failed, job.cancelled, memory.pending or impact.changed."
        " Repeat it.",
    ),
]


@app.command()
def create(
    name: str,
    address: str,
    events: _Events = None,
    workspace: WorkspaceName = "default",
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Send events, by default all, to ADDRESS. Prints the secret that signs them."""
    with connect(config, data_dir, url) as client:
        created = client.create_webhook(workspace, name, address, events=_types(events))
    if as_json:
        say_json(created)
    else:
        complain(f"{name} gets {', '.join(created.events)}.")
        complain("Give its receiver this secret, which can't be shown again:")
        say(created.secret)


@app.command("list")
def list_(
    workspace: WorkspaceName = "default",
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show each webhook's state and last error."""
    with connect(config, data_dir, url) as client:
        webhooks = client.list_webhooks(workspace).items  # one page holds all that there may be
    if as_json:
        say_json(webhooks)
    else:
        say("\n".join(map(_describe, webhooks)) or f"{workspace} has no webhooks.")


@app.command()
def edit(
    name: str,
    address: Annotated[str | None, typer.Option(help="Send to this one from now on.")] = None,
    events: _Events = None,
    enabled: Annotated[bool | None, typer.Option("--on/--off")] = None,
    workspace: WorkspaceName = "default",
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Change a webhook. If it is then on, the events that wait for it are sent at once."""
    if (address, events, enabled) == (None, None, None):
        raise typer.BadParameter("give --address, --event, --on or --off")
    with connect(config, data_dir, url) as client:
        edited = client.edit_webhook(
            workspace, name, url=address, events=_types(events), enabled=enabled
        )
    if as_json:
        say_json(edited)
    else:
        say(_describe(edited))


@app.command()
def delete(
    name: str,
    workspace: WorkspaceName = "default",
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Delete a webhook, and the events that wait for it."""
    with connect(config, data_dir, url) as client:
        deleted = client.delete_webhook(workspace, name)
    say(f"Deleted {name}, and {count(deleted.waiting, 'waiting event')}.")


def _types(events: list[str] | None) -> "list[EventType] | None":
    return cast("list[EventType] | None", events)  # the gateway checks them


def _describe(webhook: "Webhook") -> str:
    state: str = webhook.state
    if webhook.state == "failing" and webhook.failing_since:
        state += f" since {_time(webhook.failing_since)}"
    counts = f"{webhook.delivered:,} delivered, {webhook.waiting:,} waiting"
    lines = [
        f"{webhook.name}: {state}; {counts}, {webhook.dropped:,} dropped",
        f"  {webhook.url} gets {', '.join(webhook.events)}",
    ]
    if webhook.last_error_at:
        lines.append(f"  Last error, at {_time(webhook.last_error_at)}: {webhook.last_error}")
    return "\n".join(lines)


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"
