"""Remq's hooks in an agent's settings file. Nothing else in the file ever changes."""

import codecs
import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_ops.models.dialects.values import dig
from memory_ops.models.errors import CallerError
from remq import _hook
from remq._connect import jsonc
from remq._connect.agents import Agent
from remq._connect.files import replace_file

# Status 2 would block the agent, and is what Python exits with once Remq is uninstalled.
_NEVER_FAILS = "2>/dev/null || true"


def hook_command(agent: Agent, folder: Path, *options: str) -> str:
    words = [sys.executable, "-I", "-S", _hook.__file__, str(folder), agent.name, *options]
    return f"{shlex.join(words)} {_NEVER_FAILS}"


class HookSettings:
    """`folder` is that of the hook server, by which Remq's hooks are told from others."""

    def __init__(self, agent: Agent, path: Path, folder: Path) -> None:
        self.agent, self.path, self._folder = agent, path, folder
        try:
            self._saved = path.read_bytes() if path.exists() else b""
            self._bom = codecs.BOM_UTF8 if self._saved.startswith(codecs.BOM_UTF8) else b""
            self._text = self._saved.decode("utf-8-sig")
            self._text = self._original = self._text if self._text.strip() else "{}\n"
            settings = jsonc.loads(self._text)
        except OSError as error:
            raise self._unusable(f"cannot be read ({error.strerror})") from None
        except UnicodeDecodeError:
            raise self._unusable("is not saved as UTF-8") from None
        except json.JSONDecodeError as error:
            raise self._unusable(f"is not valid JSON (line {error.lineno}: {error.msg})") from None
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(
            isinstance(hooks.get(event, []), list) for event in agent.events
        ):
            raise self._unusable("must be an object, whose `hooks` has a list for each event")

    @property
    def is_changed(self) -> bool:
        return self._text != self._original

    def commands(self) -> dict[str, list[str]]:
        """The words of Remq's hook for each event that has one."""
        return {event: shlex.split(hook["command"]) for event, _, _, hook in self._ours()}

    def places(self) -> list[tuple[str, int, int]]:
        return [found[:3] for found in self._ours()]

    def obstacle(self) -> str | None:
        """Why the agent would not run the hooks of this file."""
        has = {"comments": jsonc.has_comments(self._text), "a byte order mark": bool(self._bom)}
        for what, is_there in has.items():
            if is_there and what not in self.agent.reads:
                return f"{self.path} has {what}, and {self.agent.title} can't read such a file"
        if switch := self.agent.off_switch:
            value = jsonc.loads(self._text)
            for key in switch[0]:
                value = value.get(key) if isinstance(value, dict) else None
            if value is switch[1]:
                return f"`{'.'.join(switch[0])}` in {self.path} switches all hooks off"
        return None

    def install(self) -> None:
        wanted = {event: self._hook(event) for event in self.agent.events}
        if {event: hook for event, _, _, hook in self._ours()} == wanted:
            return  # moving them would cost Codex's trust
        self.uninstall()
        if "hooks" not in jsonc.loads(self._text):
            self._text = jsonc.appended(self._text, [], {}, "hooks")
        for event, hook in wanted.items():
            matcher = self.agent.matchers.get(event)
            group = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
            if event in self._hooks():
                self._text = jsonc.appended(self._text, ["hooks", event], group)
            else:
                self._text = jsonc.appended(self._text, ["hooks"], [group], event)

    def uninstall(self) -> None:
        for event, group, at in reversed(self.places()):
            hooks = self._hooks()
            place: list[str | int] = ["hooks", event, group, "hooks", at]
            # What holds nothing else goes with it, unless the user has commented in it.
            holders = {3: hooks[event][group]["hooks"], 2: hooks[event], 1: hooks}
            for length, holder in holders.items():
                if len(holder) > 1 or self._has_comments_in(place[:length]):
                    break
                place = place[:length]
            self._text = jsonc.removed(self._text, place)

    def save(self) -> None:
        if not self.is_changed:
            return
        try:
            if self._text.strip() == "{}" and not self.path.is_symlink():
                self.path.unlink()
                with suppress(OSError):
                    self.path.parent.rmdir()
            else:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(self.path, self._bom + self._text.encode())
        except OSError as error:
            raise self._unusable(f"cannot be written ({error.strerror})") from None

    def _has_comments_in(self, place: jsonc.Place) -> bool:
        return jsonc.has_comments(jsonc.source(self._text, place))

    def _hook(self, event: str) -> dict[str, Any]:
        options = ["--no-wait"] if self.agent.events[event] in ("start", "turn_end") else []
        command = hook_command(self.agent, self._folder, *options)
        return {"type": "command", "command": command, **self.agent.hook_fields}

    def _hooks(self) -> dict[str, Any]:
        return dict(jsonc.loads(self._text).get("hooks", {}))

    def _ours(self) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
        mark = f" {shlex.join([str(self._folder), self.agent.name])} "
        for event, groups in self._hooks().items():
            for number, group in enumerate(groups if isinstance(groups, list) else []):
                hooks = group.get("hooks") if isinstance(group, dict) else None
                for at, hook in enumerate(hooks if isinstance(hooks, list) else []):
                    command = str(dig(hook, "command"))
                    if mark in command and Path(_hook.__file__).name in command:
                        yield event, number, at, hook

    def _unusable(self, problem: str) -> CallerError:
        return CallerError(f"{self.path} {problem}, so it is left as it is", code="invalid_file")
