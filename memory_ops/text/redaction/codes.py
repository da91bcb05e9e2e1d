"""What a PIN, a code or a number looks like, once something has said which it is."""

import re

from memory_ops.text.redaction.mentions import Kind

_PIN = r"\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d(?:[ -]\d){3,7}|\d{4,10}#?"
_WITH_LETTERS = r"(?=[A-Z]{0,9}\d)[A-Z\d]{6,10}|(?=[a-zA-Z-]{0,10}\d)\w{3,5}(?:-\w{4,5}){1,3}"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_MONTH_AND_YEAR = rf"{_MONTH} ?[/.|-] ?(?:20)?\d\d"
_EXPIRY = (
    rf"{_MONTH_AND_YEAR}|20\d\d[/-]{_MONTH}(?:-\d\d)?|(?i:(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct"
    rf"|nov|dec)[a-z]{{0,6}}\.?) (?:20)?\d\d|\d{{4}}|\d\d?"
)
_IDENTITY = (
    r"(?=(?:[A-Za-z]{0,6}[ ./-]?[A-Za-z]{0,6}\d){4})"
    r"(?:[A-Z]{1,2}[ -])?[A-Za-z]{0,6}\d[A-Za-z\d]{0,33}+"
    r"(?:[ ./-](?:[A-Z]{0,4}\d[A-Z\d]{0,12}+|[A-Z]{4}(?= \d))){0,8}(?:[ -][A-HJ-Z]\b)?"
)
_START = r"(?<![A-Za-z0-9])(?<!\d[-./:])"
_UNIT = (
    r"(?i:digits?|char(?:acter)?s?|sec(?:ond)?s|ms|min(?:ute)?s?|hours?|days?|times|attempts|bits?"
    r"|bytes|dollars|euros?|usd)\b"
    r"|[%位桁秒年元円]|文字|자리"
)
_END = rf"(?![A-Za-z0-9_]|[-./:]\d|[ -]?(?:{_UNIT}))"
_FORMS = {
    Kind.PIN: _PIN,
    Kind.ONE_TIME_CODE: f"{_PIN}|{_WITH_LETTERS}",
    Kind.ANY_CODE: r"\d{3}[ -]\d{3}|\d{4,8}",
    Kind.CVV: rf"{_PIN}|\d{{3}}",
    Kind.CARD: r"\d(?:[ -]?\d){12,15}(?:\d{1,3})?",
    Kind.CARD_EXPIRY: _EXPIRY,
    Kind.ANY_EXPIRY: _EXPIRY,
    Kind.IDENTITY: _IDENTITY,
}
CODES = {kind: re.compile(f"{_START}(?:{form}){_END}") for kind, form in _FORMS.items()}

AFTER_A_CARD = re.compile(
    rf"""[ ,;|/\n]{{1,4}}(?:(?:[^\W\d]{{2,20}}+,?\ ){{1,3}}(?=\d\d?/(?:20)?\d\d))?
    (?: ({_MONTH})\|((?:20)?\d\d) | ({_MONTH_AND_YEAR.replace(" ", "[ ]")})
      | ((?:0[1-9]|1[0-2])[23]\d)(?=\ \d{{3}}) )?
    (?:(?:[ ,;|/\n]{{1,4}}|(?<!\d))(?:(?:cid|code):?\ )?(\d{{3,4}})(?![ ]?\w))?(?![-./:]?\d)""",
    re.VERBOSE,
)
"""Its groups are the expiry and the CVV, written with no names, perhaps after the holder's."""
