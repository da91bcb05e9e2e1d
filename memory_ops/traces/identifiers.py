"""One run's ids, names, dates and amounts, and text with placeholders in their place.

Emails, dates, amounts and most ids have a shape. Names and ids made of letters don't: those are
known from the fields that hold them in tool arguments and results.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Self

from memory_ops.models.messages import Message
from memory_ops.text import shapes
from memory_ops.text.words import name_parts
from memory_ops.traces.failures import json_in

_PERSON_FIELD = re.compile(
    r"(?:first|last|middle|full|given|family|sur|nick|user|display|customer|contact) ?name$"
    r"|(?:^| )(?:author|assignee|owner|recipient|sender|customer|passenger|guest|patient|employee"
    r"|user|login|attendee)s?(?: name)?$|姓名|联系人|收件人|用户名?$|客户$|乘客"
)
_FIELDS = (
    ("id", re.compile(r"(?:^| )(?:ids?|uuid|number|ref|reference|sku|pnr|slug)$|编号|单号")),
    ("name", re.compile(r"(?:^| )(?:names?|company|branch|repo|project|host)$|名称|公司")),
    ("place", re.compile(r"address|street|city|origin$|destination|location|地址|城市|[发的]地")),
)
_LABELLED = re.compile(r"""[:：=] ?["']?(?=([^\n,，;；|"'<>{}]{2,60}))""")
_CHINESE_NAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁]"
    "[一-鿿]{1,2}"
)
_LATIN_NAME = "[A-Z][a-zà-ÿ]{1,20}(?: [A-Z][a-zà-ÿ]{1,20}){0,3}"
_LITERAL = re.compile(f"""['"]({_LATIN_NAME}|{_CHINESE_NAME})['"]""")
_INTRODUCED = re.compile(
    r"\b(?:[Nn]ame is|[Nn]amed|I am|I['’]m|[Tt]his is|Mrs?\.?|Ms\.?|Dr\.?"
    r"|friend|wife|husband|son|daughter|mother|father|colleague|boss),? "
    rf"({_LATIN_NAME})\b|(?:我叫|我是|名字是|姓名是)({_CHINESE_NAME})"
)
_PROPER = re.compile(rf"(?<=[a-z,] ){_LATIN_NAME}\b")
_PLAIN_WORD = re.compile(r"(?<![\w.@/-])[a-z]{2,30}(?![\w@-]|\.\w)")
_ALSO_WORDS = frozenset({"bill", "grant", "mark", "may", "the", "user", "will", "none", "null"})
_QUOTED = re.compile(r"""(?<![A-Za-z0-9])(['"`“‘「])([^'"`“”‘’「」\n]{1,120})(['"`”’」])""")
_STATUS = re.compile(r"(?i)(?:http\S{0,5}|status|code|errno|error|错误码?|状态码)\W{0,3}$")
_REASON = re.compile(r":? (?:Bad|Unauth|Forbidden|Not |Conflict|Too |Internal|Service|Gateway)")
_FEW_PEOPLE = 50  # looking for each of so many is quicker than reading word by word
_SCAN_CHARS = 20_000
_MAX_VALUE_CHARS = 60
_MAX_UNSPACED_CHARS = 20


def leaves(value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each plain value in parsed JSON, in order, with the last few keys that lead to it."""
    stack: list[tuple[tuple[str, ...], Any]] = [((), value)]
    while stack:
        path, item = stack.pop()
        if isinstance(item, dict):
            outer = path[-3:]
            stack += [((*outer, key), inner) for key, inner in reversed(item.items())]
        elif isinstance(item, list):
            stack += [(path, inner) for inner in reversed(item)]
        else:
            yield path, item


def field_kind(field: str) -> str | None:
    """`person`, `id`, `name` or `place`, if a field of this name holds one."""
    return _field_kind(field[:80])


@lru_cache(maxsize=4_096)
def _field_kind(field: str) -> str | None:
    words = " ".join(name_parts(field))
    if _PERSON_FIELD.search(words):
        return "person"
    if words.endswith(("file name", "tool name", "table name", "column name", "function name")):
        return None
    return next((kind for kind, pattern in _FIELDS if pattern.search(words)), None)


class Identifiers:
    def __init__(self) -> None:
        self.plain_words: set[str] = set()
        """Words that the run writes in lower case, and that are therefore not names."""
        self._kinds: dict[str, str] = {}
        self._people: set[str] = set()
        self._values: set[str] = set()
        self._kept: set[str] = set()
        self._seen: set[tuple[str | None, str]] = set()
        """Each field and value that has been read. Results repeat most of theirs."""

    @classmethod
    def of_values(cls, value: Any) -> Self:
        known = cls()
        known._read(value)
        return known

    @classmethod
    def of_run(cls, messages: Sequence[Message], user: str | None = None) -> Self:
        known = cls()
        pieces: set[str] = set()
        for message in messages:
            text = message.content[:_SCAN_CHARS]
            if message.role == "system":
                known._kept.update(shapes.AMOUNT.findall(text))
            if message.role != "tool":
                pieces.update(text.split())
            for call in message.tool_calls:
                known._kept.add(call.name)
                known.plain_words.update(name_parts(call.name))
        known.plain_words.update(_PLAIN_WORD.findall(" ".join(pieces)))
        known._add("person", user or "")
        for message in messages:
            for call in message.tool_calls:
                known._read(call.arguments)
            if message.role == "tool":
                known._read(json_in(message.content) or message.content)
            elif message.role == "user":
                known._add("person", message.name or "")
        for message in messages:
            if message.role == "user":
                known._read_speech(message.content[:_SCAN_CHARS])
        return known

    def names_a_person(self, text: str) -> bool:
        """Whether it has the name of the run's user, or of anyone whom its tools handled."""
        if text.isascii() and len(self._people) <= _FEW_PEOPLE:
            lower = text.lower()
            if not any(name in lower for name in self._people):
                return False
        words = (word.lower() for word in shapes.TOKEN.findall(text))
        unspaced = (self._unspaced(run) for run in shapes.UNSPACED.findall(text))
        return not self._people.isdisjoint(words) or any("<name>" in run for run in unspaced)

    def generalise(self, text: str, *, every_number: bool = True) -> str:
        """`text` with placeholders such as <id>.

        Without `every_number`, limits such as "24 hours" and the system prompt's own amounts
        stay, and only numbers that the run's tools handled go.
        """
        text = shapes.replace(text, kept=() if every_number else self._kept)
        text = shapes.UNSPACED.sub(lambda match: self._unspaced(match[0]), text)
        text = shapes.TOKEN.sub(lambda match: self._token(match, every_number), text)
        return re.sub(r"(<\w+>)(?:(?:,? |, and | and |、)?\1)+", r"\1", text)

    def generalise_error(self, error: str, echoes: Iterable[str]) -> str:
        """Like `generalise`, and also without the arguments that the error repeats."""
        sent = {echo for echo in echoes if 1 < len(echo) <= 120}

        def unquote(match: re.Match[str]) -> str:
            is_identifier = re.fullmatch(r"[A-Za-z_.<>-]+|\W+", match[2]) and match[2] not in sent
            return match[0] if is_identifier else f"{match[1]}<value>{match[3]}"

        text = _QUOTED.sub(unquote, self.generalise(error))
        text = re.sub(r"""(?<=['"`“‘「])<\w+>(?=['"`”’」])""", "<value>", text)
        # A lower-case word that was sent may as well be the error's own wording.
        for echo in sorted((echo for echo in sent if echo in text), key=lambda e: (-len(e), e)):
            if not re.fullmatch(r"[a-z]+|\W+", echo):
                text = re.sub(rf"(?<![\w<]){re.escape(echo)}(?![\w>])", "<value>", text, flags=re.A)
        return re.sub(r"(?i)^(?:(?:error|错误)[:：] ?)+(?=.)|[:：]$", "", text)

    def _read(self, value: Any) -> None:
        for path, leaf in leaves(value):
            if leaf is None or isinstance(leaf, bool):
                continue
            text = str(int(leaf) if isinstance(leaf, float) and leaf.is_integer() else leaf)
            field = path[-1] if path else None
            if (field, text) in self._seen:
                continue
            self._seen.add((field, text))
            if len(text) <= _MAX_VALUE_CHARS:
                self._values.add(text)
                self._add(field_kind(field) if field else None, text)
            if " " in text or not path:
                self._read_text(text[:_SCAN_CHARS])

    def _read_text(self, text: str) -> None:
        for value in _LABELLED.finditer(text):
            if len(value[1].split()) <= 3 and not value[1].islower():
                before = text[max(0, value.start() - 25) : value.start()].rstrip("\"' ")
                self._add(field_kind(re.split(r"[^\w ]", before)[-1]), value[1].strip())
        for literal in _LITERAL.findall(text):
            self._add("name", literal)
        self._values.update(re.findall(r"\b(?:[A-Z][a-z]{2,20}|\d{3,20})\b", text))

    def _read_speech(self, text: str) -> None:
        for spaced, unspaced in _INTRODUCED.findall(text):
            self._add("name", spaced or unspaced)
        for phrase in _PROPER.findall(text):
            words = phrase.split()
            unusual = [word for word in words if word.lower() not in self.plain_words]
            if unusual and (len(words) > 1 or phrase in self._values):
                for word in words:
                    self._kinds.setdefault(word, "name")

    def _add(self, kind: str | None, value: str) -> None:
        if kind is None:
            return
        for word in shapes.UNSPACED.findall(value) + shapes.TOKEN.findall(value):
            if len(word) < 2 or word[0].isdigit() or word in self._kept:
                continue
            is_plain = word.lower() in self.plain_words
            if kind == "person" and not (word.islower() and is_plain and " " in value):
                self._kinds[word] = "name"
                if len(word) > 2 and word.lower() not in _ALSO_WORDS:
                    self._people.add(word.lower())
            elif not is_plain and (kind == "id" or not (word.isalpha() and word.islower())):
                self._kinds.setdefault(word, "name" if kind == "person" else kind)

    def _unspaced(self, text: str) -> str:
        pieces, at = [], 0
        while at < len(text):
            ends = range(min(len(text), at + _MAX_UNSPACED_CHARS), at + 1, -1)
            end = next((end for end in ends if text[at:end] in self._kinds), None)
            pieces.append(f"<{self._kinds[text[at:end]]}>" if end else text[at])
            at = end or at + 1
        return "".join(pieces)

    def _token(self, match: re.Match[str], every_number: bool) -> str:
        token = match[0]
        if token.isalpha() and token not in self._kinds and token.lower() not in self._people:
            return token
        before = match.string[max(0, match.start() - 16) : match.start()]
        if token in self._kept or before.endswith("<"):
            return token
        if shapes.NUMBER.fullmatch(token):
            if len(token) <= 3 and (
                _STATUS.search(before) or _REASON.match(match.string, match.end())
            ):
                return token
            digits = token.replace(",", "")
            handled = len(digits) > 2 and digits in self._values
            return "<number>" if every_number or handled or len(digits) > 5 else token
        if kind := self._kinds.get(token):
            return f"<{kind}>"
        if token.lower() in self._people:
            return "<name>"
        if shapes.is_id(token):
            return "<id>"
        if any(part.lower() in self._people for part in re.split(r"[._-]", token)):
            return "<name>"
        return token
