"""What a hook is told, in the terms of the agent's log, since memory is learned from that."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from memory_ops.models.dialects.values import Fields, dig, fields_of, first
from memory_ops.models.messages import Message, ToolCall
from memory_ops.traces.sessions.claude_code import ClaudeCode
from memory_ops.traces.sessions.codex import Codex
from memory_ops.traces.sessions.gemini_cli import GeminiCli
from memory_ops.traces.sessions.logs import messages_in
from memory_ops.traces.sessions.session import command_result
from remq._connect.agents import Agent


class Event(BaseModel):
    hook_event_name: str
    session_id: str
    cwd: Path
    transcript_path: str | None = None
    agent_id: str | None = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    tool_response: Any = None
    error: str | None = None
    is_interrupt: bool | None = None

    def log(self, agent: Agent) -> Path | None:
        if not self.transcript_path:
            return None
        path = self.cwd / Path(self.transcript_path).expanduser()
        if self.agent_id and agent.reader is ClaudeCode:
            return path.with_suffix("") / "subagents" / f"agent-{self.agent_id}.jsonl"
        return path

    def call(self, agent: Agent, history: Sequence[Message]) -> ToolCall:
        name, arguments = self.tool_name, self.tool_input
        if agent.reader is Codex:  # its hooks have other names for its tools than its model has
            for call in (call for message in history for call in message.tool_calls):
                if call.id == self.tool_use_id and call.name != "exec":
                    return call
            if name == "Bash":
                name, arguments = "exec_command", {"cmd": dig(arguments, "command")}
        return ToolCall(id=self.tool_use_id or "call", name=name, arguments=arguments)

    def result(self, agent: Agent, call: ToolCall, latest_lines: Iterable[Fields]) -> Message:
        """The log has it only after the hook."""
        response = self.tool_response
        if self.error is not None:
            said: Fields = {"content": self.error, "is_error": not self.is_interrupt}
        elif agent.reader is GeminiCli:
            said = _read_as_logged(call, fields_of(response))
        elif (code := self._exit_code(latest_lines)) is not None:
            said = command_result(str(response), code)
        elif "stdout" in fields_of(response):
            streams = (response["stdout"], response.get("stderr"))
            said = command_result("\n".join(map(str, filter(None, streams))), 0)
        else:
            said = {"content": response}
        return Message.model_validate(said | {"role": "tool", "tool_call_id": call.id})

    def _exit_code(self, lines: Iterable[Fields]) -> int | None:
        for line in lines:
            ending = fields_of(dig(line, "payload", "item") or line.get("payload"))
            is_ours = first(ending, "call_id", "id") == self.tool_use_id
            if is_ours and isinstance(code := ending.get("exit_code"), int):
                return code
        return None


def _read_as_logged(call: ToolCall, response: Fields) -> Fields:
    told = {"output": response.get("llm_content"), "error": dig(response, "error", "message")}
    logged = {"name": call.name, "result": [{"functionResponse": {"response": told}}]}
    result = messages_in(GeminiCli(), [{"type": "gemini", "toolCalls": [logged]}])[-1]
    return {"content": result.content, "is_error": result.is_error}
