"""What a coding agent waits for at each event, with a warm hook server."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from unittest.mock import patch

from benchmarks.speed.stage import Stage
from benchmarks.speed.timing import WARM_UP, Result, ratio
from remq import Remq, _hook
from remq._connect.connections import folder_in
from remq._connect.control import stop_server
from tests.support.replayed_agents import ClaudeCode, make_repository
from tests.support.rig import eventually

_ROUNDS = 100
_SHORT, _LONG = 50, 5_000  # turns
_NOTE = {"when_to_use": "Publishing a release of the shop", "content": "Tag it first."}


def hooks(stage: Stage) -> Iterator[Result]:
    home = Path(mkdtemp(dir=stage.room("hooks")))
    project, folder = make_repository(home / "shop"), folder_in(home / "data")
    with Remq(data_dir=home / "data") as memory:
        memory.add_memories("w", [_NOTE], wait=True)
    with patch.dict(os.environ, HOME=str(home)):
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        options = ["-w", "w", "--data-dir", home / "data", "--no-past-logs"]
        connect = [sys.executable, "-m", "remq", "connect", "claude-code", *options]
        subprocess.run(connect, cwd=project, check=True, stdout=subprocess.DEVNULL)
        short, long = _session(project, _SHORT), _session(project, _LONG)
        [command] = ClaudeCode(project).commands("PreToolUse")
    stage.callback(stop_server, folder)

    prompt = _event(short, "UserPromptSubmit", prompt="Publish a release of the shop")
    eventually(lambda: _run(command, prompt), pause=1)
    call = {"tool_name": "Bash", "tool_input": {"command": "make release"}}
    before, later = (_event(session, "PreToolUse", **call) for session in (short, long))
    for name, event in (("a prompt", prompt), ("a call", before)):
        bare, hook, server = _in_turns(
            # With no `site`, which doubles a start in a virtual environment, and with no shell.
            lambda: subprocess.run([sys.executable, "-I", "-S", "-c", ""], check=True),
            lambda event=event: _run(command, event),
            lambda event=event: _ask(folder, event),
        )
        measure = f"A hook at {name}, less the server's {server:.1f} ms, against a bare Python"
        yield ratio(measure, hook - server, bare, at_most=3)
    early, late = _in_turns(lambda: _ask(folder, before), lambda: _ask(folder, later))
    yield ratio(f"The server at a call after {_LONG:,} turns, against {_SHORT}", late, early)
    if complaints := (folder / _hook.SERVER_LOG).read_text():
        raise SystemExit(f"The hook server did not answer every event:\n{complaints}")


def _session(project: Path, turns: int) -> ClaudeCode:
    session = ClaudeCode(project, hooked=False)
    for number in range(turns):
        session.prompt(f"Build part {number}")
        session.run(f"make part-{number}", "Compiled a file.\n" * 50)
        session.finish()
    return session


def _event(session: ClaudeCode, name: str, **fields: object) -> bytes:
    about = {"session_id": session.id, "transcript_path": str(session.log), "cwd": str(session.cwd)}
    return json.dumps(about | {"hook_event_name": name} | fields).encode()


def _run(command: str, event: bytes) -> bytes:
    return subprocess.run(command, shell=True, input=event, capture_output=True, check=True).stdout


def _ask(folder: Path, event: bytes) -> None:
    with socket.socket(socket.AF_UNIX) as server, chdir(folder):
        server.connect(_hook.SOCKET)
        server.sendall(b"claude-code ask\n" + event)
        server.shutdown(socket.SHUT_WR)
        server.recv(65_536)


def _in_turns(*actions: Callable[[], object]) -> list[float]:
    """The median of each, in milliseconds."""
    taken: list[list[float]] = [[] for _ in actions]
    for _ in range(WARM_UP + _ROUNDS):
        for action, times in zip(actions, taken, strict=True):
            started = time.perf_counter()
            action()
            times.append(1_000 * (time.perf_counter() - started))
    return [median(times[WARM_UP:]) for times in taken]
