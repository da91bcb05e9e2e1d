"""Codex's rollouts: Responses items, among events that tell how each command ended."""

import re
import shlex
from typing import Any

from memory_ops.models.dialects import responses
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    dig,
    exit_code,
    fields_of,
    first,
    items_of,
    word,
)
from memory_ops.models.messages import Message
from memory_ops.models.unread import note_unread
from memory_ops.traces.sessions.session import Log, Session, command_result, typed

_BOOKKEEPING = {
    *("compacted", "ghost_snapshot", "inter_agent_communication", "token_usage_record"),
    *("inter_agent_communication_metadata", "turn_context", "world_state", "agent_message"),
}
_KINDS = {"session_meta", "response_item", "event_msg", "turn_context"}
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output|Script)\b.*\n){1,6}"
    r"Output:\n?"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})")
_FAILED_INSIDE = re.compile(r'^Script failed|"exit_code": ?-?[1-9]')
_REFUSED = re.compile(
    r"(?:\w+ (?:verification )?failed\b|failed (?:to|in) |execution error|unsupported call"
    r"|aborted\b|(?:\w+ ){1,2}rejected\b)"
)
_SCRIPTED_TOOL = re.compile(r"\btools\.(\w+)")
_TIME_ORDERED_ID = re.compile(r"[\da-f]{8}-[\da-f]{4}-7")


class Codex(Log):
    format = "Codex"

    def __init__(self) -> None:
        super().__init__()
        self._meta: Fields = {}
        self._ancestors: set[str] = set()
        self._in_copied_turn = False
        self._calls: dict[str, Message] = {}
        self._results: dict[str, Message] = {}
        self._endings: dict[str, Fields] = {}
        self._ended_late = False
        self._script: str | None = None
        """The call of a script that only runs commands, while it is under way."""

    @staticmethod
    def matches(line: Fields) -> bool:
        if word(line.get("type")) in _KINDS:
            return isinstance(line.get("payload"), dict)
        # The first versions wrote a bare header, and then bare items.
        return line.keys() - {"git"} == {"id", "timestamp", "instructions"}

    def add(self, line: Fields) -> None:
        kind, payload = word(line.get("type")), fields_of(line.get("payload")) or line
        if kind == "session_meta" or (not kind and self.matches(line)):
            self._begin(payload)
        elif self._is_copied(line, payload) or kind in _BOOKKEEPING or "record_type" in line:
            return
        elif kind == "event_msg":
            self._event(fields_of(payload.get("item")) or payload, line.get("timestamp"))
        elif payload.get("role") or responses.matches(payload):
            self._item(payload, line.get("timestamp"))
        elif word(payload.get("type")) not in _BOOKKEEPING:
            note_unread("line", payload.get("type") or line.get("type"))

    @property
    def _session(self) -> Session:
        return self.session(self._meta.get("id"))

    def _begin(self, meta: Fields) -> None:
        if str(meta.get("id")) not in self._ancestors:
            self._meta, self._ancestors, self._in_copied_turn = meta, set(), False
            self._calls, self._results, self._endings = {}, {}, {}
            self._session.cwd = meta.get("cwd")
        if parent := meta.get("forked_from_id"):
            self._ancestors.add(str(parent))

    def _is_copied(self, line: Fields, payload: Fields) -> bool:
        """A fork starts with its parent's history, whose calls count in the parent's run."""
        start, ordinal = self._meta.get("subagent_history_start_ordinal"), line.get("ordinal")
        if isinstance(start, int) and isinstance(ordinal, int):
            return ordinal < start
        turn, own = word(payload.get("turn_id")), word(self._meta.get("id"))
        if self._ancestors and _TIME_ORDERED_ID.match(turn) and _TIME_ORDERED_ID.match(own):
            self._in_copied_turn = turn[:13] < own[:13]
        return self._in_copied_turn

    def _item(self, item: Fields, time: Any) -> None:
        role = word(item.get("role"))
        if role in ("developer", "system"):
            return  # the program's own instructions
        if role == "user":
            item = item | {"content": typed(item.get("content"))}
        for each in responses.messages(item):
            if each["role"] == "tool":
                self._answer(each, time)
                continue
            message = self._session.put(None, each, time)
            for call in message.tool_calls:
                self._calls[str(call.id)] = message
                used = _SCRIPTED_TOOL.findall(str(call.arguments)) if call.name == "exec" else []
                self._script = call.id if set(used) == {"exec_command"} else None

    def _answer(self, said: Fields, time: Any) -> None:
        link = str(said["tool_call_id"])
        if link == self._script:
            self._script = None
        if link in self._calls and not self._calls[link].tool_calls:
            return  # a script, whose commands stand in its place
        said |= _outcome(Message.model_validate(said).content)
        ending = self._endings.pop(link, {})
        if ending.get("is_error") and not said["is_error"]:
            said |= ending
        if self._ended_late and link in self._calls and _only_waits(self._calls[link]):
            # The outcome is that of the command that it waited for, which has it already.
            said["is_error"] = self._ended_late = False
        self._results[link] = self._session.put(None, said, time)

    def _event(self, event: Fields, time: Any) -> None:
        link, code = str(first(event, "call_id", "id")), exit_code(event.get("exit_code"))
        if word(event.get("type")) not in ("exec_command_end", "commandexecution"):
            outcome = fields_of(event.get("result"))
            if (
                word(event.get("status")) in ("failed", "declined")
                or event.get("success") is False
                or "err" in outcome
                or dig(outcome, "ok", "is_error")
            ):
                self._endings[link] = {"is_error": True}
            return
        if code is None:
            return
        ending = command_result(str(first(event, "aggregated_output", "stderr") or ""), code)
        if answered := self._results.get(link):  # it was still running when its call returned
            said = ending | {"tool_call_id": link}
            self._results[link] = self._session.put(answered.id, said, answered.time)
            self._ended_late = True
        elif link in self._calls:
            self._endings[link] = ending
        elif self._script:
            self._calls[self._script].tool_calls = []
            command = shell_line(list(map(str, items_of(event.get("command")))))
            call = {"id": link, "name": "exec_command", "arguments": {"cmd": command}}
            self._session.put(None, {"role": "assistant", "tool_calls": [call]}, time)
            self._session.put(None, ending | {"tool_call_id": link}, time)


def _outcome(text: str) -> Fields:
    body = fields_of(decoded(text))
    if (code := exit_code(dig(body, "metadata", "exit_code"))) is not None:
        return command_result(str(body.get("output") or ""), code)
    if not (header := _HEADER.match(text)):
        return {"is_error": True} if _REFUSED.match(text) else {}
    output = text[header.end() :]
    if exited := _EXIT_CODE.search(header[0]):
        return command_result(output, int(exited[1]))
    has_failed = header[0].startswith("Script") and _FAILED_INSIDE.search(text)
    if running := re.search(r"Process running.*\n", header[0]):
        return {"content": running[0] + output, "is_error": False}
    return {"content": output, "is_error": True if has_failed else None}


def _only_waits(said: Message) -> bool:
    return any(call.name == "write_stdin" for call in said.tool_calls)


def shell_line(words: list[str]) -> str:
    """Without the shell that Codex starts to run it."""
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
