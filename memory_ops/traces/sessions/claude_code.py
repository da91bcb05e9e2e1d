"""Claude Code's transcripts, and what it prints with `--output-format stream-json`.

Lines count in the order of the file. A turn that was rewound still ran, and compaction only
adds a summary of what the file already holds.
"""

from typing import Any

from memory_ops.models.dialects import blocks
from memory_ops.models.dialects.values import Fields, dig, fields_of, first, word
from memory_ops.models.unread import note_unread
from memory_ops.traces.sessions.session import Log, Session, typed

_BOOKKEEPING = {
    *("agent-color", "agent-name", "agent-setting", "ai-title", "attachment", "custom-title"),
    *("attribution-snapshot", "content-replacement", "file-history-delta", "last-prompt", "mode"),
    *("file-history-snapshot", "permission-mode", "pr-link", "progress", "queue-operation"),
    *("rate_limit_event", "result", "stream_event", "summary", "system", "tag", "worktree-state"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch"),
    *("call-started", "cost-state", "tools-used"),
}
_MARKS = {"session_id", "leaf_uuid", "message_id", "parent_uuid"}
# A fork copies its parent's lines, whose calls count in the parent's run.
_NOT_SAID = ("is_meta", "is_compact_summary", "is_synthetic", "is_api_error_message", "forked_from")


class ClaudeCode(Log):
    format = "Claude Code"

    def __init__(self) -> None:
        super().__init__()
        self._tools: dict[str | None, str] = {}
        self._side_chains: dict[str, str] = {}

    @staticmethod
    def matches(line: Fields) -> bool:
        kind = word(line.get("type"))
        if kind in ("user", "assistant"):
            return "role" in fields_of(line.get("message"))
        # Each release has new types of line, and any of them may come first.
        return bool(kind and line.keys() & _MARKS)

    def add(self, line: Fields) -> None:
        kind, run_id = word(line.get("type")), self._run_id(line)
        message, attached = fields_of(line.get("message")), fields_of(line.get("attachment"))
        # What the user types while the agent is at work.
        if attached.get("type") == "queued_command":
            line, kind, message = line | attached, "user", {"content": attached.get("prompt")}
        if kind not in ("user", "assistant"):
            if kind not in _BOOKKEEPING:
                note_unread("line", line.get("type"))
        elif not any(map(line.get, _NOT_SAID)) and message.get("model") != "<synthetic>":
            session = self.session(run_id)
            if "parent_tool_use_id" in line:  # printed, so a resumed session has only its new turn
                session.run_id = None
            session.cwd = session.cwd or line.get("cwd")
            said = blocks.messages({"role": kind, "content": message.get("content")})
            for at, each in enumerate(said):
                uuid = line.get("uuid")
                self._put(session, f"{uuid}-{at}" if uuid and at else uuid, each, line)

    def _put(self, session: Session, message_id: Any, said: Fields, line: Fields) -> None:
        if said["role"] == "user":
            if word(dig(line, "origin", "kind")) not in ("", "human"):
                return
            said["content"] = typed(said["content"])
        elif said["role"] == "tool":
            # Its own tools always flag a failure, so a file that tells of errors is none.
            tool = self._tools.get(str(said["tool_call_id"]), "mcp__")
            if said["is_error"] is None and not tool.startswith("mcp__"):
                said["is_error"] = False
        message = session.put(message_id, said, line.get("timestamp"))
        self._tools |= {call.id: call.name for call in message.tool_calls}

    def _run_id(self, line: Fields) -> Any:
        """A subagent's lines carry its parent's session id, and make a run of their own."""
        agent = line.get("parent_tool_use_id")
        if line.get("is_sidechain"):
            uuid = str(line.get("uuid"))
            root = self._side_chains[uuid] = self._side_chains.get(
                str(line.get("parent_uuid")), uuid
            )
            agent = first(line, "agent_id") or root
        return f"{line.get('session_id')}/{agent}" if agent else line.get("session_id")
