"""Gemini CLI's chats: a header and then messages, or in older versions one object with both.

A message is written again whenever it changes. Rewinds and patches only take things out of the
model's context, so the calls that they touch still count, with their first results.
"""

import re
from typing import Any

from memory_ops.models.dialects.values import Fields, dig, fields_of, first, items_of, word
from memory_ops.models.unread import note_unread
from memory_ops.traces.sessions.session import Log, Session, command_result, typed

_NOTICES = ("info", "warning", "error")
_WRAPPED = re.compile(r"<untrusted_context[^>\n]*>\n(.*)\n</untrusted_context>", re.S)
_OPENING = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): ", re.S)
_ABOUT_THE_PROCESS = re.compile(
    r"(Exit Code|Signal|Background PIDs|Process Group PGID|Error(?=: \(none\))): (.*)"
)


class GeminiCli(Log):
    format = "Gemini CLI"

    def __init__(self) -> None:
        super().__init__()
        self._id: Any = None

    @staticmethod
    def matches(line: Fields) -> bool:
        return {"session_id", "project_hash"} <= line.keys() or any(
            word(dig(message, "type")) == "gemini" for message in items_of(line.get("messages"))
        )

    def add(self, line: Fields) -> None:
        if self.matches(line):
            self._id = line.get("session_id")
            for message in items_of(line.get("messages")):
                self._message(fields_of(message))
        elif "$set" in line:
            # A compressed history repeats the latest messages, at times under new ids.
            if self._id and not self._session.messages:
                for message in items_of(dig(line["$set"], "messages")):
                    self._message(fields_of(message))
        elif line.keys().isdisjoint({"$rewind_to", "$patch"}):
            self._message(line)

    @property
    def _session(self) -> Session:
        return self.session(self._id)

    def _message(self, message: Fields) -> None:
        kind, time = word(message.get("type")), message.get("timestamp")
        if kind == "user":
            # The content has the files that the user mentioned pasted into it.
            content = typed(_said(first(message, "display_content", "content")))
            self._session.put(message.get("id"), {"role": "user", "content": content}, time)
        elif kind == "gemini":
            self._reply(message, time)
        elif kind not in _NOTICES:
            note_unread("line", message.get("type"))

    def _reply(self, message: Fields, time: Any) -> None:
        thoughts = [dig(thought, "description") for thought in items_of(message.get("thoughts"))]
        calls = [fields_of(call) for call in items_of(message.get("tool_calls"))]
        content = [*filter(None, thoughts), *_said(message.get("content"))]
        said = {"role": "assistant", "content": content, "tool_calls": calls}
        reply = self._session.put(message.get("id"), said, time)
        for at, call in enumerate(calls):
            if result := _result(call):
                result["tool_call_id"] = call.get("id")
                self._session.put(f"{reply.id}-{at + 1}", result, call.get("timestamp"))


def _said(content: Any) -> list[Any]:
    """Calls and results are left to `toolCalls`, which has them too."""
    parts = content if isinstance(content, list) else [content]
    return [
        dig(part, "text") or part
        for part in parts
        if part and fields_of(part).keys().isdisjoint({"function_call", "function_response"})
    ]


def _result(call: Fields) -> Fields | None:
    given, status = call.get("result"), word(call.get("status"))
    if not given and status not in ("success", "error", "cancelled"):
        return None
    parts = given if isinstance(given, list) else [given]
    answer = fields_of(next(filter(None, (dig(p, "function_response") for p in parts)), None))
    error, output = dig(answer, "response", "error"), dig(answer, "response", "output")
    content = error or output or _said(given) or answer.get("response") or ""
    failed = bool(error) or status in ("error", "cancelled")
    if isinstance(content, str):
        content = content.partition("\n\n<hook_context>")[0]
        content = _WRAPPED.sub(r"\1", content, 1) if content.startswith("<") else content
        if not failed and call.get("name") == "run_shell_command" and _OPENING.match(content):
            return _command(_OPENING.sub("", content, 1))
    return {"role": "tool", "content": content, "is_error": failed}


def _command(text: str) -> Fields:
    lines, told = text.rstrip().split("\n"), {}
    while lines and (fact := _ABOUT_THE_PROCESS.fullmatch(lines[-1])) and fact[1] not in told:
        told[fact[1]] = fact[2]
        lines.pop()
    output = "\n".join(lines).removeprefix("(empty)")
    if re.fullmatch(r"-?\d{1,10}", code := told.get("Exit Code", "")):
        return command_result(output, int(code))
    return command_result(output, 0) | {"is_error": told.get("Signal", "0") not in ("0", "(none)")}
