"""A shell's line, taken apart into its simple commands."""

import re
from dataclasses import dataclass

_MAX_CHARS = 2_000
_MAX_DOCUMENTS = 20
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"]?([A-Za-z_]\w{0,40})['\"]?([^\n]{0,500})\n")
_DOCUMENT_MARK = "\0"
_WORD = re.compile(r"""&&|\|\||[;|\n]|(?:"[^"]*"|'[^']*'|&(?!&)|[^\s;|&])+""")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z0-9_]*=")
_REDIRECTION = re.compile(r"(\d?|&)(>>?|<)(.*)")
_WRAPPERS = ("sudo", "env", "time", "timeout", "nice", "nohup", "xargs")


@dataclass(frozen=True)
class SimpleCommand:
    words: tuple[str, ...]
    """As they were typed, with their quotation marks."""

    joint: str = ""
    """What ties it to the one before: `&&`, `||`, `|` or `;`."""

    document: str = ""
    """Its here-document."""

    @property
    def variables(self) -> tuple[str, ...]:
        """The assignments before its program."""
        return tuple(word for word in self.words[: self._start] if _ASSIGNMENT.match(word))

    @property
    def argv(self) -> tuple[str, ...]:
        """The program and its arguments, without wrappers such as `sudo`, or redirections."""
        kept, is_target = [], False
        for word in self.words[self._start :]:
            redirection = _REDIRECTION.fullmatch(word)
            if not (redirection or is_target or word == "&"):
                kept.append(word)
            is_target = bool(redirection and not redirection[3])
        return tuple(kept)

    @property
    def program(self) -> str:
        return unquoted("".join(self.argv[:1])).rpartition("/")[2]

    @property
    def output_file(self) -> str | None:
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            if (found := _REDIRECTION.fullmatch(word)) and found[1] != "2" and found[2] != "<":
                target = unquoted(found[3] or following)
                return None if target.startswith(("&", "/dev/")) else target
        return None

    @property
    def _start(self) -> int:
        is_wrapped = False
        for at, word in enumerate(self.words):
            is_option = is_wrapped and re.fullmatch(r"-\S+|\d+[smh]?", word)
            if not (word in _WRAPPERS or is_option or _ASSIGNMENT.match(word)):
                return at
            is_wrapped |= word in _WRAPPERS
        return len(self.words)


def simple_commands(text: str) -> list[SimpleCommand]:
    line, documents = _without_documents(text.replace(_DOCUMENT_MARK, ""))
    line = re.sub(r"(?m)^ *#.*", "", line[:_MAX_CHARS].replace("\\\n", " "))
    commands: list[SimpleCommand] = []
    joint, document, words = "", "", list[str]()
    for word in [*_WORD.findall(line), ";"]:
        if word in ("&&", "||", ";", "|", "\n"):
            if words:
                commands.append(SimpleCommand(tuple(words), joint if commands else "", document))
            if words or word != "\n":
                joint = ";" if word == "\n" else word
            document, words = "", []
        elif word == _DOCUMENT_MARK:
            document = documents.pop(0)
        else:
            words.append(word.replace(_DOCUMENT_MARK, ""))
    return commands


def unquoted(word: str) -> str:
    return word.strip("'\"")


def _without_documents(text: str) -> tuple[str, list[str]]:
    """A mark stands where each here-document was opened."""
    line, documents = "", list[str]()
    while len(documents) < _MAX_DOCUMENTS and (opening := _HERE_DOCUMENT.search(text)):
        line += f"{text[: opening.start()]} {_DOCUMENT_MARK} {opening[2]}\n"
        body, *rest = re.split(rf"(?m)^\t*{opening[1]}$", text[opening.end() :], maxsplit=1)
        documents.append(body)
        text = "".join(rest)
    return line + text, documents
