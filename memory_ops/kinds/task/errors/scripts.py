"""The scripts that an agent writes for itself, and the change that made one of them run.

A slip in such a script teaches nothing. Not knowing how the project must be called does.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from memory_ops.kinds.task.errors.diagnosis import diagnosis_of, thoughts_in
from memory_ops.kinds.task.errors.records import Fix, Move
from memory_ops.kinds.task.errors.retries import Retry
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.text.words import name_parts, shorten
from memory_ops.traces.edits import Edit, edits_in
from memory_ops.traces.runners import INTERPRETER, launched
from memory_ops.traces.shell import SimpleCommand, unquoted

_MOST_TERMS = 3
_MOST_LINES = 400
_CODE_CHARS = 160
_SLIP = re.compile(
    r"\b(?:Syntax|Indentation|Tab|Name|UnboundLocal|Type|Attribute|Index|Key|Value|Reference|Range"
    r"|ZeroDivision|Recursion|NoMethod|Argument|Parse)Error\b|NullPointer|\bundefined\b|error\[E\d"
    r"|error (?:TS|CS)\d|cannot find symbol|syntax error|declared and not used"
)
_USED = re.compile(r"(?<=\.)[A-Za-z_]\w{3,}|\b[A-Za-z_]\w{3,}(?= ?(?:\(|=[^=]|: ))")
_DEFINED = re.compile(r"\b(?:class|def|function|func|fn|const|let|var) +(\w+)")
_SAYS_NOTHING = re.compile(r"#|//|print|console\.|echo |assert|(?:from \S+ )?import ")


class Scripts:
    """The files that one run wrote."""

    def __init__(self, run: ParsedAttempt) -> None:
        self._run = run

    @cached_property
    def edits(self) -> dict[int, list[Edit]]:
        """By the `id` of the action that made them."""
        actions = self._run.actions
        return {id(a): edits_in(a.step.tool, a.step.arguments) for a in actions}

    @cached_property
    def own(self) -> set[str]:
        """The names of those that it created: no earlier step had mentioned them."""
        own: set[str] = set()
        met: set[str] = set()
        for action in self._run.actions:
            own |= {e.name for e in self.edits[id(action)] if e.is_whole and e.name not in met}
            seen = f"{str(action.step.arguments)[:2_000]} {action.step.result[:50_000]}"
            met.update(word for word in re.split(r"[^\w.-]+", seen) if "." in word)
        return own

    def run_by(self, command: SimpleCommand) -> str | None:
        """The name of the script of its own that a command runs. Empty for one given inline."""
        words = launched(command)
        if words[1:2] == ("run",):  # go, deno, bun
            words = words[2:]
        name = unquoted("".join(words[:1])).rpartition("/")[2]
        if name in self.own:
            return name
        is_inline = command.document or name in ("-c", "-e")
        return "" if is_inline and INTERPRETER.fullmatch(command.program) else None

    def written(self, name: str, actions: Sequence[Action]) -> str:
        """The file's text as those actions left it, and more: a replaced line is still there."""
        text = ""
        for action in actions:
            for edit in self.edits[id(action)]:
                if edit.name == name:
                    text = edit.text if edit.is_whole else f"{text}\n{edit.text}"
        return text


def inline_code(command: SimpleCommand) -> str:
    return command.document or unquoted("".join(command.argv[-1:])).replace("; ", "\n")


def fixes_of_script(retry: Retry, old: str, new: str) -> list[Fix]:
    """One for each term that the change brought and the agent spoke of. Other runs pick one."""
    if _SLIP.search(retry.error):
        return []
    diagnosis = diagnosis_of(retry, "")
    # A class that the request names belongs to that task.
    asked = " ".join(m.content[:20_000] for m in retry.run.messages if m.role == "user")
    return [
        Fix(
            moves=(Move(how="alter" if term in old else "edit", what=term),),
            code=code,
            diagnosis=diagnosis,
        )
        for term, code in _terms("\n".join(thoughts_in(retry)), old, new)
        if term.islower() or term.isupper() or term not in asked
    ][:_MOST_TERMS]


def _terms(thought: str, old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each with the code that it first stands in, the likeliest first."""
    before = {line.strip() for line in old.splitlines()}
    lines = [line.strip() for line in new.splitlines() if line.strip()][:_MOST_LINES]
    lines = [line for line in lines if not _SAYS_NOTHING.match(line)]
    defined, as_code = set(_DEFINED.findall(new)), " ".join(re.findall(r"`[^`\n]+`", thought))
    ranked: dict[str, tuple[tuple[bool, bool], str]] = {}
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for term in _USED.findall(line[:_CODE_CHARS]) if line not in before else ():
            is_new, is_code = term not in old, _mentions(as_code, term)
            is_named = is_code or (is_new and _mentions(thought, term))
            if is_named and term not in defined and (is_new or len(name_parts(term)) > 1):
                code = line + {":": f" {following}", "(": "…)", "[": "…]", "{": "…}"}.get(
                    line[-1], ""
                )
                ranked.setdefault(term, ((is_new, is_code), shorten(code, _CODE_CHARS)))
    best = max((rank for rank, _ in ranked.values()), default=None)
    return ((term, code.replace("`", "'")) for term, (rank, code) in ranked.items() if rank == best)


def _mentions(text: str, term: str) -> bool:
    """`SchemaEditor` and "schema editor" both speak of `schema_editor`."""
    return bool(re.search(rf"(?i)(?<![a-z]){'[ _]?'.join(name_parts(term))}(?![a-z])", text))
