"""Checking a fact that the LLM wrote against what the user said."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from memory_ops.kinds.personal.asking import MAX_NAME_CHARS, MAX_SENTENCE_CHARS, WrittenFact
from memory_ops.kinds.personal.dating import annotated, time_metadata
from memory_ops.kinds.personal.ledger.personal_claims import Claim
from memory_ops.kinds.personal.pieces import Said
from memory_ops.kinds.personal.small_talk import is_small_talk
from memory_ops.llm.errors import Rejected
from memory_ops.memories import wording
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.text.redaction import redact
from memory_ops.text.stop_words import STOP_CHARACTERS, STOP_WORDS
from memory_ops.text.times.spans import Span, find_spans
from memory_ops.text.writing_system import script_of

SPEAKER = "user"
_NAMES_FOR_THE_SPEAKER = frozenset({"", "user", "the user", "i", "me", "speaker", "用户", "我"})
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_UNTELLING = STOP_WORDS | STOP_CHARACTERS | {"user", "用", "户"}
_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Turn:
    """A statement, and the message before it if that was someone else's."""

    said: Said
    after: Said | None


@dataclass(frozen=True)
class Fact:
    said: Said
    draft: Draft
    claim: Claim


def grounded(written: WrittenFact, turns: Sequence[Turn], user: str, author: str) -> Fact:
    """The fact, resting on the first of `turns` that holds its quote. Raises `Rejected`."""
    turn = next((each for each in turns if _shows(each.said, written.quote)), None)
    if turn is None:
        raise Rejected("quote_not_found", "A fact's quote isn't in the user's own messages.")
    said, speaker = turn.said, turn.said.message.name
    quote, text = (one_line(each) for each in (written.quote, written.text))
    subject, attribute = plain(written.subject), plain(written.attribute.replace("_", " "))
    if not attribute or max(len(subject), len(attribute)) > MAX_NAME_CHARS:
        raise Rejected("malformed", "A fact's subject or attribute isn't a short name.")
    if script_of(text) != script_of(quote) and script_of(text) != script_of(said.text):
        # A translation would be missed by searches in the user's language.
        text = one_line(said.text) if said.question else quote
    if not text or max(len(text), len(quote)) > 2 * MAX_SENTENCE_CHARS:
        raise Rejected("malformed", "A fact or its quote is empty, or far too long.")
    heard = f"{said.message.content}\n{turn.after.message.content if turn.after else ''}"
    if not is_supported(text, heard):
        raise Rejected("unsupported", "A fact says something other than its message does.")

    is_event = written.type == "event"
    content, spans = _dated(text, quote, said, is_event=is_event)
    is_speaker = subject in _NAMES_FOR_THE_SPEAKER or subject == plain(speaker or "")
    subject = SPEAKER if is_speaker else subject
    draft = Draft(
        kind="personal",
        when_to_use=attribute,
        content=content,
        author=author,
        confidence=_CONFIDENCE,
        evidence=(said.evidence,),
        user=user,
        metadata={
            "type": written.type,
            "subject": subject,
            "attribute": attribute,
            "quote": quote,
            **({"speaker": speaker} if speaker else {}),
            **time_metadata(said.time, spans),
        },
        time=said.time,
        context=(turn.after.source_id,) if turn.after else (),
    )
    # "My sister" is someone else for each speaker. An undated event is another one on another day.
    slot = [user, plain(speaker or ""), subject, wording.words(attribute), is_event]
    day = said.time.date().isoformat() if is_event and not spans else None
    value = [wording.words(content) or content, day]
    single = written.single and not is_event
    return Fact(said, draft, Claim(said.time, digest(slot), digest(value), single))


def _shows(said: Said, quote: str) -> bool:
    """An answer may be quoted with the question that it answers, and a bare "yes" counts."""
    return holds(said.text, quote) and bool(said.question or not is_small_talk(quote))


def holds(text: str, quote: str) -> bool:
    """Whether `quote` is a run of whole words of `text`, whatever their case and punctuation."""
    return bool(words := plain(quote)) and f" {words} " in f" {plain(text)} "


def is_supported(text: str, evidence: str) -> bool:
    """Whether `text` shares a telling word with `evidence`, and names no year that it doesn't."""
    telling = " ".join(set(plain(text).split()) - _UNTELLING)
    shared = set(wording.words(telling)) & set(wording.words(plain(evidence)))
    return bool(shared) and set(_YEAR.findall(text)) <= set(_YEAR.findall(evidence))


def plain(text: str) -> str:
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def one_line(text: str) -> str:
    return redact(" ".join(text.split()))


def _dated(text: str, quote: str, said: Said, *, is_event: bool) -> tuple[str, list[Span]]:
    """Dates come from code and the message's own time. The LLM is never told what day it is."""
    in_message = {span.words.casefold(): span for span in find_spans(quote, said.time)}
    # The quote's tense settles which "Friday" is meant, and the fact may have lost it.
    spans = [
        Span(same.start, same.end, span.words, same.label)
        for span in find_spans(text, said.time)
        for same in [in_message.get(span.words.casefold(), span)]
    ]
    if not spans and in_message and is_event:
        first = next(iter(in_message.values()))
        return f"{text} ({first.label})", [first]
    return annotated(text, spans), spans
