"""How far each log has been learned. It outlasts the hook server, so the log is its own spool."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from memory_ops.models.ids import digest, now
from remq._connect.files import replace_file


class Progress(BaseModel):
    agent: str
    log: Path | None
    cwd: Path
    """Where the session began, which decides its project."""
    heard_at: datetime = Field(default_factory=now)
    pending: bool = False
    starts: dict[str, int] = {}
    """Where each session's last run begins. Those before it are sent, and no longer change."""
    skip: int = 0
    """The log's size when it was last heard of with capture off."""
    problem: str | None = None

    def save(self, folder: Path) -> None:
        if self.log:
            (folder / "logs").mkdir(exist_ok=True)
            replace_file(_file(folder, self.log), self.model_dump_json().encode())

    def forget(self, folder: Path) -> None:
        if self.log:
            _file(folder, self.log).unlink(missing_ok=True)


def progress_of(folder: Path, log: Path) -> Progress | None:
    return _read(_file(folder, log))


def all_progress(folder: Path) -> Iterator[Progress]:
    return filter(None, map(_read, folder.glob("logs/*.json")))


def _file(folder: Path, log: Path) -> Path:
    return folder / "logs" / f"{digest(str(log.resolve()))[:32]}.json"


def _read(file: Path) -> Progress | None:
    with suppress(FileNotFoundError, ValidationError):
        return Progress.model_validate_json(file.read_bytes())
    return None
