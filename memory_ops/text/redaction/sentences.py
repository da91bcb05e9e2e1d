"""Secrets that a sentence names: "mein Passwort ist ...", "... is my PIN", "login admin / ..."."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from memory_ops.text.redaction.codes import AFTER_A_CARD, CODES
from memory_ops.text.redaction.links import IS, Link, further_on, links_after
from memory_ops.text.redaction.mentions import Kind, Mention, mentions
from memory_ops.text.redaction.numbers import card_numbers
from memory_ops.text.redaction.passwords import (
    CLAUSE_END,
    Look,
    chinese_at,
    describes,
    is_unmistakable,
    look_of,
    phrase_at,
    token_at,
    tokens,
)
from memory_ops.text.redaction.plain import PlainText
from memory_ops.text.redaction.values import Span, is_placeholder

_NEAR_A_CARD = 200
_MY = r"(?:my|our|mein|unser|mon|notre|mi|minha|meu|mia|mio|mijn|мой|наш)"
_OWNED = re.compile(rf"\b(?:{_MY}|(?:user(?:name)?|login|логин):? \S{{1,40}}) \Z")
_SENT_TO_VERIFY = re.compile(
    r"sms|смс|\btext(?:ed)?\b|verif|vérif|2fa|authenticat|\bsent\b|received|log ?in|sign ?in"
    r"|reçu|recib|receb|ricevut|erhalten|ontvangen|приш[её]л|llegó|chegou|n[o']t share|никому"
)
_ANOTHER_CODE = re.compile(
    r"(?:error|exit|status|return|response|zip|postal|post|area|booking|confirmation|promo|discount"
    r"|coupon|product|source|tracking|reference|http|with)[ _-]?\Z"
)
_NEXT_IN_A_LIST = re.compile(r"""["']?(?:,\s{0,20}|\s{1,20})["']?""")
_CLOSING = dict(zip("\"'`“„‘「『«", ['"', "'", "`", "”", "“", "'", "」", "』", "»"], strict=True))
_LINE_END = re.compile(r"[ \t]{0,40}(?:[\r\n\"]|\Z)")
_OPENS_A_LINE = re.compile(r'(?:\A|[\n"])\W*\Z')
_IS_USED = re.compile(
    r"\b(?:using|with|use|try|mit|avec|con|com|met) (?:\w{2,3} )?\Z|\buser(?:name)? \S+ \Z"
)
_A_TITLE = re.compile(
    r"(?:forgot|reset|change|recover|if|not|while|and|or)(?: \w{1,8})? [\w.]{0,30}\Z"
)
_OF_PASSWORDS = re.compile(r"(?:tion|ers?|ors?|ry|ity|ment|ies|s)\Z|[-_]|strength")
_PHRASE = re.compile(r"[^\W_]{1,30}+(?:[ -][^\W_]{1,30}+){0,23}+")
_NEW_ONE = re.compile(r" (?:to|auf|para|naar|на) |[^\n]{0,20}?\bnew(?: one)?(?: is|:| will be) ")
_NAMED_AFTER = re.compile(
    rf"""(?:["'”」]?(?:\ \(my\ |,\ (?:that|this|it)(?:'s|\ is)\ my[ ]
      |\ (?:{IS}|as|als|comme|como|come|for|[—–-])\ (?:[\w']{{1,12}}\ ){{0,3}}
      |\ ?(?:就?是(?:[我你您]的)?\w{{0,4}}|[がは](?:私の)?|[이가]\ (?:제\ |내\ )?)))\Z""",
    re.VERBOSE,
)
_THE = re.compile(
    rf"[ (](?:{_MY}|the|your|his|her|their|das|der|ihr|dein|le|votre|la|el|tu|su|a|o|il|het|de|uw"
    r"|je|ваш|als|comme|como|come)\ |[\u3000-\ud7ff]",
    re.VERBOSE,
)
_IS_MY = re.compile(rf" {IS} (?:\w{{1,2}} )?(?:{_MY}|the) ")
_PAIR = re.compile(
    rf"""(?:\ (?:details|info))?(?:\ (?:{IS}|with|as|using|mit|avec|con|com|met)|[是为])?
    (?:\ ?[:：]\ ?|\ |(?<![a-z]))
    (?P<user>[a-z][\w.@+-]{{0,60}}+)
    (?P<between>\ ?[/:]\ ?|,\ |\ (?:and|und|et|y|e|en|и)\ |\ )["'`]?""",
    re.VERBOSE,
)
_AN_ACCOUNT = re.compile(r"admin\w*|root|guest|test|demo|.*[@\d].*")
_BOTH_NAMED = re.compile(
    r"(?:user ?(?:name)?|login|e-?mail|账号|帐号|用户名)(?: and | ?[/&] ?|和)?\Z"
)
_PIPED_TO_SUDO = re.compile(r"""echo (?:-n )?\\?["']?([^\s"'\\|]{1,128}+)\\?["']? ?\| ?sudo -S""")


def told_secrets(plain: PlainText) -> Iterator[Span]:
    for piped in _PIPED_TO_SUDO.finditer(plain.text):
        if not is_placeholder(piped[1]):
            yield Span(*piped.span(1))
    cards = list(card_numbers(plain))
    of_cards: list[Span] = []
    expiries: list[Span] = []
    for mention in mentions(plain):
        match mention.kind:
            case Kind.PASSWORD | Kind.MAYBE_PASSWORD:
                yield from _passwords(plain, mention)
            case Kind.PHRASE:
                yield from _phrase(plain, mention)
            case Kind.LOGIN:
                yield from _second_of_a_pair(plain, mention)
            case Kind.CARD:
                cards += _codes(plain, mention)
            case Kind.CVV:
                of_cards += _codes(plain, mention)
            case Kind.ANY_EXPIRY:
                expiries += _codes(plain, mention)
            case Kind.ANY_CODE if not _verifies(plain, mention):
                pass
            case kind if kind in CODES:
                yield from _codes(plain, mention)
    of_cards += cards
    places = sorted(span.start for span in of_cards)
    of_cards += [span for span in expiries if _is_near(places, span.start)]
    yield from of_cards
    for span in of_cards:
        if rest := AFTER_A_CARD.match(plain.lower, span.end):
            yield from (Span(*rest.span(i)) for i, part in enumerate(rest.groups(), 1) if part)


def _is_near(places: list[int], place: int) -> bool:
    return bisect_left(places, place - _NEAR_A_CARD) < bisect_left(places, place + _NEAR_A_CARD)


def _verifies(plain: PlainText, mention: Mention) -> bool:
    before = plain.before(mention.start, 40)
    around = before + plain.lower[mention.start : mention.end + 50]
    return bool(_SENT_TO_VERIFY.search(around)) and not _ANOTHER_CODE.search(before)


def _codes(plain: PlainText, mention: Mention) -> Iterator[Span]:
    form = CODES[mention.kind]
    if before := _value_before(plain, mention):
        codes = form.finditer(plain.text, max(0, before.end - 40), before.end)
        yield from (Span(*code.span()) for code in codes if code.end() == before.end)
    is_a_list = plain.lower.endswith("codes", 0, mention.end)
    for link, start in links_after(plain, mention):
        code = None if link is Link.COMMA else form.match(plain.text, start)
        if code and _is_another_number(plain, mention.kind, link, code):
            continue
        while code:
            yield Span(*code.span())
            between = (_NEXT_IN_A_LIST if is_a_list else _NEW_ONE).match(plain.lower, code.end())
            code = form.match(plain.text, between.end()) if between else None


def _is_another_number(plain: PlainText, kind: Kind, link: Link, code: re.Match[str]) -> bool:
    """As in "passport 2025" and "the code is 1500 lines"."""
    if len(code[0]) >= 6:
        return False
    if kind is Kind.ANY_CODE:
        return not CLAUSE_END.match(plain.lower, code.end())
    return kind is Kind.IDENTITY and link is Link.SPACE


def _value_before(plain: PlainText, mention: Mention) -> Span | None:
    """As in "... is my password"."""
    before = plain.before(mention.start, 50)
    link = _NAMED_AFTER.search(before)
    if link is None or not _THE.search(link[0]):
        return None
    end = mention.start - len(link[0])
    if link[0][0] in '"”」':
        start = max(plain.text.rfind(quote, max(0, end - 60), end) for quote in '"“「')
        return Span(start + 1, end) if start >= 0 else None
    last = [*tokens(plain.text, max(0, end - 60), end)][-1:]
    return last[0] if last and last[0].end == end else None


def _passwords(plain: PlainText, mention: Mention) -> Iterator[Span]:
    before = plain.before(mention.start, 60)
    is_owned = _OWNED.search(before) is not None
    if plain.lower[mention.start : mention.end] == "pass" and not is_owned:
        return
    if mention.kind is Kind.PASSWORD or is_owned:
        yield from _password_before(plain, mention)
    if _BOTH_NAMED.search(before) and (pair := list(_second_of_a_pair(plain, mention))):
        yield from pair
    elif span := _password_after(plain, mention, is_owned):
        yield span
        more = _NEW_ONE.match(plain.lower, span.end)
        new = more and token_at(plain.text, more.end())
        if new and look_of(plain.text[new.start : new.end]) in (Look.MIXED, Look.DIGITS):
            yield new


def _password_before(plain: PlainText, mention: Mention) -> Iterator[Span]:
    span = _value_before(plain, mention)
    ends = CLAUSE_END.match(plain.lower, mention.end) or plain.lower.startswith(
        " for ", mention.end
    )
    if span and ends:
        value = plain.text[span.start : span.end]
        look = Look.MIXED if " " in value and not is_placeholder(value) else look_of(value)
        if look is not Look.WORD or _IS_MY.search(plain.lower, span.end, mention.start):
            opens = plain.before(span.start, 2).rstrip(" ")[-1:] in '\n.,!:"“'
            if look and (look is not Look.WORD or opens):
                yield span


def _password_after(plain: PlainText, mention: Mention, is_owned: bool) -> Span | None:
    is_sure = mention.kind is Kind.PASSWORD or is_owned
    for link, start in links_after(plain, mention):
        if is_sure and (quoted := _quoted(plain, link, start)):
            return quoted
        is_chinese = plain.lower.endswith(("密码", "密碼", "口令"), 0, mention.end)
        if (
            is_chinese
            and link in (Link.VERB, Link.SIGN)
            and (word := chinese_at(plain.text, start))
        ):
            return word
        token = token_at(plain.text, start)
        look = token and look_of(plain.text[token.start : token.end])
        if token is None or look is None:
            continue
        is_below = "\n" in plain.text[mention.end : start]
        if is_below and not (is_sure and _LINE_END.match(plain.text, token.end)):
            continue
        if look is Look.WORD:
            is_a_label = link is Link.SIGN and _OPENS_A_LINE.search(plain.before(mention.start, 9))
            if (is_sure or is_a_label) and _word_is_told(plain, mention, link, token):
                return token
            if (
                is_sure
                and link in (Link.VERB, Link.SIGN)
                and (words := phrase_at(plain.text, start))
            ):
                return words
        elif link is Link.COMMA:
            ends = CLAUSE_END.match(plain.lower, token.end)
            if look is Look.MIXED and (is_owned or is_below) and ends:
                return token
        elif _is_told(plain, mention, token, look):
            return token
    for start in further_on(plain, mention) if is_sure else ():
        token = token_at(plain.text, start)
        if token and is_unmistakable(plain.text[token.start : token.end]):
            return token
    return None


def _quoted(plain: PlainText, link: Link, start: int) -> Span | None:
    """Only after a verb or in a language's own quotes: `assignments` knows those of code."""
    opening = plain.before(start, 2).rstrip(" ")[-1:]
    if opening not in _CLOSING or (opening.isascii() and link is not Link.VERB):
        return None
    end = plain.text.find(_CLOSING[opening], start, start + 200)
    value = plain.text[start : max(start, end)].rstrip(" ")
    if not value or "\n" in value or is_placeholder(value) or describes(value):
        return None
    return Span(start, start + len(value))


def _is_told(plain: PlainText, mention: Mention, token: Span, look: Look) -> bool:
    if token.start == mention.end and plain.lower[mention.end - 1].isascii():
        return False  # the rest of an identifier
    is_a_count = not CODES[Kind.PIN].match(plain.text, token.start) and token.end - token.start < 7
    return look is Look.MIXED or not is_a_count


def _word_is_told(plain: PlainText, mention: Mention, link: Link, token: Span) -> bool:
    """A plain word is taken only where nothing else of the sentence follows it."""
    word = plain.text[token.start : token.end]
    if len(word) < 4 or plain.text.startswith(":", token.end):
        return False
    if not CLAUSE_END.match(plain.lower, token.end):
        return False
    if link is Link.VERB:
        return True
    if link is Link.SPACE:
        # After a name in another script, a word in Latin letters stands out.
        stands_out = word.isascii() and plain.lower[mention.start] > "\u0400"
        is_used = len(word) >= 8 and _IS_USED.search(plain.before(mention.start, 60)) is not None
        return word.islower() and (stands_out or (is_used and not _OF_PASSWORDS.search(word)))
    is_a_title = _A_TITLE.search(plain.before(mention.start, 50))
    is_an_identifier = "_" in word or not (word[1:].islower() or word.isupper())
    return link is Link.SIGN and not is_an_identifier and not is_a_title


def _phrase(plain: PlainText, mention: Mention) -> Iterator[Span]:
    for link, start in links_after(plain, mention):
        token, phrase = token_at(plain.text, start), _PHRASE.match(plain.text, start)
        if quoted := _quoted(plain, link, start):
            yield quoted
        elif token and phrase and link in (Link.VERB, Link.SIGN):
            first = plain.text[token.start : token.end]
            if look_of(first) and "_" not in first:
                yield Span(start, max(token.end, phrase.end()))


def _second_of_a_pair(plain: PlainText, mention: Mention) -> Iterator[Span]:
    pair = _PAIR.match(plain.lower, mention.end)
    if pair is None:
        return
    is_an_account = _AN_ACCOUNT.fullmatch(pair["user"]) is not None
    is_slashed = "/" in pair["between"]
    if not is_an_account and describes(pair["user"]):
        return
    if pair["user"] in ("id", "name", "user", "code", "token", "time", "url", "server", "host"):
        return
    for token in tokens(plain.text, pair.end(), pair.end() + 1):
        look = look_of(plain.text[token.start : token.end])
        if pair["between"] == " ":
            is_plain = not describes(pair["user"]) and CLAUSE_END.match(plain.lower, token.end)
            if is_plain and is_unmistakable(plain.text[token.start : token.end]):
                yield token
        elif look is Look.MIXED:
            if (
                is_an_account
                or is_slashed
                or mention.kind is not Kind.LOGIN
                or pair["between"] == ":"
            ):
                yield token
        elif look and is_an_account and is_slashed and CLAUSE_END.match(plain.lower, token.end):
            yield token
