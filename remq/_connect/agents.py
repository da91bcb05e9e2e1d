"""How the three coding agents differ."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from memory_ops.traces.sessions.claude_code import ClaudeCode
from memory_ops.traces.sessions.codex import Codex
from memory_ops.traces.sessions.gemini_cli import GeminiCli
from memory_ops.traces.sessions.session import Log

Moment = Literal["start", "prompt", "before_call", "after_call", "turn_end"]


@dataclass(frozen=True)
class Agent:
    name: str
    reader: type[Log]
    events: Mapping[str, Moment]
    home_variable: str
    home_folder: str
    user_file: str
    logs: tuple[str, ...]
    project_file: str | None = None
    """Only if it is the user's own, and is read in the project's sub-folders and worktrees too."""
    matchers: Mapping[str, str] = field(default_factory=dict)
    """The events that are wanted for some tools only."""
    hook_fields: Mapping[str, Any] = field(default_factory=lambda: {"timeout": 30})
    reads: tuple[Literal["comments", "a byte order mark"], ...] = ()
    """What its settings may have besides plain JSON."""
    off_switch: tuple[tuple[str, ...], bool] | None = None
    """The setting and value with which it runs no hooks."""
    next_step: str = "Sessions that you start from now on use Remq."

    @property
    def title(self) -> str:
        return self.reader.format

    def in_home(self, path: str) -> Path:
        given = os.environ.get(self.home_variable)
        return (Path(given).absolute() if given else Path.home() / self.home_folder) / path

    def refusal(self, event: str, reason: str) -> dict[str, Any]:
        if self.reader is GeminiCli:
            return {"decision": "deny", "reason": reason}
        return _about(event, permissionDecision="deny", permissionDecisionReason=reason)

    def context(self, event: str, text: str) -> dict[str, Any]:
        return _about(event, additionalContext=text)


def _about(event: str, **fields: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_call",
    "PostToolUse": "after_call",
    "Stop": "turn_end",
}
_ALL = (
    Agent(
        "claude-code",
        ClaudeCode,
        _EVENTS | {"PostToolUseFailure": "after_call", "SubagentStop": "turn_end"},
        home_variable="CLAUDE_CONFIG_DIR",
        home_folder=".claude",
        user_file="settings.json",
        logs=("projects/*/*.jsonl", "projects/*/*/subagents/*.jsonl"),
        project_file=".claude/settings.local.json",
        matchers={"PostToolUse": "Bash"},  # a pipe hides a command's exit code
        reads=("a byte order mark",),
        off_switch=(("disableAllHooks",), True),
    ),
    Agent(
        "codex",
        Codex,
        _EVENTS,
        home_variable="CODEX_HOME",
        home_folder=".codex",
        user_file="hooks.json",
        logs=("sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"),
        next_step="Codex skips hooks until you trust them: start it, type /hooks and trust Remq's.",
    ),
    Agent(
        "gemini",
        GeminiCli,
        {
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "BeforeTool": "before_call",
            "AfterTool": "after_call",
            "AfterAgent": "turn_end",
        },
        home_variable="GEMINI_CLI_HOME",  # stands for the user's home, not for its own folder
        home_folder="",
        user_file=".gemini/settings.json",
        logs=(".gemini/tmp/*/chats/*.json", ".gemini/tmp/*/chats/**/*.jsonl"),
        hook_fields={"timeout": 30_000, "name": "remq"},
        reads=("comments",),
        off_switch=(("hooksConfig", "enabled"), False),
    ),
)
AGENTS = {agent.name: agent for agent in _ALL}
