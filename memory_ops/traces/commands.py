"""What a general tool was told to do. For a shell, SQL or an HTTP client, that is the action."""

import builtins
import re
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from pydantic import JsonValue

from memory_ops.text.words import word_set
from memory_ops.traces import effects
from memory_ops.traces.endpoints import (
    METHOD_FIELDS,
    METHODS,
    URL_FIELDS,
    curl_saves_a_file,
    endpoint_of_call,
    endpoint_of_curl,
)
from memory_ops.traces.shell import SimpleCommand, simple_commands
from memory_ops.traces.subcommands import LOOKING, is_looking, subcommands_in

_MAX_CHARS = 2_000
_MAX_SHELL_CHARS = 50_000  # a here-document may stand before the command that matters
_SHELL_FIELDS = ("command", "cmd", "commands", "script", "args", "argv")
_OPERATION_FIELDS = ("action", "operation", "command")
NAMING_FIELDS = (*_OPERATION_FIELDS, *METHOD_FIELDS, *URL_FIELDS)
"""The arguments that an operation's name is made of."""
_OPERATION = re.compile(r"[^\W\d][\w.:-]{0,39}")
_SQL = re.compile(
    r"\s*(?:select\b.{0,1000}\bfrom\b|select \w+\(|insert (?:or \w+ )?into|update \S+ set\b"
    r"|delete from|(?:create|alter|drop) (?:unique )?(?:table|index|view|trigger)|pragma \w"
    r"|with \w+ as ?\(|(?:begin|commit|rollback|vacuum) ?(?:;|$)|show tables|\.schema|\.tables)",
    re.I | re.S,
)
_SQL_VALUE = re.compile(r"""'(?:[^']|'')*'?|(?<=[=(,] )"[^"]*"|(?<![\w.])\d+(?:\.\d+)?\b""")
_SQL_TABLE = re.compile(
    r"(?i)\b(?:from|into|update|table|join) (?:if (?:not )?exists )?(?!set )(\w+)"
)
_CALLED = re.compile(r"(?<![\w.)\]])(?<!def )([A-Za-z_][\w.]{0,80})\(")

_LOOKS = word_set(
    "ag cat cd cmp cut df diff du echo egrep fd file find grep head jq less ls lsof netstat nl "
    "pgrep printenv printf ps pwd rg sleep sort stat tail tree uname uniq wc which whoami"
)
_NO_SUBCOMMAND = _LOOKS | word_set(
    "awk bash chgrp chown cp curl export id kill ln mkdir mv node ping psql pytest python python3 "
    "rm rmdir scp sed sh source sqlite3 ssh su tee touch unzip useradd userdel wget"
)
_KEYWORDS = LOOKING | word_set(
    ". +x HEAD add apply build create delete deployment down drop install main master origin pod "
    "pods pop push remove restart run set start stop test up update upgrade user.email user.name"
)


@dataclass(frozen=True)
class Command:
    text: str
    """The command with placeholders for its operands."""

    key: str
    """What kind of command it is, such as `git push` or `UPDATE orders`."""

    operands: tuple[str, ...]
    only_looks: bool

    shell: tuple[SimpleCommand, ...] = ()
    """What was typed, if it is a line for a shell."""

    is_operation: bool = False
    """It only names what the tool is to do, and the call's other arguments are ordinary ones."""

    @property
    def is_shell(self) -> bool:
        return bool(self.shell)


# A run's lines are asked about many times. Each is kept only while a run still holds it.
_parsed: WeakValueDictionary[str, Command] = WeakValueDictionary()


def command_in(tool: str, arguments: dict[str, JsonValue] | str) -> Command | None:
    """The command that a call carries, or None if the tool is an ordinary one."""
    if isinstance(arguments, str):
        is_shell = re.search(r"(?i)bash|shell|terminal|^sh$", tool)
        arguments = {"command" if is_shell else "sql": arguments}
    for field in ("sql", "query", "statement", "code", *_SHELL_FIELDS):
        whole = _text_of(arguments.get(field))[:_MAX_SHELL_CHARS].strip()
        if not (text := whole[:_MAX_CHARS]):
            continue
        if _SQL.match(text) and not (field in _SHELL_FIELDS and text == "commit"):
            return _sql(text)
        if field == "sql" and "sql" in tool.lower():
            return _sql(text)
        if field == "code":
            return _code(text)
        if field in _SHELL_FIELDS:
            # A tool that is named for its program takes only the rest of the line.
            if (field in ("args", "argv") or tool == "git") and text.split()[0] != tool:
                is_program = re.fullmatch(r"(?!bash|shell|run|exec)[a-z]+\d?", tool)
                return _shell(f"{tool} {whole}" if is_program else whole)
            is_mode = " " not in text and "path" in arguments
            return None if is_mode else _shell(whole)
    return None


def operation_in(tool: str, arguments: dict[str, JsonValue] | str) -> Command | None:
    """Which of its many jobs a tool was given: an HTTP endpoint, or the value of `action`."""
    if isinstance(arguments, str):
        return None
    if endpoint := endpoint_of_call(tool, arguments):
        return Command(str(endpoint), str(endpoint), (), endpoint.only_looks, is_operation=True)
    for name in map(arguments.get, _OPERATION_FIELDS):
        if isinstance(name, str) and _OPERATION.fullmatch(name):
            looks = effects.only_looks(name) or effects.only_asks(tool)
            return Command(f"{tool} {name}", f"{tool} {name}", (), looks, is_operation=True)
    return None


def _text_of(value: JsonValue) -> str:
    if not isinstance(value, list):
        return value if isinstance(value, str) else ""
    words = [str(word) for word in value[:100]]
    if len(words) == 3 and words[1] in ("-c", "-lc") and words[0].endswith("sh"):
        return words[2]
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def _sql(text: str) -> Command:
    operands = tuple(value.strip("'\"") for value in _SQL_VALUE.findall(text))
    general = re.sub(r"--[^\n]*", "", _SQL_VALUE.sub("?", text))
    general = re.sub(r"\?(?:, ?\?)+", "?, …", " ".join(general.split())).rstrip("; ")
    verb = general.partition(" ")[0].upper()
    tables = dict.fromkeys(table.lower() for table in _SQL_TABLE.findall(general))
    only_looks = verb in ("SELECT", "SHOW", ".SCHEMA", ".TABLES") or (
        verb in ("PRAGMA", "WITH")
        and not re.search(r"(?i)^pragma.*=|insert|update|delete", general)
    )
    return Command(general, " ".join([verb, *tables]), operands, only_looks)


def _code(text: str) -> Command | None:
    bare = re.sub(r"""'[^'\n]*'|"[^"\n]*"|#[^\n]*""", "", text)
    called = [name for name in dict.fromkeys(_CALLED.findall(bare)) if not hasattr(builtins, name)]
    if not called:
        return None
    return Command("; ".join(f"{name}(…)" for name in called[:4]), " ".join(called[:4]), (), False)


def _shell(text: str) -> Command | None:
    if command := _parsed.get(text) or _parse_shell(text):
        _parsed[text] = command
    return command


def _parse_shell(text: str) -> Command | None:
    typed = tuple(simple_commands(text))
    kept = [each for each in typed if each.words[0] != "cd"]
    if not kept:
        return replace(_simple(("cd", ".")), shell=typed) if typed else None
    parts = [_simple(each.words) for each in kept]
    joints = ["", *("; " if each.joint == ";" else f" {each.joint} " for each in kept[1:])]
    acting = [command for command in parts if not command.only_looks]
    return Command(
        text="".join(joint + command.text for joint, command in zip(joints, parts, strict=True)),
        key="; ".join(command.key for command in acting or parts[:1]),
        operands=tuple(operand for command in parts for operand in command.operands),
        only_looks=not acting,
        shell=typed,
    )


def is_look_up(command: SimpleCommand) -> bool:
    """Whether its failing says little. A request's does, even if it only reads."""
    return command.program != "curl" and _simple(command.words).only_looks


def operands_of(command: SimpleCommand) -> tuple[str, ...]:
    return _simple(command.words).operands


def _simple(words: tuple[str, ...]) -> Command:
    shown: list[str] = []
    key: list[str] = []
    operands: list[str] = []
    only_looks = False
    typed, subcommands = SimpleCommand(words), list[int]()
    endpoint = endpoint_of_curl(typed.argv) if typed.program == "curl" else None
    for at, word in enumerate(words):
        bare = word.strip("'\"")
        if re.match(r"(?:--?[A-Za-z][\w.-]*|[A-Z_]+)=", word):
            name, _, value = word.partition("=")
            shown.append(f"{name}=<value>")
            operands.append(value.strip("'\""))
        elif word == "sudo" or re.fullmatch(r"--?[A-Za-z][\w-]*|--|\d?>>?(?:&\d)?|<|&", word):
            shown.append(word)
        elif not key:
            key.append(bare.rpartition("/")[2] or "<path>")
            shown.append(key[0])
            only_looks = key[0] in _LOOKS
            subcommands = [at + each for each in _subcommands((key[0], *words[at + 1 :]))]
        elif endpoint and bare == endpoint.url:
            shown.append(f"<url>{endpoint.path}".rstrip("/"))
            operands.append(bare)
        elif " " in bare and _SQL.match(bare):
            sql = _sql(bare)
            shown.append(f'"{sql.text}"')
            key.append(sql.key)
            operands += sql.operands
            only_looks = sql.only_looks
        elif at in subcommands:
            key.append(word)
            shown.append(word)
            only_looks = is_looking(key)
        elif word in _KEYWORDS or (endpoint and word in METHODS):
            shown.append(word)
        else:
            operands.append(bare)
            if shown[-1] != (placeholder := _placeholder(bare)):
                shown.append(placeholder)
    if endpoint:
        key = ["curl", str(endpoint)]
        only_looks = endpoint.only_looks and not curl_saves_a_file(typed.argv)
    elif typed.program == "sed":
        only_looks = not any(re.match(r"-[a-zA-Z]{0,2}i|--in-place", word) for word in words)
    elif "xargs" in words[:1]:
        only_looks = typed.program in _LOOKS
    writes_file = typed.output_file is not None
    asks_help = "--help" in shown or "--version" in shown
    only_looks = asks_help or (only_looks and not writes_file)
    return Command(" ".join(shown), " ".join(key or shown), tuple(operands), only_looks)


def _subcommands(words: tuple[str, ...]) -> list[int]:
    if words[0].startswith("python"):
        return [at for at, word in enumerate(words[1:], 1) if _is_module(words[at - 1], word)][:1]
    return [] if words[0] in _NO_SUBCOMMAND else subcommands_in(words)


def _is_module(previous: str, word: str) -> bool:
    return previous == "-m" and bool(re.fullmatch(r"[a-z][a-z-]+", word))


def _placeholder(operand: str) -> str:
    if "://" in operand:
        return "<url>"
    is_path = not re.search(r"[ @]", operand) and re.search(r"/|\.[a-z]{1,6}$", operand)
    return "<path>" if is_path else "<value>"
