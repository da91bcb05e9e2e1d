"""The command that shows and changes a workspace's settings."""

from typing import Annotated

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import say, say_json


def workspace(
    workspace: WorkspaceName = "default",
    single_user: Annotated[
        bool | None,
        typer.Option("--single-user/--shared", help="Whether only one person uses it."),
    ] = None,
    review: Annotated[
        bool | None,
        typer.Option(help="Whether shared text waits for approval. Off approves all that waits."),
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show a workspace, or set whether its lessons may quote its user, and are reviewed."""
    with connect(config, data_dir, url) as client:
        if single_user is None and review is None:
            found = client.get_workspace(workspace)
        else:
            found = client.edit_workspace(workspace, single_user=single_user, review=review)
    if as_json:
        say_json(found)
        return
    say(f"{found.name}: {found.memories:,} memories from {found.sources:,} sources.")
    if found.single_user:
        say("One person uses it, so lessons and guides may quote that person and the agent.")
    else:
        say("It is shared, so lessons and guides leave out the words of any one user.")
    if found.review or found.awaiting_review:
        say(f"Review is {'on' if found.review else 'off'}. Waiting: {found.awaiting_review:,}.")
