"""Telling a title such as "USA Today" from a time."""

import re

_NEARBY = 60
_CALENDAR = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CAPITALISED = re.compile(rf"(?!{_CALENDAR}|Spring|Summer|Autumn|Fall|Winter)[A-Z][a-z]")
_IN_MID_SENTENCE = re.compile(r"(?:\b[a-z][\w'’]*|\b[A-Z]{2,}|\b[A-Z][a-z]+ [A-Z]\w+) \Z")
_WORK = r"(?:song|track|album|film|movie|book|novel|show|series|magazine|newspaper|play|poem)"
_INTRODUCED = re.compile(rf"(?i)\bfavou?rite {_WORK} (?:is|was) \Z|\b(?:en)?titled \Z|《[^》]*\Z")
# "Tomorrow Never Dies", and "Yesterday is my favourite song".
_GOES_ON = re.compile(rf" (?:Never|Once|Is|Was|Will|Comes?)\b| (?:is|was) (?:\w+ ){{1,3}}{_WORK}\b")
_QUOTE_OPENS, _QUOTE_CLOSES = re.compile("[\"“'‘「]\\Z"), re.compile("[.,]?[\"”'’」](?!\\w)")


def is_in_a_title(text: str, place: range) -> bool:
    before = text[max(0, place.start - _NEARBY) : place.start]
    words, after = text[place.start : place.stop], text[place.stop : place.stop + _NEARBY]
    if _INTRODUCED.search(before):
        return True
    if any(character.isdigit() for character in words) or not _CAPITALISED.match(words):
        return False
    is_quoted = _QUOTE_OPENS.search(before) and _QUOTE_CLOSES.match(after)
    return bool(is_quoted or _IN_MID_SENTENCE.search(before) or _GOES_ON.match(after))
