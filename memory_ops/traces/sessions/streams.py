"""What `codex exec --json` and Gemini CLI's `--output-format stream-json` print.

A resumed session prints only its new turn, so its id makes no `run_id`.
"""

import shlex
from typing import Any

from memory_ops.models.dialects.values import Fields, dig, exit_code, fields_of, word
from memory_ops.models.unread import note_unread
from memory_ops.traces.sessions.codex import shell_line
from memory_ops.traces.sessions.session import Log, Session, command_result, typed

_CODEX_TOOLS = {"file_change": "changes", "web_search": "query", "todo_list": "items"}


class _Stream(Log):
    def __init__(self) -> None:
        super().__init__()
        self._begin()

    def _begin(self) -> None:
        self._session = self.sessions[str(len(self.sessions))] = Session(None)

    def _put(self, fields: Fields, time: Any = None) -> None:
        self._session.put(None, fields, time)


class CodexStream(_Stream):
    format = "Codex"

    @staticmethod
    def matches(line: Fields) -> bool:
        return line.get("type") == "thread.started"

    def add(self, line: Fields) -> None:
        item = fields_of(line.get("item")) if line.get("type") == "item.completed" else {}
        kind, failed = word(item.get("type")), word(item.get("status")) in ("failed", "declined")
        if self.matches(line):
            self._begin()
        elif kind in ("agent_message", "reasoning"):
            self._put({"role": "assistant", "content": item.get("text")})
        elif kind == "command_execution":
            code = exit_code(item.get("exit_code")) or int(failed)
            result = command_result(str(item.get("aggregated_output") or ""), code)
            self._step("exec_command", {"cmd": _unwrapped(str(item.get("command")))}, result)
        elif kind == "mcp_tool_call":
            content = dig(item, "error", "message") or dig(item, "result", "content")
            result = {"content": content, "is_error": failed or None}
            self._step(item.get("tool"), item.get("arguments"), result)
        elif key := _CODEX_TOOLS.get(kind):
            self._step(kind, {key: item.get(key)}, {"is_error": failed})
        elif item and kind != "error":
            note_unread("item", item.get("type"))

    def _step(self, name: Any, arguments: Any, result: Fields) -> None:
        self._put({"role": "assistant", "tool_calls": [{"name": name, "arguments": arguments}]})
        self._put(result | {"role": "tool"})


class GeminiStream(_Stream):
    format = "Gemini CLI"

    @staticmethod
    def matches(line: Fields) -> bool:
        return line.get("type") == "init" and line.keys() >= {"session_id", "model"}

    def add(self, line: Fields) -> None:
        kind, time, link = word(line.get("type")), line.get("timestamp"), line.get("tool_id")
        last = next(reversed(self._session.messages.values()), None)
        if self.matches(line):
            self._begin()
        elif kind == "message" and line.get("role") == "user":
            self._put({"role": "user", "content": typed(line.get("content"))}, time)
        elif kind == "message" and last and last.role == "assistant" and not last.tool_calls:
            said = {"role": "assistant", "content": f"{last.content}{line.get('content') or ''}"}
            self._session.put(last.id, said, last.time)
        elif kind == "message":
            self._put({"role": "assistant", "content": line.get("content")}, time)
        elif kind == "tool_use":
            call = line | {"id": link, "name": line.get("tool_name")}
            self._put({"role": "assistant", "tool_calls": [call]}, time)
        elif kind == "tool_result":
            # It doesn't print a command's exit code, so a success is left to the text.
            content = dig(line, "error", "message") or line.get("output")
            result = {"role": "tool", "tool_call_id": link, "content": content}
            self._put(result | {"is_error": line.get("status") == "error" or None}, time)
        elif kind not in ("error", "result"):
            note_unread("line", line.get("type"))


def _unwrapped(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    return shell_line(words) if words[1:2] in (["-c"], ["-lc"]) else command
