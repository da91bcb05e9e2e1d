"""Which project a folder belongs to, and what its workspace is called."""

import re
import subprocess
from pathlib import Path

from memory_ops.models.ids import digest

_NAME_CHARS = 100


def project_of(folder: Path) -> Path:
    """The main checkout of the repository that it is in; outside one, the folder itself."""
    return (repository_of(folder) or (folder.resolve(),))[0]


def repository_of(folder: Path) -> tuple[Path, Path] | None:
    """The main checkout, and the place of `folder` in it. They differ from the plain paths in a
    linked worktree. A submodule counts as part of the repository around it."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        if root == Path.home().resolve():  # a repository of dotfiles is no project
            return None
        if (main := _main_checkout(root)) is not None:
            return main, main / folder.relative_to(root)
    return None


def own_workspace(project: Path) -> str:
    """Two projects of one name stay apart."""
    return f"{_fit_for_a_name(project.name)}-{digest(str(project))[:6]}"


def team_workspace(project: Path) -> str:
    """The same for each clone, whatever its folder is called: the remote's path."""
    remote = git(project, "config", "remote.origin.url") or ""
    path = re.sub(r"^(?:\w+://[^/]*|[^/]*:)|(?:\.git)?/*$", "", remote)
    parts = path.strip("/").split("/")
    if remote.startswith(("/", ".", "file:")):  # a disk that each mounts in a place of their own
        parts = parts[-2:]
    elif len(parts) > 2 and parts[0] in ("scm", "v3"):  # Bitbucket's HTTPS, Azure DevOps' SSH
        parts = parts[1:]
    return _fit_for_a_name("-".join(part for part in parts if part != "_git") or project.name)


def git(project: Path, *arguments: str) -> str | None:
    """What it prints, or None if it fails or isn't installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=project, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").strip()


def _main_checkout(root: Path) -> Path | None:
    try:
        if (root / ".git").is_dir():
            return root
        own = root / (root / ".git").read_text().removeprefix("gitdir:").strip()
        if not (own / "commondir").exists():
            return None if "modules" in own.parts else root
        common = (own / (own / "commondir").read_text().strip()).resolve()
    except (OSError, ValueError):
        return None
    return common.parent if common.name.startswith(".") else common


def _fit_for_a_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:_NAME_CHARS] or "project"
