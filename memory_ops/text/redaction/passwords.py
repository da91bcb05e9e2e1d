"""Telling a password in a sentence from the words that could stand in its place."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memory_ops.text.redaction.mentions import with_optional_accents
from memory_ops.text.redaction.values import Span, is_code, is_ordinary, is_placeholder


class Look(Enum):
    MIXED = auto()
    """Letters with digits or symbols."""
    DIGITS = auto()
    WORD = auto()


# Chinese, Japanese, Korean and Thai leave no space after a password.
_TOKEN = re.compile(
    r"""(?:[^\s"'`|,;&“”„‘«»—–…→\u0e00-\u0e7f\u3000-\ud7ff\uff00-\uffef]|[,;&](?!\w{1,30}+=))"""
    "{1,128}+"
)
_SYMBOL = re.compile(r"[\d@#$%^&*+!?~]")
_TECHNICAL = re.compile(
    r"""(?:[~.]{0,2}/|[a-z]:\\|--?[a-z]|[<{]).* | .*(?:://|\[redacted).*
    | [\w.+-]+@[\w.-]+\.[a-z]{2,}
    | v?\d+(?:[-./:]\d+)+\S{0,12} | \d{1,4}(?:st|nd|rd|th|-[a-z]+|[a-z]{1,2}|bits?|chars?|mins?)
    | (?:sha|md|utf|base|aes|rsa|argon|pbkdf|oauth|ipv|win|wpa|python|log4|office|scram-sha)
      -?[\d.]+(?:id|j|[-_]\w+)? | 1password | [a-z_]*(?:password|passwd|pwd)[a-z_]*\d?
    | [\w/-]+\.(?:py|js|ts|txt|json|ya?ml|md|html|php|sh|com|org|net|io)(?::\d+)? | [a-z_]+=.*""",
    re.VERBOSE,
)
# To the English rule for assignments, these endings describe: but "butterfly" is a password.
_ALSO_ENDS_NOUNS = ("ing", "ly")
_DESCRIBES = re.compile(
    with_optional_accents(
        r"""(?:miss|work|fail|expir|pend|chang|load|match|some|no|any|every|annoy|confus|try|check
          |look|think|str|sett|warn|encod|com|wait|be|gett|show|follow)(?:th)?ing
        |(?:real|on|sure|actual|probab|definite|certain|absolute|exact|serious|unfortunate)ly
        |return|raise|pass|break|continue|else|login|logout|signup|submit|cancel|next|back|help|stop
        |skip|quit|exit|done|wait|sure|sorry|thanks?|hello|hey|why|how|who|where|when|nope|yeah|yep
        |okay|proceed|absolutely|maybe|idk|dunno|hmm+|huh|later|again|forgot|forget|secret|sensitive|personal|mine
        |agent|human|representative|nevermind|username|e-?mail|none|unchanged|written|taken|due
        |plaintext|clear|default|over|out|down|one|then|all|about|up|me|no|enough|match|reminder
        |(?:in|un|on)?(?:corr?e[ck]?t|válid|gültig|geldig|sicher|segur|sicur|veilig|bekannt|bekend
          |juist|connu|necess?ári|nécessair)\w{0,3}
        |(?:obliga|obriga|obbliga|requer|requis|richiest|expir|caduc|vencid|scadut|bloque|bloqué
          |blocca|olvid|oubli|esquec|dimentic|cambia|modifi|alterad|errad|errat|erron|sbagliat
          |equivocad|op[ctz]ion|facultati|tempor|provis|confiden|différ|diferen|divers|desconoc
          |perd|réinitial|compromi)\w{0,8}
        |falsch|richtig|abgelaufen|vergessen|gesperrt|erforderlich|geändert|geheim|leer|schwach
        |stark|kurz|lang|weg|nicht|nein|danke|warum|bitte|gleich|wichtig|neu|alt|verloren|moment
        |faux|vide|faible|forte?|courte?|longu?e?|bon|mauvais|non|oui|merci|pourquoi|quoi|bonjour
        |débil|fuerte|corta|larga|vacía|mala|buena|nueva|fácil|difícil|esta|gracias|claro|hola|cuál
        |fraca|curta|longa|vazia|nova|essa|não|sim|qual|debole|lunga|vuota|nuova|questa|grazie|certo
        |perché|verlopen|vergeten|verplicht|vereist|verkeerd|fout|goed|leeg|zwak|sterk|kwijt|nee
        |gewijzigd|geblokkeerd|waarom|bedankt|не\w+|забыла?|истёк|истек|устарел|измен[её]н|сброшен
        |обязателен|верный|правильный|слабый|пустой|да|нет|зачем|какой|спасибо|хорошо|сейчас|это"""
    ),
    re.VERBOSE,
)
_UNMISTAKABLE = re.compile(
    r"(?=.*\d)(?=.{7})(?!.*(?:[_/(]|(?i:password)))(?:(?=.*[a-z])(?=.*[A-Z])|.*[!@#$%^&*]"
    r"|[a-z]{5,}\d{2,4}\Z)"
)
_PHRASE = re.compile(r"(?:[A-Za-z]{3,20} ){2,4}\d{1,6}!?(?=\.?(?:[\n\"]|\Z))")
_IN_CHINESE = re.compile(r"[\u4e00-\u9fff]{4,10}(?=[。，!\n]|\Z)")
_CHINESE_REMARK = re.compile(
    "[的了吗呢啥不没否错对必多几这那个位我你您空]|什么|正确|有效|无效|加密|默认|随机|数字|字母|过期|安全|请|可|等|忘|密|码"
)
_LETTERS = re.compile(r"[^\W\d_]+(?:[-_][^\W\d_]+)*")
CLAUSE_END = re.compile(
    r"""[.,;!)。，；|]|[ \t]{0,40}(?:[\r\n"|(]|\Z)
    |\ ?(?:です|だ|に|吧|啊|哦|입니다|이?에요|예요|이?야|으?로)
    |\ (?:and|but|so|if|please|thanks?|btw|i\ think|und|aber|bitte|et|mais|merci|y|pero|gracias|e
      |mas|ma|en|maar|и|но|है)\b""",
    re.VERBOSE,
)


def tokens(text: str, start: int, end: int) -> Iterator[Span]:
    """The unbroken runs that begin in a range, without the punctuation around them."""
    while (token := _TOKEN.search(text, start, end + 128)) and token.start() < end:
        start = token.end()
        value = token[0].lstrip(":=,([").removeprefix("**")
        first = start - len(value)
        if value := value.rstrip(".,;:?)]}").removesuffix("**"):
            yield Span(first, first + len(value))


def token_at(text: str, start: int) -> Span | None:
    return next(tokens(text, start, start + 1), None) if _TOKEN.match(text, start) else None


def look_of(value: str) -> Look | None:
    """None for what can be no password."""
    if value.isdigit():
        return Look.DIGITS if len(value) >= 4 else None
    bare = value.rstrip("!")
    if is_placeholder(value) or is_code(value) or _TECHNICAL.fullmatch(value.lower()):
        return None
    if _LETTERS.fullmatch(bare):
        return Look.WORD if len(bare) >= 3 and not describes(bare) else None
    has_both = _SYMBOL.search(bare) and any(map(str.isalnum, bare))
    return Look.MIXED if len(value) >= 5 and has_both else None


def is_unmistakable(value: str) -> bool:
    """Made to pass a password policy, as few names and ids are."""
    return bool(_UNMISTAKABLE.match(value)) and look_of(value) is Look.MIXED


def phrase_at(text: str, start: int) -> Span | None:
    """A password with spaces in it, which shows by the number that ends it and its line."""
    phrase = _PHRASE.match(text, start)
    if phrase is None or any(map(describes, phrase[0].split())):
        return None
    return Span(*phrase.span())


def chinese_at(text: str, start: int) -> Span | None:
    """A password in Chinese characters, unless they read like a remark about one."""
    word = _IN_CHINESE.match(text, start)
    return Span(*word.span()) if word and not _CHINESE_REMARK.search(word[0]) else None


def describes(word: str) -> bool:
    """Whether a word is said of a password, or in reply, more often than it is one."""
    word = word.lower()
    if _DESCRIBES.fullmatch(word):
        return True
    return is_ordinary(word) and not word.endswith(_ALSO_ENDS_NOUNS)
