"""Secrets known by the name before them: in env files, JSON, YAML, code, flags, SQL and prose."""

import re
from collections.abc import Iterator

from memory_ops.text.redaction.labels import LAST_WORD, QUALIFIER, Label, label_of
from memory_ops.text.redaction.values import (
    REDACTED,
    Span,
    fits,
    is_code,
    is_ordinary,
    is_placeholder,
    is_words,
    looks_generated,
)

_QUOTE = r"""\\{0,7}["'`]"""
_NAME_END = re.compile(rf"{LAST_WORD}(?:(?<![a-z])|{QUALIFIER}(?![a-z0-9_]))")
_NAME_START_REVERSED = re.compile(r"(?:(?![nrt]\\)[\w.-])*", re.ASCII)
_SPACED_OWNER = re.compile(
    r"(?:api|access|secret|private|license|auth|refresh|session|page|next|continuation) $"
)
# What joins a name to its value, in lower case.
_LINK = re.compile(
    rf"""(?:
      (?P<closed>{_QUOTE}\]?)?\*{{0,2}}
      (?: ,?(?:\s|\\{{1,4}}[nr]){{1,40}}(?:{_QUOTE})?value(?:{_QUOTE})?: | ,{_QUOTE}value{_QUOTE}:
        | :\ ?[\w\[\]]{{1,20}}(?:\ \|\ none)?\ =                      # past a type annotation
        | [ \t]{{0,40}}(?P<sign>=>|:=|[=!]==?|=|:(?!:)|：) )
      (?:\*\*(?=\ ))? (?:\ [|>][-+]?(?:\r?\n|\\{{1,4}}n)|(?(closed)\s{{0,40}}|(?!)))? [ \t]{{0,40}}
    | (?P<pair>{_QUOTE},\ ?)(?={_QUOTE}(?:\w{{3,6}}\ )?[\w.+/=-]{{16}})   # two arguments of a call
    | (?P<tag>>)(?=[^<>\n]{{1,200}}</)
    | (?P<prose>(?:\ (?:for|of|on|to)(?:\ [^\s]{{1,40}}){{1,4}}?)?\ (?:is|was)
        (?:\ (?:now|still|set\ to|changed\ to))?:?\ {{1,4}}
      | ['’]s\ (?=[a-z]{{0,30}}\d) | \ ?(?:就?是|(?:修改|改|设置|设|重置)?[为為成])[:：]?\ ?)
    | (?P<gap>\ to\ |\ {{1,4}}|\((?=['"])|(?<![a-z0-9]))
    )""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"(?:bearer|basic|token|digest|negotiate|ntlm|apikey|api-key|key|bot) {1,4}")
_OPENING = re.compile(r"""(?P<list>\[\s{0,40})?(?:[bfru](?=["']))?(\\{0,7})(["'`“‘「])""")
_NEXT_ITEM = re.compile(r"""(?P<list>\\{0,7}["'],\s{0,40})(\\{0,7})(["'])""")
_CLOSING = {
    opening: re.compile(rf"(?<!\\)(\\*+){closing}|\n|\Z")
    for opening, closing in zip("\"'`“‘「", "\"'`”’」", strict=True)
}
# A bare value ends at a space, a quote, an escape, Chinese text or the next pair in a list.
_BARE_CHARACTER = (
    r"""(?:[^\s"'`\\,;&<\u2018-\u201d\u3000-\u9fff\uff00-\uffef]|\\(?![nrt"'\\])|<(?!/)"""
    r"""|[,;&](?![\w .-]{1,30}+[=:]|[\s"'\\]|\Z)|(?<=\w)'(?=\w))"""
)
_BARE = re.compile(_BARE_CHARACTER + "++")
# Judging by a value's beginning alone keeps "token=token=token=..." linear.
_BARE_BEGINNING = re.compile(_BARE_CHARACTER + "{1,80}+")
_REST_OF_LINE = re.compile(r"""(?:[^\r\n"'`\\]|(?<==)"[^\s"]{1,4096}+"(?=;|\r|\n|\Z))*+""")
_COOKIE_PAIR = re.compile(r"[\w.%-]{1,80}=")
_LINE_END = re.compile(r"""[ \t]{0,40}(?:[\r\n#"'`}]|\\+[nr"]|\Z)""")
_MORE_WORDS = re.compile(r"(?: (?!(?:or|and|if) )\w{1,30}+){1,12}+(?=[\r\n\\]|\Z)")
_CLAUSE_END = re.compile(r"""[.,;!)]|\ (?:and|but|so|please)\b|[ \t]{0,40}(?:[\r\n"]|\\|\Z)""")
_NAMES_A_SECRET = re.compile(r"pass|pw|secret|token|key|auth|cred", re.IGNORECASE)
_TYPE_NAME = re.compile(r"[A-Z][A-Za-z]+(?:Credentials?|Token|Key|Str|Type|Field)")
_PATH = re.compile(r"/[a-z._-]*(?:/|$)|/Users/|https?://")
_QUANTITY = re.compile(r"\d{1,3}(?:[-+.]\d{0,3})?(?:-[a-z]+)?|(?:sha|md|utf|base|aes|rsa)-?\d+")


def assigned_secrets(text: str, lower: str) -> Iterator[Span]:
    position = 0
    while name_end := _NAME_END.search(lower, position):
        position = name_end.end()
        link = _LINK.match(lower, position)
        if link is None:
            continue
        name = _name_before(text, lower, name_end)
        if label := label_of(name):
            for span in _secrets_after(text, name, label, link):
                position = span.end
                yield span


def _name_before(text: str, lower: str, name_end: re.Match[str]) -> str:
    start = name_end.start()
    window = max(0, start - 60)
    if owner := _SPACED_OWNER.search(lower, max(0, start - 13), start):
        start = owner.start()
    elif rest := _NAME_START_REVERSED.match(text[window:start][::-1]):
        start -= rest.end()
    return text[start : name_end.end()]


def _secrets_after(text: str, name: str, label: Label, link: re.Match[str]) -> Iterator[Span]:
    if link["tag"]:
        span = Span(link.end(), text.index("</", link.end()))
        value = text[span.start : span.end]
        if f"<{name}>" in text[max(0, link.start() - 80) : link.end()] and _is_literal(
            label, value
        ):
            yield span
    elif opening := _OPENING.match(text, link.end()):
        if link["gap"] is None or name.startswith("-") or _takes_a_quote(name, label):
            yield from _quoted(text, label, link, opening)
    elif bare := _bare(text, name, label, link):
        yield bare


def _takes_a_quote(name: str, label: Label) -> bool:
    """As in SQL's PASSWORD 'x' and set_password('x'); get_password('x') is given a user."""
    return (label is Label.PASSWORD or " " in name) and "get" not in name.lower()


def _is_literal(label: Label, value: str) -> bool:
    return bool(value.strip()) and not is_placeholder(value) and fits(label, value)


def _quoted(
    text: str, label: Label, link: re.Match[str], opening: re.Match[str] | None
) -> Iterator[Span]:
    while opening:
        start = opening.end()
        # In input("Password: "), the quote closes a string.
        if not link["closed"] and text[start : start + 1] in " ),;]}\n":
            return
        end = _closing(text, start, opening[3], len(opening[2]))
        if scheme := _SCHEME.match(link.string, start, end):
            start = scheme.end()
        value = text[start:end]
        described = (link["prose"] or link["gap"]) and is_ordinary(value)
        listed = link["pair"] and not looks_generated(value, 16)
        if _is_literal(label, value) and not described and not listed:
            yield Span(start, end)
        elif value != REDACTED:
            return
        opening = _NEXT_ITEM.match(text, end) if opening["list"] else None


def _closing(text: str, start: int, quote: str, escapes: int) -> int:
    """Where a string ends, or its line if it was cut off.

    `escapes` backslashes stand before its quotes: 1 in JSON inside a string, 3 a level deeper.
    """
    for found in _CLOSING[quote].finditer(text, start):
        if found[1] is None or len(found[1]) < escapes:
            return found.start()
        if len(found[1]) % (2 * escapes + 2) == escapes:
            return found.end() - 1 - escapes
    return len(text)


def _bare(text: str, name: str, label: Label, link: re.Match[str]) -> Span | None:
    start = link.end()
    assigned = link["prose"] is None and link["gap"] is None
    if label is Label.COOKIE and _COOKIE_PAIR.match(text, start):
        return _to_end_of_line(text, start) if assigned or name.startswith("-") else None
    scheme = _SCHEME.match(link.string, start) if assigned else None
    start = scheme.end() if scheme else start
    beginning = _BARE_BEGINNING.match(text, start)
    if beginning is None or beginning[0].startswith(REDACTED):
        return None
    value = _trimmed(beginning[0])
    if not value or is_placeholder(beginning[0]) or is_placeholder(value):
        return None
    in_env_file = link[0] == "=" and name.isupper() and beginning[0][-1] not in "()[]"
    if is_code(value) and not in_env_file:
        return None
    if value.startswith(("{", "[", "(", "~/", "./", "--")) or _PATH.match(value):
        return None
    end = start + len(value)
    if label is Label.PASSWORD and (phrase := _passphrase(text, name, link, value, end)):
        return phrase
    if scheme:
        secret = not is_ordinary(value) and (not is_words(value) or value.isalpha())
        secret = secret and len(value) > 5
    elif assigned:
        secret = _is_assigned(text, name, label, link, value, end)
    else:
        secret = _is_told(text, name, label, link, value, end)
    if not secret:
        return None
    if len(beginning[0]) == 80 and (whole := _BARE.match(text, start)):
        end = start + len(_trimmed(whole[0]))
    if link["closed"] and link["sign"] == ":" and value.isdigit():
        quote = link["closed"]
        return Span(start, end, quote + REDACTED + quote)  # the JSON stays JSON
    return Span(start, end)


def _passphrase(text: str, name: str, link: re.Match[str], value: str, end: int) -> Span | None:
    """Several bare words, when they are all of a line in a YAML or INI file."""
    if (
        link["sign"] not in (":", "=")
        or name.istitle()
        or not value.isalpha()
        or is_ordinary(value)
    ):
        return None
    line_start = link.start() - len(name)
    before = text[max(0, line_start - 40) : line_start].rstrip(" ")
    more = _MORE_WORDS.match(text, end)
    if more and (not before or before.endswith(("\n", "\\n"))):
        return Span(link.end(), more.end())
    return None


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the call around it."""
    return value.rstrip(".)]}?:")


def _to_end_of_line(text: str, start: int) -> Span | None:
    rest = _REST_OF_LINE.match(text, start)
    return Span(*rest.span()) if rest else None


def _is_assigned(
    text: str, name: str, label: Label, link: re.Match[str], value: str, end: int
) -> bool:
    """Whether the bare value in `name=value` or `name: value` is a secret."""
    in_connection_string = name.lower() == "pwd" and link[0] == "="
    if link["sign"] in ("==", "===", "!=", "!=="):
        return False
    if not label.certain and not in_connection_string:
        return fits(label, value)
    if not is_words(value):
        return not _QUANTITY.fullmatch(value.lower()) or _LINE_END.match(text, end) is not None
    if link[0] == "=" and name.isupper():
        return value.lower() not in ("true", "false", "none", "null")
    if is_ordinary(value) or link["closed"]:
        return False
    following = text[end : end + 1]
    if link[0] == "=":
        return following not in (",", ")") and value.lower() != name.lower()
    is_variable = link["sign"] != ":" and ("_" in value or _NAMES_A_SECRET.search(value))
    is_type = _TYPE_NAME.fullmatch(value)
    if is_variable or is_type or value.lower() == name.lower():
        return False
    return _LINE_END.match(text, end) is not None or looks_generated(value, 20)


def _is_told(text: str, name: str, label: Label, link: re.Match[str], value: str, end: int) -> bool:
    """Whether the value in `--name value`, "name is value" or "name value" is a secret."""
    if name.startswith("--") and link["gap"] and link["gap"].isspace():
        is_metavar = value.isupper() and is_words(value)
        return not (value[0] == "-" or is_metavar or is_ordinary(value)) and fits(label, value)
    if label is not Label.PASSWORD:
        shortest = 8 if label.certain and link["prose"] else 16
        return label is not Label.COOKIE and looks_generated(value, shortest) and fits(label, value)
    if len(value) < 4 or _QUANTITY.fullmatch(value.lower()) or is_ordinary(value):
        return False
    if not link["prose"]:
        return looks_generated(value, 6) or (value.isdigit() and len(value) >= 6)
    if not name.isascii() or not is_words(value):
        return "://" not in value
    return _CLAUSE_END.match(text, end) is not None
