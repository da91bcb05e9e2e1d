"""What a forked child does with the engine that it inherits: it leaves it to the parent."""

import ctypes
import os
import socket
import stat
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet

from remq._per_process import after_fork, this_process

_started_in: set[tuple[int, int]] = set()
_sockets: set[str] = set()
_index_folders: set[Path] = set()
_services: WeakSet[object] = WeakSet()


def note_engine(private_socket: Path, index_folder: Path) -> None:
    """Call it before an engine starts, since another thread may fork at any moment."""
    _started_in.add(this_process())
    _sockets.add(str(private_socket))
    _index_folders.add(index_folder)


def note_service(service: object) -> None:
    _services.add(service)


def may_run_an_engine() -> bool:
    """Not after a fork from a process that has run one.

    SQLite would believe that it holds the parent's locks, and the index and the embedder would
    wait for threads that no longer exist.
    """
    return _started_in <= {this_process()}


def _never_finalize() -> None:
    """Even at exit: closing a copy of the ledger or the index would write its stale state."""
    for service in _services:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(service))


def _let_go() -> None:
    """Give up the parent's listener, its accepted connections and its index's file locks.

    Otherwise, once the parent is gone, calls would wait at a socket that nobody reads, and the
    next owner could not open the index.
    """
    if not _sockets:
        return
    timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(None)  # or looking at a socket would make it non-blocking
    null = os.open(os.devnull, os.O_RDWR)
    with suppress(OSError):
        for link in list(Path("/dev/fd").iterdir()):
            with suppress(OSError):
                if _is_the_engines(link):
                    # Not closed: an inherited object may yet close this number.
                    os.dup2(null, int(link.name), inheritable=False)
    os.close(null)
    socket.setdefaulttimeout(timeout)


def _is_the_engines(link: Path) -> bool:
    descriptor = int(link.name)
    if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
        return any(map(link.readlink().is_relative_to, _index_folders))
    found = socket.SocketType(fileno=descriptor)
    try:
        return found.getsockname() in _sockets
    finally:
        found.detach()


after_fork(_never_finalize)
after_fork(_let_go)
