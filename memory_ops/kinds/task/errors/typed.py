"""One command of a shell's line, and how a lesson writes it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from memory_ops.kinds.task.errors.scripts import Scripts
from memory_ops.kinds.task.errors.values import likeness
from memory_ops.kinds.task.run import Action
from memory_ops.text.words import shorten
from memory_ops.traces.commands import is_look_up, operands_of
from memory_ops.traces.runners import SETS_THE_SCENE, Invocation, invocation_at, scene_of
from memory_ops.traces.shell import SimpleCommand, unquoted

_MAX_CHARS = 200
_OF_ONE_RUN = re.compile(
    r"\s|^\d{4,}$|^[\w.+-]+@[a-z][\w-]*\.[a-z]"
)  # a message, a pid, an address


@dataclass(frozen=True)
class Typed:
    line: tuple[SimpleCommand, ...]
    at: int
    script: str | None
    """The agent's own script that it runs, if any. Empty for one given inline."""

    @property
    def command(self) -> SimpleCommand:
        return self.line[self.at]

    @cached_property
    def invocation(self) -> Invocation | None:
        return invocation_at(self.line, self.at) if self.script is None else None

    @property
    def sets_the_scene(self) -> bool:
        return self.command.program in SETS_THE_SCENE

    @cached_property
    def acts(self) -> bool:
        is_idle = self.sets_the_scene or self.command.program in ("", "true", "set")
        return not (is_idle or is_look_up(self.command))

    @property
    def operands(self) -> tuple[str, ...]:
        """Its program and what it was given, less the options."""
        given = (unquoted(word) for word in self.command.argv[1:] if not word.startswith("-"))
        return (self.command.program, *given)

    @cached_property
    def form(self) -> str:
        return self._written(())

    def form_beside(self, failed: "Typed") -> str:
        """What the failed command was given is that run's data, such as the name of a branch."""
        return self._written(set(operands_of(failed.command)) - {"./..."})

    def _written(self, hidden: Collection[str]) -> str:
        if self.invocation:
            return shorten(self.invocation.form, _MAX_CHARS).replace("`", "'")
        command = self.command
        is_staging = command.argv[:2] == ("git", "add")
        words = ["sudo"] if "sudo" in command.words[:1] else []
        words += [*command.variables, *command.argv[:1]]
        for word in command.argv[1:]:
            bare = unquoted(word)
            if self.script and bare.endswith(self.script):
                word = "<script>"
            elif bare in hidden or _OF_ONE_RUN.search(bare) or (is_staging and "." in bare[1:]):
                word = (
                    "<path>" if re.fullmatch(r"[^\s@]*(?:/\S*|\.[a-z]{1,4})", bare) else "<value>"
                )
            words.append(word)
        scene = [] if self.sets_the_scene else scene_of(self.line, self.at)[0]
        return shorten(" && ".join([*scene, " ".join(words)]), _MAX_CHARS).replace("`", "'")


def typed_in(action: Action, scripts: Scripts) -> list[Typed]:
    line = action.command.shell if action.command else ()
    return [Typed(line, at, scripts.run_by(command)) for at, command in enumerate(line)]


def is_typo(old: str, new: str) -> bool:
    """`python` for `python3`, or `npm` for `pnpm`, is another program and no typo."""
    if old.rstrip("0123456789.") == new.rstrip("0123456789.") or new.endswith(old):
        return False
    return sorted(old) == sorted(new) or (likeness(old, new) > 0.8 and not old.endswith(new))
