"""The words between a secret's name and its value, as in "my PIN for the card is 4829"."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memory_ops.text.redaction.mentions import Kind, Mention, with_optional_accents
from memory_ops.text.redaction.plain import PlainText


class Link(Enum):
    SPACE = auto()
    COMMA = auto()
    EQUALS = auto()
    SIGN = auto()
    """A colon, a dash, an arrow or a table's bar."""
    VERB = auto()


IS = (
    r"(?:is|are|was|were|be|it's|its|reads|shows|says|ist|sind|war|lautet|lauten|heißt|c'est|est"
    r"|était|sont|es|era|sería|son|é|è|eh|e'|são|luidt|zijn|это|был|будет|jest|är|er|là|adalah"
    r"|sera|será|sarà|wird|wordt|هي|هو|คือ)"
)
_UNSPACED_IS = (
    r"(?:应该|好像|可能|就|还|也|都)?[是为為]|(?:修?改|设置?|重置|换)[为為成]"
    r"|(?:は|が|を)、?|[은는이가을를도]"
)
_NUMBER = re.compile(
    r"(?:[ _-]?(?:(?:number|num|no|nr|code|token)(?![a-z])\.?|n[°º]|#|номер"
    r"|号码?|號碼?|字號|番号|번호))?"
)
# "The password for the shop" is still the password, which "the password policy" is not.
_WHICH_ONE = with_optional_accents(
    r"""\ (?:for|of|on|to|at|in|from|i|you|we|they|that|which|here|now|again|should|might|must|will
      |would|could|für|von|vom|zum|zur|de|du|des|pour|que|del|dell[ao']?|para|do(?!\ not)|da
      |di|per|che|voor|van|от|для|к|из|của|saya|reçu|recibido|recebido
      |actual|actuel|atual|nuev[ao]
      |temporal|temporaire|provisória)\b
    (?:\ ?(?!(?:and|but|so|because|as|since|when|if|my\ \w{0,9}\ ?(?:id|name)|und|aber|et|mais|y
      |pero|mas|maar|и|но|user:)(?!\w))[\w@'-]{1,30}+(?:\.\w{1,20}+){0,2}+){0,6}?"""
)
_SIGN = r"[:：]|[-=>]>|→|[-–—]{1,2}(?=\s)|[–—]|\||\.\.\.|…"
_FILLER = (
    r"(?:,?\ (?:now|still|just|actually|probably|maybe|simply|i\ think|i\ believe|um|jetzt|le|el|o"
    r"|il|set\ to)\b){0,2}"
)
_OPENING = r"""[ \t]{0,20}(?:\*\*\ ?)?(?:["'`“„‘「『\[(]|«\ ?)?"""
_NAME_END = r"""(?:["']\]?|\*\*)?(?:\ ?\([^()\n]{1,30}\))?"""
_LINKS = {
    Link.VERB: rf"""{_NAME_END}(?:
        (?:{_WHICH_ONE}|[,?])?(?:\ it)?\ (?:it's|{IS})(?![a-z]){_FILLER}(?:\ ?[:,…]|\.\.\.|(?!\w))
        | 's{_FILLER}(?=\ ) | \ ?(?:{_UNSPACED_IS})[:：]?
        | (?:\ has\ been)?\ (?:changed|set|reset)\ to\b
        | \?\s{{1,4}}(?:user|customer|human|me|a): )""",
    Link.SIGN: rf"""{_NAME_END}(?:{_WHICH_ONE})?[ \t]{{0,20}}(?:{_SIGN})(?:\*\*)?
        (?:[ \t]{{0,20}}(?:\r?\n){{1,2}})?""",
    Link.EQUALS: rf"{_NAME_END}[ \t]{{0,20}}=(?![=>])",
    Link.COMMA: r"(?:[,，]|\r?\n)",
    Link.SPACE: "",
}
_PATTERNS = {link: re.compile(words + _OPENING, re.VERBOSE) for link, words in _LINKS.items()}
# "I changed my PIN to 1987", but not "I changed my PIN in 1987".
_CHANGES = re.compile(
    r"chang|\bset|reset|updat|änder|setz|cambi|modifi|troc|troqu|alter|mud[ae]|wijzig|verander"
    r"|мени|меня"
)
_INTO = re.compile(
    rf"""(?:{_WHICH_ONE})??\ (?:to|as|auf|zu|a|à|para|por|con|naar|на
    |(?:in|en|from)(?!\ (?:19|20)\d\d\b))(?=\ ){_OPENING}""",
    re.VERBOSE,
)
_WORDS_FURTHER_ON = 8
_PLAIN_WORD = re.compile(
    r"[,，、]? ?([\u3040-\ud7ff]{1,8}+|[^\W\d_]{1,20}+(?:'[a-z]{1,8})?(?=[,:]? ))"
)
_GAP = re.compile(r" ?[,:]? ")
_ANOTHER_SUBJECT = re.compile(
    r"and|but|or|und|aber|et|mais|y|pero|mas|maar|и|но|id|user(?:name)?|name|login|e-?mail|order"
    r"|ticket|code|reference|booking|error|class|function|method|test|version|commit|benutzer\w*"
    r"|utilisateur|usu[aá]rio|utente|gebruiker\w*|логин|.*(?:账号|用户|订单|ユーザ|아이디).*"
)
_PREPOSITION = re.compile(
    r"for|of|on|in|at|by|with|via|from|using|the|an?|my|account|für|von|mit|de|du|pour|sur|para|do"
    r"|da|di|per|voor|van|от|для|в"
)
_WHEN = re.compile(r"(?: in| on| le| el| em|\.:?) ")


def further_on(plain: PlainText, mention: Mention) -> Iterator[int]:
    """Where each later word of the clause begins, until the talk turns to something else."""
    end = mention.end
    for _ in range(_WORDS_FURTHER_ON):
        word = _PLAIN_WORD.match(plain.lower, end)
        if word is None or _ANOTHER_SUBJECT.fullmatch(word[1]):
            return
        end = word.end()
        if not _PREPOSITION.fullmatch(word[1]):
            gap = _GAP.match(plain.text, end)
            yield gap.end() if gap else end


def links_after(plain: PlainText, mention: Mention) -> Iterator[tuple[Link, int]]:
    """Each way to read what follows a secret's name, and where its value would then begin."""
    start = mention.end
    is_a_number = mention.kind not in (Kind.PASSWORD, Kind.MAYBE_PASSWORD)
    if is_a_number and (number := _NUMBER.match(plain.lower, start)):
        start = number.end()
    for link, pattern in _PATTERNS.items():
        if found := pattern.match(plain.lower, start):
            yield link, found.end()
    if mention.kind in (Kind.ANY_EXPIRY, Kind.CARD_EXPIRY):
        found = _WHEN.match(plain.lower, start)
    else:
        is_changed = _CHANGES.search(plain.before(mention.start, 40))
        found = is_changed and _INTO.match(plain.lower, start)
    if found:
        yield Link.VERB, found.end()
