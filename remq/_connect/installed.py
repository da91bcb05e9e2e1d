"""The folders that the installed hooks report to, whichever data folder a command is given."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_ops.models.dialects.values import dig, items_of
from remq import _hook
from remq._connect import connections, jsonc
from remq._connect.agents import AGENTS
from remq._connect.projects import project_of


def folders_in_use(own: Path, here: Path) -> list[Path]:
    """`own`, and then those of the hooks that run in `here`."""
    places = [project_of(here), here, *here.parents]
    found: list[Path] = []
    for agent in AGENTS.values():
        files = [place / agent.project_file for place in places if agent.project_file]
        for file in (*files, agent.in_home(agent.user_file)):
            with suppress(OSError, ValueError):  # its agent can't read it either
                found += (each for each in _named_in(file) if (each / connections.FILE).is_file())
    return list(dict.fromkeys([own, *found]))


def _named_in(file: Path) -> Iterator[Path]:
    settings = jsonc.loads(file.read_text("utf-8-sig"))
    events = settings.get("hooks") if isinstance(settings, dict) else None
    for groups in events.values() if isinstance(events, dict) else ():
        for hook in (each for group in items_of(groups) for each in items_of(dig(group, "hooks"))):
            command = str(dig(hook, "command"))
            if Path(_hook.__file__).name in command:
                match shlex.split(command):
                    case [_, "-I", "-S", _, folder, agent, *_] if agent in AGENTS:
                        yield Path(folder)
