"""The hook server: one process for all of a user's sessions, which ends when they are idle.

The first hook starts it, in its folder and with the listening socket as standard input.
"""

import json
import logging
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from memory_ops.models.plain_json import plain_json
from remq import _hook
from remq._connect import connections
from remq._connect.agents import AGENTS, Agent
from remq._connect.connections import Connections, Target
from remq._connect.control import STOP
from remq._connect.destination import Destination
from remq._connect.events import Event
from remq._connect.progress import Progress, all_progress, progress_of
from remq._connect.session import Link, Session, complain
from remq._runtime.signals import stop_requests

_IDLE_SECONDS = 30 * 60
_TICK_SECONDS = 0.25
_JSON_DEPTH = 64


class HookServer:
    def __init__(self, folder: Path, listener: socket.socket, stop: threading.Event) -> None:
        self._folder, self._listener, self._stop = folder, listener, stop
        self._lock = threading.Lock()
        self._sessions: dict[Path | str, Session] = {}
        self._destinations: dict[Target, Destination] = {}
        self._learning: dict[Session, threading.Thread] = {}

    def run(self) -> None:
        self._resume()
        self._listener.settimeout(_TICK_SECONDS)
        heard_at = time.monotonic()
        while not self._stop.is_set() and time.monotonic() < heard_at + _IDLE_SECONDS:
            with suppress(TimeoutError):
                hook, _ = self._listener.accept()
                heard_at = time.monotonic()
                threading.Thread(target=self._serve, args=(hook,), daemon=True).start()
            if not (self._folder / _hook.SOCKET).exists():  # the data folder has been removed
                break
            self._tend()
        self._listener.close()
        for destination in list(self._destinations.values()):
            destination.close()

    def _resume(self) -> None:
        for progress in all_progress(self._folder):
            if not (progress.log and progress.log.exists()):
                progress.forget(self._folder)
            elif progress.pending:
                self._sessions[progress.log] = Session(self._folder, progress)

    def _serve(self, hook: socket.socket) -> None:
        with hook, hook.makefile("rb") as stream, suppress(OSError):
            header = stream.readline()
            if header == STOP:
                self._stop.set()
                hook.detach()  # it closes as this process ends, which the caller waits for
                return
            try:
                name, manner = header.decode().split()
                told = json.loads(stream.read().decode("utf-8-sig", "replace"))
                event = Event.model_validate(plain_json(told, _JSON_DEPTH))
                self._answer(hook, AGENTS[name], event, is_asked=manner == "ask")
            except Exception as error:  # noqa: BLE001 (the agent goes on without an answer)
                complain("An event got no answer", error)
            hook.sendall(b"\n")

    def _answer(self, hook: socket.socket, agent: Agent, event: Event, *, is_asked: bool) -> None:
        known = connections.read(self._folder)
        session = self._session(known, agent, event)
        if session is None:
            return
        if known.switched_off(event.cwd) or known.switched_off(session.progress.cwd):
            session.note_while_off()
        elif link := self._link(known, session):
            session.note(event, link)
            if is_asked and (answer := session.answer(event, link)):
                try:
                    hook.sendall(json.dumps(answer).encode())
                except OSError:  # the hook has given up
                    session.note_unheard()

    def _session(self, known: Connections, agent: Agent, event: Event) -> Session | None:
        log = event.log(agent)
        key = log or event.session_id
        with self._lock:
            if key not in self._sessions:
                progress = progress_of(self._folder, log) if log else None
                progress = progress or Progress(agent=agent.name, log=log, cwd=event.cwd)
                if not known.find(agent.name, progress.cwd):
                    return None
                self._sessions[key] = Session(self._folder, progress)
            return self._sessions[key]

    def _link(self, known: Connections, session: Session) -> Link | None:
        cwd = session.progress.cwd
        if known.switched_off(cwd) or not (found := known.find(session.agent.name, cwd)):
            return None
        project, target = found[0], found[1].target
        server = Target(url=target.url, api_key=target.api_key)
        with self._lock:
            if server not in self._destinations:
                self._destinations[server] = Destination(self._folder, server, known.settings)
        pauses = [pause for _, pause in known.pauses_in(cwd)]
        since, workspace = found[1].since.get(session.agent.name), target.workspace_for(project)
        return Link(self._destinations[server], target, workspace, pauses, since)

    def _tend(self) -> None:
        """Learn the logs that are due, and let go of sessions that have long been silent."""
        self._learning = {its: each for its, each in self._learning.items() if each.is_alive()}
        with self._lock:
            for key, session in list(self._sessions.items()):
                if session in self._learning:
                    continue
                if session.due_at is not None and session.due_at <= time.monotonic():
                    session.due_at = None
                    thread = threading.Thread(target=self._learn, args=(session,), daemon=True)
                    self._learning[session] = thread
                    thread.start()
                elif session.due_at is None and session.heard_at + _IDLE_SECONDS < time.monotonic():
                    del self._sessions[key]

    def _learn(self, session: Session) -> None:
        session.learn(self._link(connections.read(self._folder), session))


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.WARNING)  # the engine raises the root's level
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or a child could keep the socket listening
    with stop_requests() as stop:
        HookServer(Path.cwd(), listener, stop).run()


if __name__ == "__main__":
    main()
