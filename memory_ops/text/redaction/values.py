"""Telling a secret from what else stands in its place: code, a placeholder, an ordinary word."""

import re
from typing import NamedTuple

from memory_ops.text.redaction.labels import Label

REDACTED = "[REDACTED]"


class Span(NamedTuple):
    """Where a secret is in a text."""

    start: int
    end: int
    replacement: str = REDACTED


_PLACEHOLDER = re.compile(
    r"""\[REDACTED\]? | \$[A-Z_]+\d? | \$[a-z_]+ | \$\d | \$[{(].* | %\w+% | %(?:\(\w+\))?s
    | \{\{.* | \{[A-Za-z_.]*(?:[\[(].*)?\}? | <[A-Za-z_ -]*>? | \{\w*\}\W?\{\w*\}
    | (?:\w{2,4}[-_])?(?:[*.…•]+|[xX]{3,})
    | (?i:your[_ -][a-z_ -]+) | :[a-z_]+ | \W{1,3}""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"[A-Za-z_][A-Za-z_.]*+(?:64|256)?[a-z_.]*+[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$"
    r"|(?:self|this|args|options|config|settings)\.[\w.]+$|_[a-z_]+$"
)
_WORDS = re.compile(r"[A-Za-z][a-z]*+(?:[-_/'’]?[A-Za-z][a-z]++)*+|[A-Z_]+")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_OPAQUE = re.compile(r"[\w+=~-][\w+/=.:|~%!@#$^&*-]*", re.ASCII)
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[A-Za-z]")
_ORDINARY = re.compile(
    r"""none|null|nil|undefined|true|false|yes|no|on|off|str|string|bytes|int|bool|boolean|any
    |text|number|object|optional|secretstr|value|await|new|lambda|self|n/a|todo
    |a|an|the|this|that|it|its|my|your|their|our|his|her|i|you|we|he|she|they|what|which|here
    |there|is|are|was|be|can|cannot|must|should|will|may|has|have|does|do|not|to|of|for|from|in
    |at|as|by|with|if|when|and|or|but|too|very|still|now|also|just|only|never|always|please|use
    |enter|see|set|unset|reset|sent|kept|lost|gone|shown|hidden|given|known|unknown|forgotten
    |stolen|broken|wrong|right|(?:in)?correct|(?:in)?valid|(?:in)?secure|(?:un)?safe|weak|strong
    |good|bad|fine|ok|okay|empty|blank|long|short|old|same|different|simple|easy|hard|complex
    |private|public|unique|random|ready|active|inactive|present|absent|important|necessary
    |mandatory|temporary|confidential|error|failure|success|successful|mismatch|flag|option
    |argument|parameter|field|instead|below|above|include|omit|same-origin|case-\w+
    |[a-z]{2,}(?:ed|ing|ly|able|ible)|[a-z]+n['’]t""",
    re.VERBOSE | re.IGNORECASE,
)


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.fullmatch(value) is not None


def is_code(value: str) -> bool:
    """A call, a subscript or an attribute."""
    return _CODE.match(value) is not None


def is_words(value: str) -> bool:
    """A word, or words joined as in an identifier."""
    return _WORDS.fullmatch(value) is not None


def is_ordinary(value: str) -> bool:
    """A word that describes a secret, as in "the password is incorrect"."""
    return _ORDINARY.fullmatch(value) is not None


def looks_generated(value: str, shortest: int) -> bool:
    if len(value) < shortest or not _OPAQUE.fullmatch(value) or not _LETTER.search(value):
        return False
    if _DIGIT.search(value):
        return True
    return len(value) >= 20 and not is_code(value) and not _is_identifier(value)


def _is_identifier(value: str) -> bool:
    return is_words(value) and not (value.isalpha() and (value.islower() or value.isupper()))


def fits(label: Label, value: str) -> bool:
    """Whether a literal value under such a label is a secret."""
    match label:
        case Label.TOKEN:
            return looks_generated(value, 6)
        case Label.KEY:
            return looks_generated(value, 20) and "." not in value and not _UUID.search(value)
        case Label.COOKIE:
            return "=" in value or looks_generated(value, 12)
        case _:
            return True
