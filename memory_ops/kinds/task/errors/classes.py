"""What makes two errors the same one, when a lesson is learned and when it is recalled."""

import re
from dataclasses import replace

from memory_ops.text.vocabulary import words_in
from memory_ops.text.words import shorten
from memory_ops.traces.commands import command_in
from memory_ops.traces.identifiers import Identifiers
from memory_ops.traces.steps import Step, error_class

MAX_CHARS = 200

_ITEM = r"""(?:['"`][^'"`\n]{1,60}['"`]|(?<![\w.<-])(?=\w{1,60}[._]\w|<)[\w.<>-]{1,80})"""
_LIST = re.compile(rf"{_ITEM}(?:, ?{_ITEM}){{2,}}(?:,? (?:or|and) {_ITEM})?(?:,? ?['\"`]?$)?")
# Which shell spoke, or which line of which file.
_SPEAKER = re.compile(
    r"^(?:(?:<path>|(?:/bin/)?(?:ba|z|da)?sh|\(eval\)):(?: ?(?:line )?<number>:)? "
    r"|\S{1,200}\.\w{1,5}(?:(?::<number>){1,2}|\(<number>,<number>\)): )+"
)
_NO_PROGRAM = re.compile(
    r"command not found: ([\w.+-]{1,40})|(?:^|: )([\w.+-]{1,40}): (?:command not found|not found$)"
    r"|'([\w.+-]{1,40})' is not recognized as"
)
_MODULE = re.compile(r"""(?i)(?:module|package|gem)(?: named)? ['"`](@?\w[\w./-]{0,60})['"`]""")
_NO_TOOL = re.compile(
    r"(?i)not a valid tool|(?:unknown|invalid|no such|unrecognized) (?:tool|function)\b"
    r"|\b(?:tool|function) (?:\S+ )?(?:not found|does not exist|is not available)"
    r"|工具不存在|未知工具"
)
_REMOVED = re.compile(
    r"(?i)(?:has been|was|is) (?:permanently )?(?:removed|retired|discontinued|decommissioned)"
    r"|no longer (?:available|supported|exists?)|已(?:被)?(?:移除|下线|废弃|停用)"
)
_ABOUT_THE_TOOL = r"(?i)(?:{}|\b(?:tool|function|endpoint|command|api)|工具|接口)\W{{0,3}}(?:is )?$"
_OWN_NAME = r"(?:\w{0,80}_\w{0,80}|(?-i:[A-Z]{3,40}))"
_STAND_IN = "_name_"
_ANY = ".{1,200}?"
_FILLERS = {"…": ".{0,500}?"} | dict.fromkeys(("<id>", "<number>", "<path>"), r"\S{1,200}?")
_GAP = re.compile(r"<[a-z]{2,6}>|…")
_FEWEST_TELLING_WORDS = 3


def class_of(step: Step, known: Identifiers | None = None) -> str:
    """The step's error without its values, and without any list of the values that are allowed."""
    if program := missing_program(step):
        return f"{program}: command not found"
    error, command = step.error or "", command_in(step.tool, step.arguments)
    if command and command.is_shell:
        # Source code is full of capitalised words that are nobody's names.
        general = _SPEAKER.sub("", error_class(error, step.arguments))
        if module := _MODULE.search(error):  # which one is missing decides what to do
            general = re.sub(r"""(?<=['"`])<value>""", module[1], general, count=1)
    elif is_unknown_tool(step):
        named = re.sub(rf"(?<![\w.]){re.escape(step.tool)}(?!\w)", "<tool>", error, count=1)
        general = re.sub(r" ?[\[:][^<]*,[^<]*$", " …", error_class(named))
    else:
        general = error_class(error, step.arguments, known)
    return shorten(_LIST.sub("…", general), MAX_CHARS)


def class_in_script(step: Step, script: str, kept: str) -> str:
    """A script's tables, modules and classes are named anew in each run, unless they are `kept`."""
    error, classes = step.error or "", set(re.findall(r"\bclass +(\w+)", script))
    message = error.partition(": ")[2] or error
    for name in re.findall(r"\w+(?:\.\w+)*", message):
        is_a_class = name.rpartition(".")[2] in classes
        if is_a_class or ("_" in name and "." not in name and name not in kept):
            # A placeholder in quotation marks would be taken for a value.
            general = class_of(replace(step, error=error.replace(name, _STAND_IN)))
            return general.replace(_STAND_IN, "<value>" if is_a_class else "<name>")
        if "_" in name:
            break
    return class_of(step)


def is_vague(error: str) -> bool:
    """Such as "exit code 1", which says something only together with its command."""
    return len(words_in(error)) < _FEWEST_TELLING_WORDS


def _pattern_of(error: str, is_shell: bool = False) -> str:
    """A regular expression for the errors of a class."""
    pieces = _GAP.split(error)
    fillers = {**_FILLERS, "<name>": _OWN_NAME} if is_shell else _FILLERS
    pattern = re.escape(pieces[0])
    for gap, piece in zip(_GAP.findall(error), pieces[1:], strict=True):
        filler = fillers.get(gap, _ANY)
        # Each piece is taken where it first fits, or a long text would be tried in countless ways.
        pattern += f"(?>{filler}{re.escape(piece)})" if piece else filler.removesuffix("?")
    return pattern


def is_quoted_in(text: str, error: str, is_shell: bool, not_before: str = "") -> bool:
    """Whether a text has an error of this class, and none of the characters `not_before` next."""
    if not all(piece.lower() in text.lower() for piece in _GAP.split(error)):
        return False
    pattern = rf"(?i)(?<![a-z]){_pattern_of(error, is_shell)}(?![a-z{not_before}])"
    return bool(re.search(pattern, text))


def is_of_class(step: Step, error: str, is_shell: bool) -> bool:
    pattern = rf"(?:^|[:：>\]] ?){_pattern_of(error, is_shell)}\W*$"
    return class_of(step) == error or bool(re.search(pattern, step.error or ""))


def missing_program(step: Step) -> str | None:
    command = command_in(step.tool, step.arguments)
    found = _NO_PROGRAM.search(step.error or "") if command and command.is_shell else None
    return next(filter(None, found.groups())) if found else None


def is_unknown_tool(step: Step) -> bool:
    error = step.error or ""
    return bool(_NO_TOOL.search(error)) and not command_in(step.tool, step.arguments)


def is_removed(step: Step) -> bool:
    """Whether the error says so of the tool itself, and not of a record."""
    said = _REMOVED.search(step.error or "")
    if not said or command_in(step.tool, step.arguments):
        return False
    before = said.string[: said.start()]
    is_bare = re.fullmatch(r"(?i)\W*(?:error\W*)?(?:(?:it|this) )?", before)
    return bool(is_bare or re.search(_ABOUT_THE_TOOL.format(re.escape(step.tool)), before))


def gone_in(step: Step) -> str | None:
    """The tool or program that the step found not to exist."""
    return step.tool if is_removed(step) or is_unknown_tool(step) else missing_program(step)
