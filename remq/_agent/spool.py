"""Items on disk, from before they are first sent until the gateway has them.

Each item is a file that is named for its owner, and an owner holds a lock for as long as it lives.
Whoever can take that lock adopts the files by renaming them, so one process sends each.
"""

import json
import logging
import os
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from memory_ops.models.errors import SettingsError
from memory_ops.models.ids import digest
from remq._agent.items import Item, stored_name
from remq._runtime.folder import is_own, make_private, user_id

# Not `warnings`, which a program may have turned into exceptions.
log = logging.getLogger("remq")

_MB = 1024 * 1024
_DISK_BYTES = 64 * _MB
_MEMORY_BYTES = 32 * _MB
_BLOCK_BYTES = 4096
_KEPT_DAYS = 30
_WARN_SECONDS = 600
_IN_MEMORY = "Runs and tool calls wait in memory, and are lost if this process ends first"
_NAME = re.compile(r"(\w+)\.(\d+)\.(run|score|call)\.(\w+)\.(\w+)\.(\d+)\.json", re.ASCII)


class Destination(NamedTuple):
    """Items go only to the server and with the key that they were meant for."""

    data_dir: Path | None
    """None for an account that has no home folder."""
    server: str
    key: str


class Label(NamedTuple):
    """A file's name: all that is needed to order, weigh and erase an item without reading it."""

    owner: str
    written_ns: int
    kind: str
    workspace: str
    user: str
    size: int

    def __str__(self) -> str:
        return ".".join(map(str, self)) + ".json"


@dataclass(eq=False)
class Entry:
    label: Label
    folder: Path | None = None
    content: bytes | None = None
    """Set instead of `folder` if the disk could not take it."""


class Spool:
    """One client's share of the spool, in one process."""

    def __init__(self, destination: Destination, most_bytes: int = _DISK_BYTES) -> None:
        data_dir, server, key = destination
        spare = f"remq-spool-{user_id()}-{_tag(str(data_dir))}"
        self._roots = [Path(os.environ.get("TMPDIR") or "/tmp", spare)]
        if data_dir:
            self._roots.insert(0, data_dir / "spool")
        self._server = _tag(server)
        self._folder_name = f"{self._server}-{_tag(key)}"
        self._most_bytes = most_bytes
        self._owner = secrets.token_hex(8)
        self._changing = threading.RLock()
        self._locks: dict[Path, FileLock] = {}
        self._in_memory: set[Entry] = set()
        self._memory_bytes = self._allowance = self._written_ns = 0
        self._full_until = 0.0
        self._warned_at: dict[str, float] = {}

    def put(self, item: Item) -> Entry | None:
        content = json.dumps(vars(item)).encode()
        tags = _tag(item.workspace), _tag(item.body.get("user"))
        with self._changing:
            self._written_ns = max(time.time_ns(), self._written_ns + 1)
            entry = Entry(Label(self._owner, self._written_ns, item.kind, *tags, len(content)))
            entry.folder = self._write(entry.label, content)
            if entry.folder is None:
                if self._memory_bytes + len(content) > _MEMORY_BYTES:
                    self._warn("Runs and tool calls for Remq are being dropped: too many wait")
                    return None
                entry.content = content
                self._in_memory.add(entry)
                self._memory_bytes += len(content)
        return entry

    def read(self, entry: Entry) -> Item | None:
        """None if it was erased, or was cut short by a kill or a power failure."""
        try:
            content = entry.content
            if entry.folder:
                content = (entry.folder / str(entry.label)).read_bytes()
            if content is None:
                return None
            item = Item(**json.loads(content))
            shape = item.kind, type(item.workspace), type(item.body), type(item.began + item.ended)
            if shape == (entry.label.kind, str, dict, float):
                return item
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, RecursionError, PermissionError, IsADirectoryError):
            pass
        log.warning("A file in Remq's spool cannot be read, and is dropped: %s", entry.label)
        return None

    def remove(self, entry: Entry) -> None:
        if entry.folder:
            _unlink(entry.folder / str(entry.label))
        with self._changing:
            if entry in self._in_memory:
                self._in_memory.remove(entry)
                self._memory_bytes -= entry.label.size
                entry.content = None

    def has_items(self) -> bool:
        return any(next(_labels(folder), None) for folder in self._folders(self._folder_name))

    def adopt(self) -> list[Entry]:
        """Take over what ended processes and closed clients have left."""
        adopted = []
        for folder in self._folders(self._folder_name):
            for owner in {label.owner for label in _labels(folder)} - {self._owner}:
                # The usual error is a timeout: its owner lives.
                with suppress(OSError), _lock(folder, owner).acquire(blocking=False):
                    self._own(folder)
                    for label in [each for each in _labels(folder) if each.owner == owner]:
                        entry = Entry(label._replace(owner=self._owner), folder)
                        # Two processes may have written in the same tick of the clock.
                        while (folder / str(entry.label)).exists():
                            later = entry.label._replace(written_ns=entry.label.written_ns + 1)
                            entry = replace(entry, label=later)
                        (folder / str(label)).rename(folder / str(entry.label))
                        adopted.append(entry)
                    _unlink(folder / f"{owner}.lock")
        return adopted

    def purge(self, workspace: str, user: str | None) -> None:
        """Remove a workspace's items, or one user's, whichever process and key they belong to."""
        tags = _tag(workspace), user and _tag(stored_name(user))

        def matches(label: Label) -> bool:
            return label.workspace == tags[0] and (user is None or label.user == tags[1])

        with self._changing:
            for entry in [each for each in self._in_memory if matches(each.label)]:
                self.remove(entry)
        for folder in self._folders(f"{self._server}-*"):
            for _ in range(2):  # a file that is being adopted has another name the second time
                for label in filter(matches, _labels(folder)):
                    _unlink(folder / str(label))

    def tidy(self) -> None:
        """Remove old items, whose server or key may be gone for good, and dead owners' locks."""
        oldest = time.time_ns() - _KEPT_DAYS * 86_400 * 10**9
        for folder in self._folders("*"):
            if old := [label for label in _labels(folder) if label.written_ns < oldest]:
                log.warning("%d item(s) unsent for %d days are dropped", len(old), _KEPT_DAYS)
            for label in old:
                _unlink(folder / str(label))
            for path in folder.glob("*.lock"):
                with suppress(OSError), _lock(folder, path.stem).acquire(blocking=False):
                    path.unlink()

    def release(self) -> None:
        """Leave what remains to the next client."""
        with self._changing:
            for folder in list(self._locks):
                _unlink(folder / f"{self._owner}.lock")
                self._locks.pop(folder).release()

    def _write(self, label: Label, content: bytes) -> Path | None:
        if not self._has_room(_blocks(label)):
            self._warn(f"Remq's spool is full ({self._most_bytes // _MB} MB). {_IN_MEMORY}")
            return None
        trouble = None
        for root in self._roots:
            try:
                self._write_in(root / self._folder_name, label, content)
            except (OSError, SettingsError) as error:
                trouble = trouble or f"Remq cannot write to {root} ({error})."
                continue
            if trouble:
                self._warn(f"{trouble} Its spool is in {root}")
            return root / self._folder_name
        self._warn(f"{trouble} {_IN_MEMORY}")
        return None

    def _write_in(self, folder: Path, label: Label, content: bytes) -> None:
        if folder in self._locks and not folder.exists():  # someone has cleaned up
            self._locks.pop(folder).release()
        self._own(folder)
        path = folder / str(label)
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(content)
        except OSError:
            _unlink(path)
            raise

    def _own(self, folder: Path) -> None:
        with self._changing:
            if folder not in self._locks:
                folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                make_private(folder.parent)
                make_private(folder)
                lock = _lock(folder, self._owner)
                lock.acquire(timeout=1, poll_interval=0.005)  # `tidy` may hold it for a moment
                self._locks[folder] = lock

    def _has_room(self, size: int) -> bool:
        """All processes share the bound. Each looks again after a megabyte of its own."""
        if size > self._allowance and time.monotonic() >= self._full_until:
            folders = self._folders(self._folder_name)
            room = self._most_bytes - sum(_blocks(each) for f in folders for each in _labels(f))
            self._allowance = min(room, max(size, _MB))
            if room < _MB:
                self._full_until = time.monotonic() + 1
        if size > self._allowance:
            return False
        self._allowance -= size
        return True

    def _folders(self, pattern: str) -> list[Path]:
        found: list[Path] = []
        for root in self._roots:
            with suppress(OSError):
                found += root.glob(pattern) if is_own(root) else ()
        return found

    def _warn(self, message: str) -> None:
        # By its start, since an error's text names a different file each time.
        topic, now = message[:20], time.monotonic()
        if now >= self._warned_at.get(topic, -_WARN_SECONDS) + _WARN_SECONDS:
            self._warned_at[topic] = now
            log.warning("%s", message)


def _tag(name: str | None) -> str:
    return digest(name)[:16]


def _blocks(label: Label) -> int:
    return -(-label.size // _BLOCK_BYTES) * _BLOCK_BYTES


def _labels(folder: Path) -> Iterator[Label]:
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a Path for each name triples the time)
            if found := _NAME.fullmatch(name):
                owner, written_ns, kind, workspace, user, size = found.groups()
                yield Label(owner, int(written_ns), kind, workspace, user, int(size))


def _lock(folder: Path, owner: str) -> FileLock:
    return FileLock(folder / f"{owner}.lock", mode=0o600, thread_local=False)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
