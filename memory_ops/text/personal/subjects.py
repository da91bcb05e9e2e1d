"""What part of a life a remark is about, and whether it tells of a change.

"I quit and joined Globex" shares no word with "I work at Acme", and the default embedder can't
read Chinese at all. Both are about work, and the first has the shape of news.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

import yaml

from memory_ops.text.terms import stem

RELATIVES = frozenset({"partner", "children", "parents", "siblings"})

_stem = lru_cache(maxsize=50_000)(stem)

_READ_CHARS = 2_000
_HAN = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"[a-z]+")

_RETRACTS = (
    r"\b(?:no longer|any ?more|no more|stopp?(?:ed)?|quit|g[ai]ven? up|outgr[eo]wn?|gr[eo]wn? out"
    r"|recovered|cured|healed|cleared up|came off|(?:is|are) (?:gone|over|out)|never mind"
    r"|scratch that|no need|turns out|instead|after all|changed my mind)\b"
    r"|不再|不用|再也不|戒[了掉]|停[了掉药]|放弃|痊愈|康复|治好|[经全]好了|取消|不\w{1,6}了"
)
RETRACTS = re.compile(_RETRACTS, re.I)
_REPLACES = (
    rf"{_RETRACTS}|\b(?:now(?:adays)?|these days|from (?:now|here) on|used to|correction"
    r"|switch\w*|chang(?:ed?|ing)|moved|swapped|traded|upgraded|migrated|transferred|shifted"
    r"|converted|re(?:placed|located|assigned|named|scheduled|signed|tired|homed)|left|dropped"
    r"|ditched|sold|cancell?ed|closed|ended|died|gone|rid of|went (?:off|downhill)|done with)\b"
    r"|现在|如今|改|换|搬|转|迁|辞|卖|退|停了|推迟"
)
_PLAINLY_CHANGES = re.compile(_REPLACES, re.I)
_CHANGES = re.compile(
    rf"{_REPLACES}|\b(?:lately|since|as of|again|finally|at last|actually|update|new|moving|became"
    r"|become|start(?:ed|ing)?|began|joined|t(?:ook|aken) up|bought|got|finished|lost|passed"
    r"|graduated|promoted|postponed|diagnosed|broke up|split up|divorced?|born|arrived|back to"
    r"|(?:up|down) to)\b|目前|已经|以后|今后|最近|终于|其实|原来"
    r"|开始|刚|新|升|涨|调|查出|确诊|了(?![解不])",
    re.I,
)
_RELATIVE = re.compile(
    r"(?:\b(?:my|our|the user['’]s) (?:\w+ )?(?:sister|brother|mother|mum|mom|father|dad|parents?"
    r"|son|daughter|wife|husband|partner|(?:girl|boy)?friend|cousin|aunt|uncle|niece|nephew"
    r"|grand\w+|neighbou?r|colleague|coworker)s?\b"
    r"|(?:我|用户)的?(?:[姐妹哥弟妈爸爷奶姑舅叔姨]|父|母|儿子|女儿"
    r"|老[公婆]|朋友|同事|邻居|表[哥姐弟妹]))"
    r"(?! and i\b|\w?[和跟]我)",
    re.I,
)


def subjects_of(text: str) -> frozenset[str]:
    by_word, unspaced = _lexicon()
    text = text[:_READ_CHARS].casefold()
    stems = list(map(_stem, _WORD.findall(text)))
    phrases = (
        *pairwise(stems),
        *zip(stems, stems[1:], stems[2:], strict=False),
    )
    found = [*stems, *map(" ".join, phrases)]
    if not text.isascii():
        found += unspaced.findall(text)
        # A word in Latin letters among Chinese mostly names a product.
        found += ["产品名"] if stems and _HAN.search(text) else []
    return frozenset(subject for word in found for subject in by_word.get(word, ()))


def tells_of_a_change(text: str) -> bool:
    return bool(_CHANGES.search(text[:_READ_CHARS]))


def tells_of_an_end(text: str) -> bool:
    """The surer kind of change: something has stopped, or given way to another."""
    return bool(_PLAINLY_CHANGES.search(text[:_READ_CHARS]))


def is_of_someone_else(sentence: str) -> bool:
    """As "My sister lives in Lisbon" is."""
    return bool(_RELATIVE.match(sentence))


def names_a_relative(text: str) -> bool:
    return bool(_RELATIVE.search(text))


@cache
def _lexicon() -> tuple[dict[str, list[str]], re.Pattern[str]]:
    listed = yaml.safe_load(files(__package__).joinpath("subjects.yaml").read_text("utf-8"))
    by_word = defaultdict(list)
    for subject, words in listed.items():
        for word in words.split():
            by_word[" ".join(map(stem, word.split("_")))].append(subject)
    unspaced = sorted((word for word in by_word if not word.isascii()), key=len, reverse=True)
    return dict(by_word), re.compile(f"(?=({'|'.join(unspaced)}))")
