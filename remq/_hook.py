"""The hook of a coding agent: hands its event to the hook server, and prints the answer.

    python -I -S _hook.py FOLDER AGENT [--no-wait]

It runs around each of the agent's calls, so it imports only modules written in C, and parses
nothing. Whatever goes wrong, it prints nothing and exits with 0.
"""

import _socket
import posix
import sys
import time

SOCKET, STARTED, UNANSWERED, SERVER_LOG = "server.sock", "started", "unanswered", "server.log"
"""The files in FOLDER. The times of the middle two say when that last happened."""

COLD_SECONDS = 15
"""For how long after a start an answer is worth waiting for."""
WAIT_SECONDS = 4
REST_SECONDS = 30
"""For how long after a failure nothing is waited for."""


def main(folder: str, agent: str, *options: str) -> None:
    event = sys.stdin.buffer.read()
    posix.chdir(folder)  # a socket's path holds only a hundred bytes
    resting = _age(UNANSWERED) < REST_SECONDS
    try:
        server = _connected() or (None if resting else _started())
        if server is None:
            return
        waits = not (resting or options)
        server.settimeout(0.2 if resting else COLD_SECONDS if _is_cold() else WAIT_SECONDS)
        server.sendall(f"{agent} {'ask' if waits else 'tell'}\n".encode() + event)
        server.shutdown(_socket.SHUT_WR)
        if waits:
            sys.stdout.buffer.write(_answer(server))
            sys.stdout.buffer.flush()
            if posix.access(UNANSWERED, posix.F_OK):
                posix.unlink(UNANSWERED)
    except OSError:
        if not resting:
            touch(UNANSWERED)


def touch(path: str) -> None:
    posix.close(posix.open(path, posix.O_CREAT | posix.O_WRONLY, 0o600))
    posix.utime(path)


def _age(path: str) -> float:
    try:
        return abs(time.time() - posix.stat(path).st_mtime)
    except FileNotFoundError:
        return float("inf")


def _is_cold() -> bool:
    return _age(STARTED) < COLD_SECONDS


def _connected() -> _socket.socket | None:
    server = _socket.socket(_socket.AF_UNIX)
    server.settimeout(WAIT_SECONDS)
    try:
        server.connect(SOCKET)
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    return server


def _started() -> _socket.socket | None:
    """The server is given a socket that already listens, so no event is lost while it loads,
    and whoever waits learns at once if it dies."""
    import fcntl
    import os
    import subprocess

    with open(SERVER_LOG, "ab") as log:  # noqa: PTH123 (pathlib is slow to import)
        fcntl.flock(log, fcntl.LOCK_EX)
        try:
            if server := _connected():  # another hook was quicker
                return server
            if os.access(SOCKET, os.F_OK):
                posix.unlink(SOCKET)
            listener = _socket.socket(_socket.AF_UNIX)
            listener.bind(SOCKET)
            listener.listen(128)
            touch(STARTED)
            log.truncate(0)
            subprocess.Popen(
                [sys.executable, "-E", "-P", "-m", "remq._connect.server"],
                stdin=listener.fileno(),
                stdout=log,
                stderr=log,
                # One project's variables must not decide where every project's memory goes.
                env={k: v for k, v in os.environ.items() if not k.upper().startswith("REMQ_")},
                start_new_session=True,
            )
            server = _connected()
            listener.close()
            return server
        finally:
            fcntl.flock(log, fcntl.LOCK_UN)


def _answer(server: _socket.socket) -> bytes:
    """It ends with a line break, so that half of one is never printed."""
    answer = b""
    server.settimeout(WAIT_SECONDS)
    while not answer.endswith(b"\n"):
        try:
            piece = server.recv(65_536)
        except TimeoutError:
            if _is_cold():
                continue
            raise
        if not piece:
            raise ConnectionResetError
        answer += piece
    return answer.strip()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    finally:
        posix._exit(0)
