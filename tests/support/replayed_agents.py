"""Stand-ins for the coding agents. Each runs the hooks in its settings file, and writes its log.

The payloads and lines are model-written, in the shapes that the real programs use. Those
themselves run under `make agents`.
"""

import json
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from remq._connect import jsonc


class ReplayedSession:
    name: str
    user_file: str
    events = ("UserPromptSubmit", "PreToolUse", "Stop")
    shell = "Bash"

    def __init__(self, cwd, *, project=None, hooked=True):
        self.id, self.cwd, self.hooked = str(uuid4()), cwd, hooked
        self.settings, self.log = self._files(Path.home(), project or cwd)
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self._begin()

    def start(self):
        return self.fire("SessionStart", source="startup")

    def prompt(self, text):
        """The context that the model is given."""
        answer = self.fire(self.events[0], prompt=text)
        self._say("user", text)
        return _context(answer, self.events[0])

    def run(self, command, output="", code=0):
        """What the model is told besides the output: a refusal, or context."""
        call_id = f"call_{uuid4().hex}"
        call = {"tool_name": self.shell, "tool_input": {"command": command}, "tool_use_id": call_id}
        self._call(call_id, command)
        if answer := self.fire(self.events[1], **call):
            reason = self._reason(answer)
            self._result(call_id, command, reason, 1)
            return reason
        event, told = self._after(call_id, output, code)
        answer = self.fire(event, **call, **told)
        self._result(call_id, command, output, code)
        return _context(answer, event)

    def finish(self, text="Done."):
        self._say("assistant", text)
        assert self.fire(self.events[2]) is None

    def fire(self, event, **fields):
        about = {"session_id": self.id, "transcript_path": str(self.log), "cwd": str(self.cwd)}
        return self.send(event, json.dumps(about | {"hook_event_name": event} | fields).encode())

    def send(self, event, payload):
        answers = [
            subprocess.run(command, shell=True, input=payload, capture_output=True, cwd=self.cwd)
            for command in self.commands(event)
        ]
        assert all((done.returncode, done.stderr) == (0, b"") for done in answers), answers
        return next((json.loads(done.stdout) for done in answers if done.stdout), None)

    def commands(self, event):
        files = {self.settings, Path.home() / self.user_file} if self.hooked else ()
        return [
            hook["command"]
            for file in filter(Path.exists, files)
            for group in jsonc.loads(file.read_text("utf-8-sig")).get("hooks", {}).get(event, [])
            if re.search(group.get("matcher", ""), self.shell)
            for hook in group["hooks"]
        ]

    def write(self, **line):
        with self.log.open("a") as log:
            log.write(json.dumps(line | {"timestamp": datetime.now(UTC).isoformat()}) + "\n")

    def _reason(self, answer):
        said = answer["hookSpecificOutput"]
        assert (said["hookEventName"], said["permissionDecision"]) == ("PreToolUse", "deny")
        return said["permissionDecisionReason"]


class ClaudeCode(ReplayedSession):
    name = "claude-code"
    user_file = ".claude/settings.json"

    def _files(self, home, project):
        log = home / ".claude/projects" / re.sub(r"\W", "-", str(self.cwd)) / f"{self.id}.jsonl"
        return project / ".claude/settings.local.json", log

    def _begin(self):
        self.write(type="queue-operation", sessionId=self.id)

    def _say(self, role, content):
        about = {"sessionId": self.id, "uuid": str(uuid4()), "cwd": str(self.cwd)}
        self.write(type=role, message={"role": role, "content": content}, **about)

    def _call(self, call_id, command):
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
        self._say("assistant", [call])

    def _after(self, call_id, output, code):
        if code:
            return "PostToolUseFailure", {"error": f"Exit code {code}\n{output}"}
        return "PostToolUse", {"tool_response": {"stdout": output, "stderr": ""}}

    def _result(self, call_id, command, output, code):
        text = f"Exit code {code}\n{output}" if code else output
        result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
        self._say("user", [result | {"is_error": bool(code)}])


class Codex(ReplayedSession):
    name = "codex"
    user_file = ".codex/hooks.json"

    def _files(self, home, project):
        log = home / f".codex/sessions/2026/01/02/rollout-{self.id}.jsonl"
        return home / self.user_file, log

    def _begin(self):
        self.write(type="session_meta", payload={"id": self.id, "cwd": str(self.cwd)})

    def _item(self, **item):
        self.write(type="response_item", payload=item)

    def _say(self, role, text):
        kind = "input_text" if role == "user" else "output_text"
        self._item(type="message", role=role, content=[{"type": kind, "text": text}])

    def _call(self, call_id, command):
        arguments = json.dumps({"cmd": command})
        self._item(type="function_call", name="exec_command", arguments=arguments, call_id=call_id)

    def _after(self, call_id, output, code):
        item = {"type": "CommandExecution", "id": call_id, "aggregated_output": output}
        ended = {"type": "item_completed", "item": item | {"exit_code": code}}
        self.write(type="event_msg", payload=ended)
        return "PostToolUse", {"tool_response": output}

    def _result(self, call_id, command, output, code):
        text = f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        self._item(type="function_call_output", call_id=call_id, output=text)


class Gemini(ReplayedSession):
    name = "gemini"
    user_file = ".gemini/settings.json"
    events = ("BeforeAgent", "BeforeTool", "AfterAgent")
    shell = "run_shell_command"

    def _files(self, home, project):
        log = home / ".gemini/tmp" / self.cwd.name / f"chats/session-{self.id}.jsonl"
        return home / self.user_file, log

    def _begin(self):
        (self.log.parents[1] / ".project_root").write_text(str(self.cwd))
        self.write(sessionId=self.id, projectHash="0")

    def _say(self, role, text):
        self.write(id=str(uuid4()), type="user" if role == "user" else "gemini", content=text)

    def _call(self, call_id, command, **more):
        call = {"id": call_id, "name": self.shell, "args": {"command": command}, **more}
        self.write(id=f"m-{call_id}", type="gemini", content="", toolCalls=[call])

    def _after(self, call_id, output, code):
        return "AfterTool", {"tool_response": {"llmContent": self._shown(output, code)}}

    def _result(self, call_id, command, output, code):
        response = {"functionResponse": {"response": {"output": self._shown(output, code)}}}
        self._call(call_id, command, status="success", result=[response])

    def _shown(self, output, code):
        lines = [f"Output: {output or '(empty)'}", *([f"Exit Code: {code}"] if code else [])]
        return "\n".join(["<untrusted_context>", *lines, "</untrusted_context>"])

    def _reason(self, answer):
        assert answer.keys() == {"decision", "reason"} and answer["decision"] == "deny"
        return answer["reason"]


SESSIONS = (ClaudeCode, Codex, Gemini)


def make_repository(path):
    (path / "src").mkdir(parents=True)
    git(path, "init", "--quiet")
    git(path, "config", "user.email", "ann@example.com")
    git(path, "config", "user.name", "Ann")
    git(path, "commit", "--quiet", "--allow-empty", "--message", "Start")
    return path.resolve()


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _context(answer, event):
    if answer is None:
        return ""
    text = answer["hookSpecificOutput"]["additionalContext"]
    assert answer == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return text
