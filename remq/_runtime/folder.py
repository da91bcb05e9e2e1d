"""A data folder's lock and its private socket."""

import os
import socket
import stat
from pathlib import Path

from filelock import FileLock, Timeout

from memory_ops.models.errors import SettingsError
from memory_ops.models.ids import digest
from remq._per_process import PerProcess

_LONGEST_SOCKET_PATH = 100  # sun_path holds 104 bytes on macOS and 108 on Linux


class Folder:
    def __init__(self, path: Path) -> None:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.socket = _socket_folder(path) / "owner.sock"
        except OSError as error:
            raise SettingsError(f"data_dir {path} cannot be used: {error.strerror}") from error
        self._lock = PerProcess(lambda: FileLock(path / "owner.lock", thread_local=False))

    def try_to_own(self) -> bool:
        """The system frees the lock when its process ends, however that happens."""
        try:
            self._lock().acquire(blocking=False)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._lock().release()

    def owner_listens(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0


def _socket_folder(data_dir: Path) -> Path:
    folder = data_dir / "run"
    if len(os.fsencode(folder / "owner.sock")) > _LONGEST_SOCKET_PATH or not _fits_a_url(folder):
        # Not TMPDIR, which differs between processes that must find each other.
        folder = Path("/tmp") / f"remq-{os.getuid()}-{digest(str(data_dir))[:16]}"
    make_private(folder)
    return folder


def make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if not is_own(folder):
        raise SettingsError(f"{folder} must be a folder of your own: remove it")
    folder.chmod(0o700)


def is_own(folder: Path) -> bool:
    """In a shared place, someone else may have put a folder or a link there first."""
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == user_id()


def user_id() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0  # as Windows gives for every file


def _fits_a_url(folder: Path) -> bool:
    """Celery takes the Redis socket's path as part of a URL, and offers no way to escape it."""
    return all(char.isalnum() or char in "/._-" for char in str(folder))
