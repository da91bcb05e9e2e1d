"""Which projects are connected, and to what. It is kept in the data folder, since it holds keys."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from memory_ops.models.errors import SettingsError
from memory_ops.models.ids import now
from remq._connect.files import replace_file
from remq._connect.projects import own_workspace, project_of, repository_of, team_workspace

EVERY_PROJECT = "*"
FILE = "connections.json"
_SWITCHED_AT = ".git/remq-capture"
"""Where a repository was when capture was last switched, so that its pauses follow a move."""


class Target(BaseModel, frozen=True):
    """Where a project's memory is. With no `url`, that is the data folder."""

    workspace: str | None = None
    url: str | None = None
    api_key: str | None = None
    user: str | None = None

    def workspace_for(self, project: Path) -> str:
        return self.workspace or (team_workspace if self.url else own_workspace)(project)


class Connection(BaseModel):
    target: Target
    agents: dict[str, Path] = {}
    """The settings file that has each one's hooks."""
    since: dict[str, datetime] = {}
    """When each began to send to this team's workspace. What is older goes only on request."""


class Pause(BaseModel):
    start: datetime
    end: datetime | None = None

    def covers(self, time: datetime | None) -> bool:
        return time is None or (self.start <= time and (self.end is None or time <= self.end))


class Connections(BaseModel):
    projects: dict[str, Connection] = {}
    pauses: dict[Path, list[Pause]] = {}
    """When capture was off. They are kept, since the agents' logs of those times are too."""
    settings: dict[str, Any] = {}
    """Those of the engine, as they were given to `remq connect`."""

    def find(self, agent: str, folder: Path) -> tuple[Path, Connection] | None:
        """The project that `folder` is in, and its connection for this agent."""
        project = self.project_at(folder)
        for key in (str(project), EVERY_PROJECT):
            if (found := self.projects.get(key)) and agent in found.agents:
                return project, found
        return None

    def project_at(self, folder: Path) -> Path:
        """Its repository; outside one, the nearest connected folder around it, or itself."""
        project = project_of(folder)
        # A connected folder that has since become part of a repository stays a project.
        place = (repository_of(folder) or (None, project))[1]
        around = [root for root in (place, *place.parents) if str(root) in self.projects]
        if around and (around[0].is_relative_to(project) or not repository_of(folder)):
            return around[0]
        return project

    def pauses_in(self, folder: Path) -> Iterator[tuple[Path, Pause]]:
        """A pause holds for everything below its folder, other repositories included."""
        places = [folder.resolve(), *(repository_of(folder) or ())]
        roots = (root for place in places for root in (place, *place.parents))
        for root in dict.fromkeys(roots) if self.pauses else ():
            yield from ((root, pause) for pause in self._pauses_of(root))

    def _pauses_of(self, root: Path) -> list[Pause]:
        """With those of the place that it was moved or copied from."""
        own = self.pauses.get(root, [])
        with suppress(OSError):
            if (former := Path(os.fsdecode((root / _SWITCHED_AT).read_bytes()))) != root:
                return [*own, *(pause.model_copy() for pause in self.pauses.get(former, []))]
        return own

    def switched_off(self, folder: Path) -> Path | None:
        """The folder for which capture is off, if that holds here."""
        return next((root for root, pause in self.pauses_in(folder) if pause.end is None), None)

    def switch(self, folder: Path, *, on: bool) -> None:
        root = self.project_at(folder)
        pauses = self.pauses[root] = self._pauses_of(root)
        lasting = [pause for pause in pauses if pause.end is None]
        for pause in lasting if on else ():
            pause.end = now()
        if not (on or lasting):
            pauses.append(Pause(start=now()))
        with suppress(OSError):  # it may be no repository
            (root / _SWITCHED_AT).write_bytes(os.fsencode(root))

    def needs(self, agent: str, file: Path) -> bool:
        return any(each.agents.get(agent) == file for each in self.projects.values())


def folder_in(data_dir: Path) -> Path:
    return data_dir.resolve() / "agents"


def read(folder: Path) -> Connections:
    try:
        return Connections.model_validate_json((folder / FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Connections()
    except (OSError, ValidationError):
        raise SettingsError(
            f"{folder / FILE} cannot be read: remove it, and connect again"
        ) from None


@contextmanager
def editing(folder: Path) -> Iterator[Connections]:
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")  # the data folder may be inside a repository
    except OSError as error:
        raise SettingsError(f"{folder} cannot be used: {error.strerror}") from None
    with (folder / "connections.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connections = read(folder)
        yield connections
        replace_file(folder / FILE, connections.model_dump_json(indent=2).encode())
