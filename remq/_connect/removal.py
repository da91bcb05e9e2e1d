"""`remq disconnect`: forgetting connections, and taking out the hooks that none needs any more."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_ops.models.errors import CallerError
from remq._connect import connections, git_exclude
from remq._connect.agents import AGENTS, Agent
from remq._connect.connections import EVERY_PROJECT, Connections
from remq._connect.control import stop_server
from remq._connect.hook_settings import HookSettings
from remq._connect.projects import project_of


def remove(folder: Path, agents: Sequence[str], here: Path | None) -> Iterator[str]:
    """In the project at `here`, or with none in all. Yields what it did."""
    files = {(name, file) for name in agents for file in _usual_files(AGENTS[name], here)}
    said, problems = [], []
    known = connections.read(folder)
    if known.projects:
        with connections.editing(folder) as known:
            for key in [str(known.project_at(here))] if here else list(known.projects):
                for name, file in _forget(known, key, agents):
                    files.add((name, file))
                    where = "every project" if key == EVERY_PROJECT else key
                    said.append(f"Disconnected {AGENTS[name].title} from {where}.")
        if not known.projects:
            stop_server(folder)
    for name, file in sorted(files):
        try:
            if not known.needs(name, file) and _take_out(AGENTS[name], file, folder):
                said.append(f"Removed Remq's hooks from {file}.")
        except CallerError as error:
            if file.is_file() and str(folder).encode() in file.read_bytes():
                problems.append(f"{error}. Remq's hooks in it now do nothing")
    yield from said
    if here and (still := [name for name in agents if known.find(name, here)]):
        yield (
            f"Still connected for every project: {', '.join(still)}. "
            "`remq capture off` stops that here, and `remq disconnect --all` everywhere."
        )
    if problems:
        raise CallerError("; ".join(problems), code="invalid_file")


def _usual_files(agent: Agent, here: Path | None) -> Iterator[Path]:
    """Hooks outlast the record of them if the data folder is removed, or the project moved."""
    yield agent.in_home(agent.user_file)
    if agent.project_file:
        yield project_of(here or Path.cwd()) / agent.project_file


def _forget(known: Connections, key: str, agents: Sequence[str]) -> list[tuple[str, Path]]:
    connected = known.projects[key].agents if key in known.projects else {}
    gone = [(name, connected.pop(name)) for name in agents if name in connected]
    if not connected:
        known.projects.pop(key, None)
    return gone


def _take_out(agent: Agent, file: Path, folder: Path) -> bool:
    hooks = HookSettings(agent, file, folder)
    hooks.uninstall()
    hooks.save()
    if agent.project_file and file.match(agent.project_file) and not file.exists():
        git_exclude.include(file.parents[1], agent.project_file)
    return hooks.is_changed
