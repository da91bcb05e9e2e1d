"""Keeping a settings file with this machine's paths out of a project's commits."""

from contextlib import suppress
from pathlib import Path

from remq._connect.projects import git


def is_committed(project: Path, file: Path) -> bool:
    return bool(git(project, "ls-files", "--", str(file)))


def exclude(project: Path, name: str) -> Path | None:
    """The file that this changed, if one had to change."""
    listed = _list_of(project)
    if listed is None or git(project, "check-ignore", name):
        return None
    with suppress(OSError):
        listed.parent.mkdir(exist_ok=True)
        with listed.open("ab") as file:
            file.write(_entry(name))
        return listed
    return None


def include(project: Path, name: str) -> None:
    with suppress(OSError):
        if (listed := _list_of(project)) and _entry(name) in (text := listed.read_bytes()):
            listed.write_bytes(text.replace(_entry(name), b""))


def _list_of(project: Path) -> Path | None:
    path = git(project, "rev-parse", "--git-path", "info/exclude")
    return project / path if path else None


def _entry(name: str) -> bytes:
    return f"\n# Added by `remq connect`\n/{name}\n".encode()
