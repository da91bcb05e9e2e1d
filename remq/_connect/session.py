"""One session of a coding agent: what each of its events gets, and when its log is learned."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from memory_ops.models.errors import CallerError, RemqError
from memory_ops.models.ids import digest, now
from memory_ops.models.messages import Message, ToolCall
from memory_ops.models.retrieval import Retrieval
from memory_ops.traces.failures import error_in
from memory_ops.traces.files.runs import BadRecord
from memory_ops.traces.harness import own_words
from remq._connect.agents import AGENTS
from remq._connect.connections import Pause, Target
from remq._connect.destination import Destination, send_runs
from remq._connect.events import Event
from remq._connect.progress import Progress
from remq._connect.transcript import Transcript

log = logging.getLogger(__name__)

_QUERY_CHARS, _RESULT_CHARS = 8_000, 64_000
_MAX_TOKENS = 1_500  # Claude Code takes 10,000 characters of context
_LAG_SECONDS = 1
"""A log is written a little after the hook that tells of it."""
_QUIET_SECONDS = 120
"""A turn that is interrupted, or whose agent is killed, has no event at its end."""
_RETRY_SECONDS = 30
# A call that is made again is often explained in other words.
_EXPLANATIONS = ("description", "justification")


class Link(NamedTuple):
    """A session's way to its memory, as the connections stand now."""

    destination: Destination
    target: Target
    workspace: str
    pauses: Sequence[Pause]
    since: datetime | None


class Session:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.progress, self.agent = progress, AGENTS[progress.agent]
        self.due_at: float | None = 0 if progress.pending else None
        """When the log is next to be learned."""
        self.heard_at = time.monotonic()
        self._folder, self._lock = folder, threading.Lock()
        self._transcript = self._new_transcript()
        self._sent_chars = 0
        self._shown: set[tuple[str, int]] = set()
        self._stopped: set[str] = set()
        self._prompt: Event | None = None
        self._is_memory_owed = False
        """Remq was too slow for this turn's prompt, as it may be while it starts."""

    def note(self, event: Event, link: Link) -> None:
        moment = self.agent.events[event.hook_event_name]
        self.heard_at = time.monotonic()
        # A session that is resumed may have lines left over from before.
        is_at_rest = moment == "turn_end" or (moment == "start" and self.progress.pending)
        self.due_at = self.heard_at + (_LAG_SECONDS if is_at_rest else _QUIET_SECONDS)
        if not self.progress.pending or moment == "prompt":
            self.progress.pending, self.progress.heard_at = True, now()
            self.progress.save(self._folder)
        if moment in ("prompt", "turn_end") and not event.agent_id:
            self._prompt, self._is_memory_owed = event if moment == "prompt" else None, True
        if moment == "start":
            self._shown.clear()  # it also comes when the context has been compacted
            if not link.target.url:  # so that the embedder is loaded while the user types
                link.destination.begin(lambda c: c.retrieve(link.workspace, "start", preview=True))
            self._read(link)

    def note_unheard(self) -> None:
        """The last answer didn't reach the agent."""
        self._shown.clear()
        self._is_memory_owed = True

    def note_while_off(self) -> None:
        self._prompt = None
        with self._lock, suppress(FileNotFoundError):
            self.due_at, self.progress.pending = None, False
            if self.progress.log:
                self.progress.skip = self.progress.log.stat().st_size
            self._transcript, self._sent_chars = self._new_transcript(), 0
        self.progress.save(self._folder)

    def answer(self, event: Event, link: Link) -> dict[str, Any] | None:
        name = event.hook_event_name
        match self.agent.events[name]:
            case "prompt" if text := self._memory(event, link):
                return self.agent.context(name, text)
            case "before_call" if text := self._doubt(event, link):
                return self.agent.refusal(name, text)
            case "after_call" if text := self._fix(event, link) or self._owed_memory(link):
                return self.agent.context(name, text)
        return None

    def learn(self, link: Link | None) -> None:
        """Send what is new. With no `link`, the project is no longer captured."""
        problem = None
        try:
            if link:
                self._send(link)
        except Exception as error:  # noqa: BLE001 (the log keeps it for the next try)
            problem = complain("The log is not learned yet", error)
        may_grow = link and time.monotonic() < self.heard_at + _QUIET_SECONDS
        if self.due_at is None and (problem or may_grow):
            self.due_at = time.monotonic() + (_RETRY_SECONDS if problem else 3 * _LAG_SECONDS)
        state = problem, self.due_at is not None
        if state != (self.progress.problem, self.progress.pending):
            self.progress.problem, self.progress.pending = state
            self.progress.save(self._folder)

    def _memory(self, event: Event, link: Link) -> str:
        query = _ends(own_words(event.prompt), _QUERY_CHARS).strip()
        found = _retrieve(event, link, query=query) if query else None
        self._is_memory_owed = bool(query) and found is None
        if not found or (memories := {(m.id, m.version) for m in found.memories}) <= self._shown:
            return ""
        self._shown |= memories
        return found.text

    def _owed_memory(self, link: Link) -> str:
        if not (self._prompt and self._is_memory_owed):
            return ""
        try:
            return self._memory(self._prompt, link)
        except CallerError:  # it would be refused after every call
            self._is_memory_owed = False
            raise

    def _doubt(self, event: Event, link: Link) -> str:
        history = self._read(link)
        call = event.call(self.agent, history)
        if (key := _key(call)) in self._stopped:
            return ""
        while history and history[-1].tool_calls:  # the log may have this call already
            history.pop()
        options = _about_the_run(event, link)
        options["messages"] = history or None
        check = link.destination.ask(
            lambda client: client.check_call(link.workspace, call.name, call.arguments, **options)
        )
        if check and check.text:
            self._stopped.add(key)
        return check.text if check else ""

    def _fix(self, event: Event, link: Link) -> str:
        call = event.call(self.agent, self._read(link))
        lines = list(self._transcript.latest_lines) if self._transcript else []
        result = event.result(self.agent, call, lines)
        result.content = _ends(result.content, _RESULT_CHARS)
        if not error_in(result.content, result.is_error, call.arguments):
            return ""
        messages = [Message(role="assistant", tool_calls=[call]), result]
        found = _retrieve(event, link, messages=messages, kinds=["task"])
        return found.text if found else ""

    def _read(self, link: Link) -> list[Message]:
        with self._lock:
            if self._transcript is None:
                return []
            self._transcript.read()
            return self._transcript.latest(link.pauses, link.since)

    def _send(self, link: Link) -> None:
        def refuse(bad: BadRecord) -> None:
            log.warning("Run %s was refused: %s", bad.place, bad.problem)

        with self._lock:
            if self._transcript is None:
                return
            self._transcript.read()
            if (chars := self._transcript.log.chars) == self._sent_chars:
                return
            runs = list(self._transcript.runs(self.progress.starts, link.pauses, link.since))
        live = [run for run in runs if not run.is_past]
        send_runs(link.destination.client(), link.target, link.workspace, live, refuse)
        self._sent_chars = chars
        self.progress.starts |= {run.session: run.start for run in runs}
        self.progress.save(self._folder)

    def _new_transcript(self) -> Transcript | None:
        path = self.progress.log
        return Transcript(self.agent.reader, path, self.progress.skip) if path else None


def complain(consequence: str, error: Exception) -> str:
    """Only Remq's own messages are sure to hold none of the user's text."""
    reason = str(error) if isinstance(error, RemqError) else type(error).__name__
    log.warning("%s: %s", consequence, reason)
    return reason


def _retrieve(event: Event, link: Link, **asked: Any) -> Retrieval | None:
    options = _about_the_run(event, link) | asked
    return link.destination.ask(
        lambda client: client.retrieve(link.workspace, max_tokens=_MAX_TOKENS, **options)
    )


def _about_the_run(event: Event, link: Link) -> dict[str, Any]:
    return {"run_id": event.session_id, "user": link.target.user}


def _key(call: ToolCall) -> str:
    arguments = call.arguments
    if isinstance(arguments, dict):
        arguments = {name: value for name, value in arguments.items() if name not in _EXPLANATIONS}
    return digest([call.name, arguments])


def _ends(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[: chars // 2]}\n{text[-chars // 2 :]}"
