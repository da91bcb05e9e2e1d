"""Whether the coding agents that are connected to this project reach Remq."""

import os
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import SecretStr
from pydantic.alias_generators import to_snake

from memory_ops.models.dialects.values import dig
from memory_ops.settings import Settings
from memory_ops.traces.sessions.codex import Codex
from remq import _hook
from remq._client.clients import Client
from remq._config import load_settings
from remq._connect import connections
from remq._connect.agents import AGENTS, Agent
from remq._connect.connections import EVERY_PROJECT, Connections, Target
from remq._connect.destination import try_out
from remq._connect.hook_settings import HookSettings
from remq._connect.installed import folders_in_use
from remq._connect.progress import all_progress
from remq._doctor.findings import Checks, Finding
from remq._doctor.secrets import address


def as_connected(settings: Settings) -> Settings:
    """In a connected project, the Remq that matters is the one that its hooks reach."""
    own = connections.folder_in(settings.data_dir)
    for folder in folders_in_use(own, Path.cwd()):
        known = connections.read(folder)
        for _, connection in filter(None, (known.find(name, Path.cwd()) for name in AGENTS)):
            if folder != own:
                settings = settings.model_copy(update={"data_dir": folder.parent})
            if (target := connection.target).url:
                key = SecretStr(target.api_key) if target.api_key else None
                return settings.model_copy(update={"url": target.url, "api_key": key})
            if known.settings and settings.model_fields_set <= {"data_dir"}:
                return load_settings(**known.settings, data_dir=settings.data_dir)
            return settings
    return settings


def check_coding_agents(data_dir: Path, seconds: float) -> Checks:
    """One check for each agent that is connected anywhere, so none for those who use none."""
    folder, checks = connections.folder_in(data_dir), Checks(seconds)
    known = connections.read(folder)
    for name, agent in AGENTS.items():
        if any(name in each.agents for each in known.projects.values()):
            remedy = f"Mend that, and run `remq connect {name}` again."
            checks.start(name, partial(_check, agent, known, folder, Path.cwd()), remedy)
    return checks


def _check(agent: Agent, known: Connections, folder: Path, here: Path) -> Finding:
    if not (found := known.find(agent.name, here)):
        return Finding("skipped", f"connected elsewhere, but not in {known.project_at(here)}")
    project, connection = found
    target, workspace = connection.target, connection.target.workspace_for(project)
    if off := known.switched_off(here):
        return Finding("warning", f"capture is off in {off}", "Run `remq capture on` there.")
    everywhere = " --all" if connection is known.projects.get(EVERY_PROJECT) else ""
    again = f"Run `remq connect {agent.name}{everywhere}` again."
    hooks = HookSettings(agent, connection.agents[agent.name], folder)
    if fault := _fault_in(hooks, again) or _fault_of_the_server(folder):
        return fault
    if target.url:
        with Client(target.url, api_key=target.api_key) as client:
            try_out(client, workspace)
    return _from_sessions(agent, known, folder, project, _described(target, workspace))


def _fault_in(hooks: HookSettings, again: str) -> Finding | None:
    agent, commands = hooks.agent, hooks.commands()
    if missing := [event for event in agent.events if event not in commands]:
        return Finding("fault", f"{hooks.path} has no hook for {', '.join(missing)}", again)
    for python, _, _, script, *_ in commands.values():
        if not (os.access(python, os.X_OK) and Path(script).is_file()):
            return Finding("fault", f"the hooks run {script} with {python}, and one is gone", again)
    if obstacle := hooks.obstacle():
        return Finding("fault", obstacle, "Change that, and start a new session.")
    if agent.reader is Codex and not _is_trusted(hooks):
        return Finding("fault", "Codex does not run the hooks yet", agent.next_step)
    return None


def _is_trusted(hooks: HookSettings) -> bool:
    state = None
    with suppress(OSError, ValueError):
        config = tomllib.loads(hooks.agent.in_home("config.toml").read_text("utf-8-sig"))
        state = dig(config, "hooks", "state")
    keys = (f"{hooks.path}:{to_snake(event)}:{group}:{at}" for event, group, at in hooks.places())
    return isinstance(state, dict) and all(
        dig(state.get(key), "trusted_hash") and dig(state[key], "enabled") is not False
        for key in keys
    )


def _fault_of_the_server(folder: Path) -> Finding | None:
    if not (folder / _hook.UNANSWERED).exists():
        return None
    remedy = f"Read {folder / _hook.SERVER_LOG}. `remq connect` restarts the server."
    return Finding("fault", "the hook server did not answer the latest hook that asked", remedy)


def _from_sessions(
    agent: Agent, known: Connections, folder: Path, project: Path, described: str
) -> Finding:
    sessions = [
        progress
        for progress in all_progress(folder)
        if progress.agent == agent.name and known.project_at(progress.cwd) == project
    ]
    if not sessions:
        remedy = f"Start a new session here. If you have, see that {agent.title} trusts the folder."
        return Finding("warning", f"{described}; no hook has run yet", remedy)
    latest = max(sessions, key=lambda progress: progress.heard_at)
    if latest.problem:
        remedy = "It is tried again while the agent is in use, and nothing is lost."
        return Finding("fault", f"the latest log is not learned yet: {latest.problem}", remedy)
    return Finding("ok", f"{described}; last used {latest.heard_at.astimezone():%Y-%m-%d %H:%M}")


def _described(target: Target, workspace: str) -> str:
    team = f" at {address(target.url)}, as {target.user}" if target.url else ""
    return f"workspace {workspace}{team}"
