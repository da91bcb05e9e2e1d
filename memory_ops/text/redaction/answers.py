"""A secret that is known only by the question before it."""

import re
from collections.abc import Iterator

from memory_ops.text.redaction.codes import CODES
from memory_ops.text.redaction.links import IS
from memory_ops.text.redaction.mentions import Kind, mentions, with_optional_accents
from memory_ops.text.redaction.passwords import (
    Look,
    chinese_at,
    is_unmistakable,
    look_of,
    phrase_at,
    tokens,
)
from memory_ops.text.redaction.plain import PlainText
from memory_ops.text.redaction.values import REDACTED, Span

_QUESTION_CHARS = 1_000
_ANSWER_CHARS = 400
_SENTENCE = re.compile(
    r"(?:[^.!?。！？\n]|(?<=\d)\.|\.(?=\w)|(?<=[:：])\n\n?|\n(?=\s{0,8}[-*•\d]))+[.!?。！？]?"
)
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# An agent also thinks aloud: "I need to read the password field" asks nobody.
_ASKS = re.compile(
    with_optional_accents(
        r"""\A(?=.*(?:\b(?:your?|please|me)\b|\?|\bneed\ the\b)|\W*(?:enter|provide|type)\b).*
          \b(?:what|enter|provide|tell|give|share|need|confirm|type|send|read
          |(?:have|get)\ (?:your|the)
          |choose|pick|supply|paste|verify|repeat|require)\b
        |\b(?:wie|geben|gib|nennen|brauche|benötige|teilen|quel|entre[rz]|saisi|indiqu|donne|fourni
          |besoin|cuál|ingres[aeá]|introdu[zc]c?a|proporcion|dime|decir|dígame|necesit|qual\b
          |digit[ae]\b|inform[ea]r?\b|insir|forne|precis[oa]|inseri|dire\b|dimmi|forni|bisogno|wat\b
          |voer|geef|geven|nodig|како|назов|введ|укаж|сообщ|скаж|пришл|нуж)
        |\b(?:pouvez|pourriez|peux|puede|podría|pode|poderia|può|potrebbe|können|könnten|kunt|kun)\b
        |请|請|什么|多少|告诉|需要|教えて|入力|ください|何|알려|입력|말씀|무엇|뭐
        |(?:please|bitte|favor|plaît|favore)\W*\Z
        |\A\W*(?:and\ )?(?:\S+\ ){0,3}\S+\ ?[?？:：]\W*\Z"""
    ),
    re.VERBOSE | re.DOTALL,
)
_YOUR = re.compile(r"\b(?:your|su|tu|la) (?:pass|pwd?|clave)\b")
_IS_THE_TOPIC = re.compile(r"\b(?:reset|change|update|forgot|forgotten|lost) (?:your|the) \Z")
_DECLINES = re.compile(r"\bnever\b|\b(?:do not|don't) (?:share|send|need|give|tell)")
_AGAIN = re.compile(
    r"again|incorrect|wrong|n[o']t (?:match|work|right)|repeat|re-enter|erneut|nochmal|falsch"
    r"|réessay|de nuevo|novamente|riprov|opnieuw|ещ[её] раз|重新|再试|もう一度|다시"
)
_SENT = re.compile(r"\bsent\b|sms|смс|texted|receive|gesendet|envoy|envi[aeo]|inviat|gestuurd")
_POLITE = (
    r"(?:sure|ok|okay|yes|yeah|yep|i think|i believe|oh|um|well|of course|here|it|that|this"
    r"|try|use|make|please|thanks|thank you|ja|klar|das|oui|voici|sí|si|sim|claro|certo|het"
    r"|да|вот|конечно|好的?|是|はい|네)"
)
_LEAD = re.compile(
    rf"(?:(?:(?:it|that|here)'s|{_POLITE}|{IS})(?![a-z])[\s,.!:，、。]*)*+[\s\"'`“「]*"
)
_TAIL = re.compile(
    rf"[\s\"'`”」.,!。，]*(?:(?:{_POLITE}|danke|merci|gracias|です|입니다|이?에요|예요|이?야)[\s.,!。]*)*+"
)
_OPENS_A_VALUE = re.compile(
    rf"""(?:\A|[,.:;!/\n，：。、是は는은]|\b(?:{IS}|{_POLITE}|and|und|et|y|e|en|и|to|got))[\s"'`“「]*\Z"""
)
_NAMES_ANOTHER = re.compile(
    r"(?:\bid|name|user|order|e-?mail|phone|zip|reservation|booking|account)"
    r"(?: (?:number|code))?(?: is|:) \W?\Z"
)
# Some agents get their tools' output as the user's message.
_FROM_A_PROGRAM = re.compile(r"\s*(?:<[a-z_]+>|\{\s*\"|observation:)", re.IGNORECASE)
_NAME_FIRST = re.compile(r"[\w.@+-]+(?: ?[,/\n] ?| and )")
_ASKS_WHO = re.compile(r"user|login|e-?mail|usuári|benutzer|identifiant|логин|账号|用户名")


def asked_for(question: str, before: frozenset[Kind]) -> frozenset[Kind]:
    """The secrets that a message asks for. "Wrong, try again" asks for those `before` it."""
    whole = PlainText(_CODE_BLOCK.sub("\n", question)[-_QUESTION_CHARS:])
    kinds: set[Kind] = set()
    for sentence in map(PlainText, _SENTENCE.findall(whole.text)):
        named = {
            mention.kind
            for mention in mentions(sentence)
            if not _IS_THE_TOPIC.search(sentence.before(mention.start, 20))
        }
        if not named:
            continue
        if Kind.MAYBE_PASSWORD in named and _YOUR.search(sentence.lower):
            named.add(Kind.PASSWORD)
        if Kind.ANY_CODE in named and _SENT.search(whole.lower):
            named.add(Kind.ONE_TIME_CODE)
        if Kind.ANY_EXPIRY in named and (Kind.CARD in named or before & {Kind.CARD, Kind.CVV}):
            named.add(Kind.CARD_EXPIRY)
        if _ASKS.search(sentence.lower) and not _DECLINES.search(sentence.lower):
            kinds |= named
            if Kind.PASSWORD in named and _ASKS_WHO.search(sentence.lower):
                kinds.add(Kind.LOGIN)
        else:
            kinds |= named & {Kind.ONE_TIME_CODE, Kind.SECURITY_QUESTION}
    kinds -= {Kind.ANY_CODE, Kind.ANY_EXPIRY, Kind.MAYBE_PASSWORD}
    return before if not kinds and _AGAIN.search(whole.lower) else frozenset(kinds)


def answered_secrets(answer: str, asked: frozenset[Kind]) -> Iterator[Span]:
    if _FROM_A_PROGRAM.match(answer):
        return
    plain = PlainText(answer[: 2 * _ANSWER_CHARS])
    found = [
        Span(*code.span())
        for kind in asked & CODES.keys()
        for code in CODES[kind].finditer(plain.text)
    ]
    if asked & {Kind.PASSWORD, Kind.PHRASE, Kind.SECURITY_QUESTION}:
        found += (
            token
            for token in tokens(plain.text, 0, _ANSWER_CHARS)
            if look_of(plain.text[token.start : token.end]) in (Look.MIXED, Look.DIGITS)
        )
    for span in found:
        before = plain.before(span.start, 40)
        is_last = span.end < _ANSWER_CHARS and _is_last(plain, span)
        opens = bool(_OPENS_A_VALUE.search(before)) or (is_last and before.count(" ") == 1)
        opens = opens or (is_last and is_unmistakable(plain.text[span.start : span.end]))
        if span.start < _ANSWER_CHARS and opens and not _NAMES_ANOTHER.search(before):
            yield plain.as_sent(span)
    if not found and len(answer) <= _ANSWER_CHARS and REDACTED not in answer:
        yield from map(plain.as_sent, _in_words(plain, asked))


def _is_last(plain: PlainText, span: Span) -> bool:
    return _TAIL.fullmatch(plain.lower, span.end) is not None


def _in_words(plain: PlainText, asked: frozenset[Kind]) -> Iterator[Span]:
    """Plain words are taken only if their sentence holds nothing else."""
    lead = _LEAD.match(plain.lower, len(plain.lower) - len(plain.lower.lstrip()))
    start = lead.end() if lead else 0
    if Kind.LOGIN in asked and (name := _NAME_FIRST.match(plain.lower, start)):
        start = name.end()
    if Kind.PASSWORD in asked and (phrase := phrase_at(plain.text, start)):
        yield phrase
    if Kind.PASSWORD in asked and (chinese := chinese_at(plain.text, start)):
        yield chinese
    words = list(tokens(plain.text, start, len(plain.text)))
    if not words or words[0].start != start or plain.text.startswith(("?", " ?"), words[0].end):
        return
    if look_of(plain.text[start : words[0].end]) is None:
        return
    if Kind.PASSWORD in asked and (
        _is_last(plain, words[0]) or plain.text.startswith((". ", "\n"), words[0].end)
    ):
        yield words[0]
    elif asked & {Kind.PHRASE, Kind.SECURITY_QUESTION} and "?" not in plain.text:
        yield Span(start, words[-1].end)
