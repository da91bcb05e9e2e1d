"""Values that can be told by their shape alone. Every repeat is bounded, to keep time linear."""

import re
from collections.abc import Container

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_NUMERAL = r"[\d一二三四五六七八九十]"
_FIGURE = r"\d(?:[\d,.]{0,18}\d)?"
_LETTER = r"[^\W\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]"

UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]+")
TOKEN = re.compile(rf"{_LETTER}+(?:(?:[.-]|(?<=\d),(?=\d{{3}})){_LETTER}+)*")
NUMBER = re.compile(r"\d[\d,.]*")
AMOUNT = re.compile(
    rf"[$€£¥￥] ?{_FIGURE}|{_FIGURE} ?(?:(?:dollars|euros|pounds|USD|EUR|GBP|CNY)\b"
    r"|[美欧万]?元|[块€])"
)
ARGUMENT_NAME = re.compile(r"[\w$@.\[\]-]{1,60}")
PLACEHOLDER = re.compile(r"<(?:id|name|place|email|url|path|date|time|amount|number|value)>")

_SHAPES = (
    ("url", re.compile(r"\b[a-z]{2,12}://[^\s'\"<>)，。`]{1,500}", re.A)),
    ("email", re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}", re.A)),
    (
        "path",
        re.compile(
            r"(?<![\w/>.])(?:~|\.{1,2}|(?=/[\w.@+-]{1,100}/\w))(?:/[\w.@+-]{0,99}\w){1,30}/?"
            r"|\b[A-Z]:\\[^\s'\"`]{1,300}",
            re.A,
        ),
    ),
    ("id", re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.A | re.I)),
    (
        "date",
        re.compile(
            r"\b\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]\d\d:\d\d[\d:.]{0,10}(?:Z|[+-]\d\d:?\d\d)?)?"
            r"|\b\d\d?[/.]\d\d?[/.]\d{4}\b|\b\d\d?/\d\d?/\d\d\b"
            rf"|\b(?:{_MONTH}\.? {_DAY}|{_DAY} (?:of )?{_MONTH}\b)(?:,? \d{{4}})?"
            rf"|\b{_MONTH} \d{{4}}\b|\b(?<=the )[123]?\d(?:st|nd|rd|th)\b"
            rf"|(?:\d{{2,4}} ?年 ?)?{_NUMERAL}{{1,2}} ?月 ?{_NUMERAL}{{1,3}} ?[日号]",
            re.A,
        ),
    ),
    ("time", re.compile(r"\b\d\d?(?:(?::\d\d){1,2}(?: ?[ap]m\b)?| ?[ap]m\b)", re.A | re.I)),
    ("amount", AMOUNT),
    ("number", re.compile(r"(?<![\w-])\+?\(?\d{2,4}\)?(?:[ -]\d{3,4}){2,3}\b", re.A)),
)

# A text with none of these characters can't have the shape, and most texts have none.
_DIGIT = re.compile(r"\d")
_SIGNS = {
    "url": re.compile(":"),
    "email": re.compile("@"),
    "path": re.compile(r"[/\\]"),
    "id": re.compile("-"),
    "date": re.compile(r"[\d月]"),
}

# Such as sqlite3, utf-8, sha256, x86_64, 5G, 24-hour and 4g_5g_preferred.
_TERM = re.compile(
    r"[A-Za-z]{1,12}-?\d(?:\.\d{1,2})?|(?i:sha|base|utf|int|uint|float|aes|win|arm|amd)-?\d{2,3}"
    r"|\d{1,2}-?[A-Za-z]{1,2}|\d{1,3}-[a-z]{3,10}|[a-z]\d{1,2}[a-z]|x86|\d{2}"
)


def replace(text: str, kept: Container[str] = ()) -> str:
    for kind, pattern in _SHAPES:
        if not _SIGNS.get(kind, _DIGIT).search(text):
            continue
        pieces, end = [], 0
        for match in pattern.finditer(text):
            pieces += [text[end : match.start()], match[0] if match[0] in kept else f"<{kind}>"]
            end = match.end()
        text = "".join([*pieces, text[end:]])
    return text


def is_id(token: str) -> bool:
    """Whether a word has digits in a way that technical terms don't."""
    if not any(map(str.isdigit, token)) or _TERM.fullmatch(token):
        return len(token) >= 6 and token.isupper() and token[-1].isdigit()
    parts = [part for part in re.split(r"[._]", token) if not part.isalpha()]
    return any(part.isdigit() or not _TERM.fullmatch(part) for part in parts)
