"""The words between a secret's name and its value, as in "my PIN for the card is 4829"."""

import re
from enum import Enum, auto

from memory_ops.redaction.mentions import Mention, with_optional_accents
from memory_ops.redaction.plain import PlainText


class Link(Enum):
    SPACE = auto()
    COMMA = auto()
    EQUALS = auto()
    SIGN = auto()
    """A colon, a dash, an arrow or a table's bar."""
    VERB = auto()


LONGEST_LINK = 70
IS = (
    r"(?:is|are|was|were|be|it's|its|reads|shows|says|ist|sind|war|lautet|lauten|heißt|c'est|est"
    r"|était|sont|es|era|sería|son|é|è|eh|e'|são|luidt|zijn|это|был|будет|jest|är|er|là|adalah"
    r"|هي|هو|คือ)"
)
_UNSPACED_IS = (
    r"(?:应该|好像|可能|就|还|也|都)?[是为為]|(?:修?改|设置?|重置|换)[为為成]"
    r"|(?:は|が|を)、?|[은는이가을를도]"
)
_NUMBER = r"(?:[ _-]?(?:number|num|no\.?|nr\.?|n[°º]\.?|\#|code|номер|号码?|號碼?|字號|番号|번호))?"
# "The password for the shop" is still the password, which "the password policy" is not.
_WHICH_ONE = with_optional_accents(
    r"""\ (?:for|of|on|to|at|in|from|i|you|we|they|that|which|here|now|again|should|might|must|will
      |would|could|für|von|vom|zum|zur|de|du|des|pour|que|del|dell[ao']?|para|do|da|di|per|che|voor
      |van|от|для|к|из|của|saya|actual|actuel|atual|nuev[ao]|temporal|temporaire|provisória)\b
    (?:\ ?(?!(?:and|but|so|because|as|since|when|if|my\ \w{0,9}\ ?(?:id|name)|und|aber|et|mais|y
      |pero|mas|maar|и|но|user:)(?!\w))[\w@'-]{1,30}+(?:\.\w{1,20}+){0,2}+){0,6}?"""
)
_SIGN = r"[:：]|[-=]>|→|[-–—]{1,2}(?=\s)|[–—]|\||\.\.\.|…"
_FILLER = r"(?:\ (?:now|still|just|actually|probably|simply|jetzt|le|el|o|il|set\ to)){0,2}"
_OPENING = r"""[ \t]{0,20}(?:\*\*\ ?)?(?:["'`“„‘「『\[(]|«\ ?)?"""
_LINK = re.compile(
    rf"""{_NUMBER}(?:["']\]?|\*\*)?(?:\ ?\([^()\n]{{1,30}}\))?
    (?: (?P<verb>(?:{_WHICH_ONE}|[,?])?(?:\ it)?\ {IS}{_FILLER}(?:\ ?[:,]|(?!\w)) | 's(?=\ )
          | \ ?(?:{_UNSPACED_IS})[:：]? | \ (?:changed|set|reset)\ to | (?:\ (?:now|here))?\ to\ be)
      | (?P<sign>(?:{_WHICH_ONE})?[ \t]{{0,20}}(?:{_SIGN}))(?:\*\*)?(?:[ \t]{{0,20}}(?:\r?\n){{1,2}})?
      | (?P<reply>\?\s{{1,4}}(?:user|customer|human|me|a):)
      | (?P<equals>[ \t]{{0,20}}=)
      | (?P<comma>[,，]|\r?\n)
      | (?P<change>(?:{_WHICH_ONE})?\ (?:to|as|from|auf|zu|a|à|en|in|para|por|con|naar|на))
    )?{_OPENING}""",
    re.VERBOSE,
)
_CHANGES = re.compile(
    r"chang|\bset|reset|updat|änder|setz|cambi|modifi|troc|troqu|alter|mud[ae]|wijzig|verander"
    r"|мени|меня"
)


def link_between(plain: PlainText, mention: Mention, value_start: int) -> Link | None:
    link = _LINK.fullmatch(plain.lower, mention.end, value_start)
    if link is None:
        return None
    if link["reply"]:
        return Link.VERB
    if link["change"]:
        is_a_date = link["change"].endswith((" in", " en", " from")) and re.match(
            r"(?:19|20)\d\d\b", plain.text[value_start : value_start + 5]
        )
        return (
            Link.VERB
            if _CHANGES.search(plain.before(mention.start, 40)) and not is_a_date
            else None
        )
    return Link[link.lastgroup.upper()] if link.lastgroup else Link.SPACE
