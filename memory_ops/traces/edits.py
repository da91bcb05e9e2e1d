"""What a call wrote to files, whether an editing tool or a shell did it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory_ops.text.words import name_parts, word_set
from memory_ops.traces.commands import command_in
from memory_ops.traces.identifiers import leaves
from memory_ops.traces.shell import SimpleCommand, unquoted
from memory_ops.traces.steps import Arguments

_EDITING = word_set("create edit editor insert patch replace write")
_PATHS = word_set(
    "absolute_path file file_name file_path fileName filename filePath filepath notebook_path path "
    "relative_path target_file"
)
_WHOLE_TEXTS = word_set("content contents file_text")
_NEW_TEXTS = _WHOLE_TEXTS | word_set("code_edit newString new_source new_str new_string text")
_PATCHED = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)$")
_SUBSTITUTION = re.compile(r"s([/|#@])(?:\\.|(?!\1).)*+\1((?:\\.|(?!\1).)*+)\1")


@dataclass(frozen=True)
class Edit:
    path: str
    """Empty for a patch that a shell applies."""
    text: str = ""
    is_whole: bool = False
    """The text is all that the file now holds."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def edits_in(tool: str, arguments: Arguments) -> list[Edit]:
    texts = [(path[-1] if path else "", v) for path, v in leaves(arguments) if isinstance(v, str)]
    if patched := [edit for _, text in texts for edit in _patched(text)]:
        return patched
    if (command := command_in(tool, arguments)) and command.is_shell:
        found = [edit for each in command.shell for edit in edits_by(each)]
        if found or _EDITING.isdisjoint(name_parts(tool)):
            return found
    if _EDITING.isdisjoint(name_parts(tool)) or ("command", "view") in texts:
        return []
    path = next((text for field, text in texts if field in _PATHS), "")
    new = {field: text for field, text in texts if field in _NEW_TEXTS}
    if not (path and new):  # a comment or a page has text too
        return []
    return [Edit(path, "\n".join(new.values()), not _WHOLE_TEXTS.isdisjoint(new))]


def edits_by(command: SimpleCommand) -> list[Edit]:
    program, operands = command.program, [unquoted(word) for word in command.argv[1:]]
    path = "".join(operands[-1:]) if program == "tee" and command.document else command.output_file
    if path and program in ("cat", "echo", "printf", "tee"):
        appends = any(word.startswith(">>") or word == "-a" for word in command.words)
        return [Edit(path, command.document or " ".join(operands), not appends)]
    if program in ("sed", "perl") and any(re.match(r"-[a-zA-Z]{0,2}i", w) for w in operands):
        script = " ".join(operands[:-1])
        put = "\n".join(found[2] for found in _SUBSTITUTION.finditer(script)) or script
        return [Edit(operands[-1], put.replace("\\n", "\n").replace("\\", ""))]
    is_patch = program in ("patch", "ed", "apply_patch") or command.argv[:2] == ("git", "apply")
    return [Edit("")] if is_patch else []


def _patched(text: str) -> Iterator[Edit]:
    _, *pieces = _PATCHED.split(text)
    for how, path, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        added = [line[1:] for line in body.splitlines() if line.startswith("+")]
        yield Edit(path.strip(), "\n".join(added), how == "Add")
