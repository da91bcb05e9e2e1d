"""Looking for the hook server from outside, and stopping it."""

import socket
from contextlib import chdir, suppress
from pathlib import Path

from remq import _hook

STOP = b"stop\n"
_STOP_SECONDS = 20


def stop_server(folder: Path) -> None:
    """The next event starts one with the present code and settings, which takes up its work."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as server:
        (folder / _hook.UNANSWERED).unlink(missing_ok=True)
        server.settimeout(_STOP_SECONDS)
        with chdir(folder):
            server.connect(_hook.SOCKET)
        server.sendall(STOP)
        server.recv(1)
