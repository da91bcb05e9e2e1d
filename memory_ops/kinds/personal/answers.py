"""Telling when a message means nothing without the question that it answers."""

import re

from memory_ops.kinds.personal.small_talk import is_small_talk
from memory_ops.text.personal.speech import own_sentences

_MOST_WORDS = 8
_MOST_QUESTION_CHARS = 240

_YES_OR_NO = re.compile(
    r"(?:y(?:es|eah|ep|up)|no(?:pe)?|nah|sure|ok(?:ay)?|of course|exactly|please|go ahead"
    r"|sounds good)\b(?! problem)|[是对好行嗯不]|可以|没问题",
    re.I,
)
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\u3400-\u9fff]+")
_STANDS_ALONE = re.compile(
    r"\b(?:i|we|my)\b(?!(?:['’]m| am| do| have| did| would| was| are)(?:n['’]t| not)?\W*$)"
    r"|我\w{3}|[?？]\s*$",
    re.I,
)
_LASTING = re.compile(
    r"\b(?:always|never|from now on|in (?:the )?future|going forward|default|usual|every|whenever"
    r"|remember|prefer)|以后|今后|总是|每次|默认|记住|喜欢|一直|平时",
    re.I,
)
_ABOUT_THE_USER = re.compile(r"\byour?\b|[你您]", re.I)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:anything else|something else|proceed|continue|confirm|help|ready|sure|how are you"
    r"|(?:shall|should|can|may) i|me to|would you like|do you want|for you|you mean)\b"
    r"|还有|继续|确认|帮|需要我|要我|你好",
    re.I,
)


def is_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.match(text))


def question_behind(answer: str, said_before: str) -> str:
    """The assistant's last question, if `answer` is short and the pair tells of the user."""
    if not said_before or len(_WORD.findall(answer[:200])) > _MOST_WORDS:
        return ""
    if _STANDS_ALONE.search(answer) or (is_small_talk(answer) and not is_yes_or_no(answer)):
        return ""
    ending = own_sentences(said_before[-4 * _MOST_QUESTION_CHARS :])[-2:]
    question = next((each for each in reversed(ending) if each.endswith(("?", "？"))), "")
    if len(question) > _MOST_QUESTION_CHARS:
        return ""
    is_personal = not _ABOUT_THE_TASK.search(question) and (
        _ABOUT_THE_USER.search(question) or not is_small_talk(answer)
    )
    return question if is_personal or _LASTING.search(question) else ""
