"""Words in tool names and in prose, and the language that prose is in."""

import re
from functools import lru_cache

from memory_ops.text.writing_system import script_of

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_WORD = re.compile(r"[^\W\d_\u4e00-\u9fff]{2,}|[\u4e00-\u9fff]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_STEM_CHARS = 6
_SAMPLE_CHARS = 6_000


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = word_set(
    "the and to of is are my it for with that this you please can what how from have need want be"
)
_OTHER_LATIN = word_set(
    "el la los las que por para una mi con del quiero necesito le les des je est une pour mon ma "
    "vous ich und der das nicht bitte mein meine ist ein eine il che di vorrei não um meu minha "
    "het een ik mijn saya yang de en"
)
_FILLER = _ENGLISH | word_set(
    "a about actually again all also am an any anything appreciate as assist assistance at been "
    "but by could course day did do does don else few get go good got great had has hello help "
    "hey hi hope hoping if in into just know let like ll looking made make may me might more "
    "much no not now oh ok okay on one or our out perfect possible re really right should so "
    "some something sorry still sure thank thanks them then there these they think those "
    "understand up us ve very was way we well were when which will would yes your ahead proceed "
    "你好 您好 谢谢 好的 请问 帮我 我想 我要 一下 可以 我的 是的 麻烦 帮忙 需要"
)


def name_parts(name: str) -> list[str]:
    """The lower-case words of an identifier in any case style."""
    return [part.lower() for part in _NAME_PART.findall(name)]


def topics(text: str) -> set[str]:
    """What a text is about: rough stems of its telling words, and pairs of Chinese characters."""
    found: set[str] = set()
    for word in _WORD.findall(text.lower()):
        if word in _FILLER:
            continue
        if "\u4e00" <= word[0] <= "\u9fff":
            found.update({word[at : at + 2] for at in range(len(word) - 1)} - _FILLER)
        else:
            found.add(_rough_stem(word[: _STEM_CHARS + len("ing")]))
    return found


@lru_cache(maxsize=20_000)
def _rough_stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_CHARS]


def language_of(text: str) -> str:
    """`en`, `zh` or `other`."""
    script = script_of(text)
    if script not in ("LATIN", None):
        return "zh" if script == "CJK" else "other"
    words = _WORD.findall(text[:_SAMPLE_CHARS].lower())
    foreign = sum(word in _OTHER_LATIN or not word.isascii() for word in words)
    return "other" if foreign > max(1, sum(word in _ENGLISH for word in words)) else "en"


def shorten(text: str, max_chars: int) -> str:
    """`text` on one line, cut at a word if it is too long."""
    line = " ".join(text[: max_chars * 4].split())
    if len(line) <= max_chars:
        return line
    head = line[: max_chars - 1]
    return (head.rpartition(" ")[0] if " " in head[-30:] else head) + "…"
