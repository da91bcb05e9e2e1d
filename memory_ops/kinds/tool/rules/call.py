"""A call, with the values of it that can be followed through a run."""

import json
import re
from functools import lru_cache
from itertools import takewhile
from typing import Any

from memory_ops.kinds.tool.guides.arguments import flatten
from memory_ops.kinds.tool.rules.records import is_id
from memory_ops.kinds.tool.rules.values import last_word
from memory_ops.text.terms import UNSPACED
from memory_ops.traces.commands import command_in
from memory_ops.traces.steps import Arguments

OPERANDS = "command.paths[]"
"""The files that a shell command names, as if they were an argument."""

PROMPT = "$ "
"""Among the names of tools, it marks a command that one of them ran."""

_TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:[.@-][^\W{UNSPACED}]+)*|[{UNSPACED}]")
_ASCII_TOKEN = re.compile(r"[a-z0-9_]+(?:[.@-][a-z0-9_]+)*")  # the same, in half the time
_PATH = re.compile(r"(?=.{1,200}$)[\w./~-]*(?:/[\w.-]+|\w\.[a-z]{1,6})")
_MODULE = re.compile(r"^(python[\d.]*) ")
_WORD = re.compile(r"[\w.+-]+(?:=<value>)?|<\w+>")
_LOCATORS = ("path", "file", "filename", "url", "key", "name", "email", "code")
_LONGEST_TRACED = 200
_MOST_TOKENS = 12
_MOST_OPERANDS = 10


class Call:
    def __init__(self, tool: str, arguments: Arguments) -> None:
        self.tool = tool
        self.arguments = flatten(arguments)
        self.signature = json.dumps([tool, arguments], sort_keys=True)
        command = command_in(tool, arguments)
        keys = command.key.split("; ")[:_MOST_OPERANDS] if command else []
        self.commands = [_MODULE.sub(r"\1 -m ", key) for key in keys]
        words = command.text.split() if command and command.is_shell and len(keys) == 1 else []
        own = [w for w in takewhile(_WORD.fullmatch, words) if w[0] != "<"]
        self.options = [
            f"{self.commands[0]} … {word}"
            for word in own[:_MOST_OPERANDS]
            if word not in self.commands[0].split()
        ]
        """A command with one of its flags or keywords, such as `git push … --force`."""
        if command and (paths := [word for word in command.operands if _PATH.fullmatch(word)]):
            self.arguments[OPERANDS] = paths[:_MOST_OPERANDS]
        self.traced = {
            path: texts
            for path, values in self.arguments.items()
            if (texts := [text for text in map(folded, values) if _is_traced(text)])
        }
        """The values that are short enough to have been copied from somewhere."""
        self.values = {text for texts in self.traced.values() for text in texts}
        self.ids = {t for path, texts in self.traced.items() if names_a_thing(path) for t in texts}


@lru_cache(maxsize=4_096)
def names_a_thing(path: str) -> bool:
    """Whether the argument, by its name, says which record, file or address is meant."""
    field = path.replace("[]", "").rpartition(".")[2]
    return is_id(field) or last_word(field).removesuffix("s") in _LOCATORS


def folded(value: Any) -> str:
    """A value as it is looked for. A number may come back as a string, and in another case."""
    if isinstance(value, str):
        return value.casefold()
    return str(value).removesuffix(".0") if type(value) in (int, float) else ""


def tokens_of(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text.casefold())


def _is_traced(text: str) -> bool:
    return len(text) <= _LONGEST_TRACED and 0 < len(tokens_of(text)) <= _MOST_TOKENS
