"""`remq connect`, `remq disconnect` and `remq capture`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_ops.models.errors import CallerError
from remq._cli.options import Config, DataDir
from remq._cli.output import complain, count, say
from remq._cli.progress import follow

if TYPE_CHECKING:
    from remq._client.clients import Client
    from remq._connect.setup import Plan


class AgentName(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def connect(
    agent: AgentName,
    every_project: Annotated[
        bool, typer.Option("--all", help="For every project, each with its own workspace.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(help="A team's gateway. Its key is REMQ_API_KEY, or is asked for.")
    ] = None,
    workspace: Annotated[
        str | None,
        typer.Option("--workspace", "-w", metavar="NAME", help="[default: after the project]"),
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who you are in a team. [default: as in git]")
    ] = None,
    past_logs: Annotated[
        bool | None, typer.Option(help="Learn from the logs already on disk. [default: ask]")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change; change nothing.")
    ] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Give a coding agent a memory of this project, through its hooks."""
    from remq._config import load_settings, load_without_dotenv
    from remq._connect.setup import Plan

    as_usual = load_settings(config, data_dir=data_dir)
    settings = load_without_dotenv(config, data_dir=data_dir)
    settings = settings.model_copy(update={"api_key": as_usual.api_key})
    if settings.model_dump() != as_usual.model_dump():
        complain("warning: .env is not used for coding agents. Give their settings with --config.")
    plan = Plan(agent, settings, None if every_project else Path.cwd(), url, workspace, user)
    if dry_run:
        say("\n".join([*plan.describe("Would add"), "Nothing was changed."]))
        return
    with _admitted(plan) as client:
        excluded = plan.carry_out()
        say("\n".join(plan.describe("Added")))
        if excluded:
            say(f"Listed that file in {excluded}, so that it is not committed.")
        for warning in plan.warnings(client):
            complain(f"warning: {warning}")
        if past_logs is not False:
            _learn_past_logs(plan, client, is_wanted=past_logs)
    say(f"\n{plan.agent.next_step}")
    everywhere = " --all" if every_project else ""
    say(f"`remq doctor` checks this, and `remq disconnect {agent}{everywhere}` undoes it.")


def disconnect(
    agent: Annotated[AgentName | None, typer.Argument(help="[default: all three]")] = None,
    every_project: Annotated[bool, typer.Option("--all", help="In every project.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Take Remq's hooks out of a coding agent. What was learned stays."""
    from remq._connect.removal import remove

    agents = [agent] if agent else list(AgentName)
    here, is_silent = None if every_project else Path.cwd(), True
    for folder in _folders(config, data_dir):
        for line in remove(folder, agents, here):
            is_silent = False
            say(line)
    if is_silent:
        say("Nothing was connected here.")


def capture(
    switch: Annotated[Switch | None, typer.Argument(help="[default: say which it is]")] = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Switch off all that coding agents send to Remq from this project, or on again."""
    from remq._connect import connections
    from remq._connect.projects import project_of

    folders, here = _folders(config, data_dir), Path.cwd()
    for folder in folders if switch else ():
        with connections.editing(folder) as known:
            known.switch(here, on=switch is Switch.ON)
    offs = [connections.read(folder).switched_off(here) for folder in folders]
    off = next(filter(None, offs), None)
    if off and (switch or all(offs)):
        say(f"Capture is off in {off}: nothing is learned or recalled there.")
        if switch is Switch.ON:
            raise CallerError(f"to switch it on, run this in {off}")
    else:
        say(f"Capture is on in {project_of(here)}, for the agents that are connected.")


def _folders(config: str | None, data_dir: Path | None) -> list[Path]:
    """A switch must reach the hooks also if they were connected with another data folder."""
    from remq._config import load_without_dotenv
    from remq._connect.connections import folder_in
    from remq._connect.installed import folders_in_use

    own = folder_in(load_without_dotenv(config, data_dir=data_dir).data_dir)
    return [own] if data_dir else folders_in_use(own, Path.cwd())


def _admitted(plan: "Plan") -> "Client":
    try:
        return plan.open()
    except CallerError as error:
        if error.code != "unauthorized" or not sys.stdin.isatty():
            raise
    plan.use_key(typer.prompt("The gateway's key", hide_input=True))
    return plan.open()


def _learn_past_logs(plan: "Plan", client: "Client", *, is_wanted: bool | None) -> None:
    from remq._connect.past_logs import past_logs, send_logs

    logs = past_logs(plan)
    found = f"{count(len(logs), 'past log')} of {plan.agent.title}"
    if not logs:
        if is_wanted:
            say(f"Found {found}.")
        return
    if not is_wanted and not sys.stdin.isatty():
        say(f"Found {found}. To learn from them, run this again with --past-logs.")
        return
    # Yes is the default only where it shares nothing and costs nothing.
    target, llm = plan.connection.target, plan.llm
    cost = " They go to the team's gateway." if target.url else f" {llm} reads them." if llm else ""
    if is_wanted or typer.confirm(f"Found {found}.{cost} Learn from them?", default=not cost):
        sent = send_logs(client, plan, logs, lambda bad: complain(f"{bad.place}: {bad.problem}"))
        jobs = follow(client, sent)
        lessons = count(sum(len(job.result.created) for job in jobs), "new memory", "new memories")
        say(f"Read {found}: {lessons}.")
        for job in jobs:
            if job.error:
                complain(f"warning: job {job.id} {job.status}: {job.error.message}")


COMMANDS = (connect, disconnect, capture)
