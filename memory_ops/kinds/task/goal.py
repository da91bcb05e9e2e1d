"""What the user wanted, in the user's own generalised sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memory_ops.models.messages import Message
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.words import shorten, topics
from memory_ops.traces.harness import own_words
from memory_ops.traces.identifiers import Identifiers

MAX_GOAL_CHARS = 280
MAX_CUE_CHARS = 1_000
_MAX_SENTENCE_CHARS = 200
_MAX_SENTENCES = 120
_MESSAGE_CHARS = 4_000
_SUBSTANTIAL = 4

_BREAK = re.compile(r"(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)\s+|(?<=[。！？；])|\n")
_OPENER = re.compile(
    r"^(?:\W*(?:hi|hello|hey|sure|yes|no|ok|okay|well|oh|great|thanks|thank you|actually|also|and"
    r"|alright|however|of course|certainly|in that case)(?: there)?[,!.:—]+ *"
    r"|and (?=actually)|(?:你好|您好|好的|是的|谢谢|另外)[，！。,]|[-*•] )+",
    re.I,
)
_WISH = re.compile(
    r"\b(?:(?:i|we)(?:['’]d| would)(?: \w+)? (?:like|prefer|love)|(?:i|we)(?: \w+)? (?:want|need)"
    r"|(?:looking|hoping|trying|wondering) (?:to|for|if)|(?:can|could) (?:you|i|we)|please|let['’]s"
    r"|how (?:do|can|many|much))\b|想|要|请|帮|能否|能不能|怎么|如何",
    re.I,
)
_TROUBLE = re.compile(
    r"\b(?:trouble|problem|issue|unable|broken|fails?|failing|can(?:no|['’])t"
    r"|(?:is|does|wo)n['’]t|not working)\b|无法|不能|不了|问题|报错",
    re.I,
)
_ASIDE = re.compile(
    r"^\W*(?:thank|i (?:really )?appreciate|have a |that['’]?s (?:all|it)|goodbye|bye)"
    r"|\b(?:do not|don['’]t) (?:have|remember|recall|know)\b|\bnot sure\b|\blet me know\b"
    r"|^(?:谢谢|再见)|不记得",
    re.I,
)
_REFERS_BACK = re.compile(
    r"\b(?:help|assist|find|look|proceed|check)(?: me)?(?: with| into)? (?:it|that|this|them)\b"
    r"|\b(?:go ahead|proceed|another way|other way|figure out|some help)\b",
    re.I,
)
_ASSENT = re.compile(r"\b(?:go ahead|proceed)\b", re.I)
_TURN = re.compile(r"\b(?:actually|instead|on second thought)\b|其实|算了", re.I)
_EMPTY_PHRASE = re.compile(r" from <\w+> to <\w+>| on <date>| at <time>")
_HANDS_OVER = re.compile(
    r"(?:\b(?:is|are|am|it['’]s|i['’]m)|[:：是为叫]) ?\W?<(?:id|name|email|number)>", re.I
)


@dataclass(frozen=True)
class Goal:
    text: str
    """The few sentences that say what was wanted. Empty if the user never said."""

    cue: str
    """Those and the rest of what the user said of substance."""

    positions: tuple[int, ...]


@dataclass(frozen=True)
class _Sentence:
    text: str
    position: int
    turn: int
    topics: frozenset[str]

    turns_aside: bool
    """It says something of substance after a word such as "actually"."""


def goal_of(
    messages: Sequence[Message], span: range, known: Identifiers, done: set[str], changed: set[str]
) -> Goal:
    """`done` holds the topics of what the agent went on to do, which a real request shares.

    `changed` are those that only its changes have, such as "cancel" but not "order".
    """
    sentences = _sentences(messages, span, known)
    # An opener with substance names the subject, even if the wish comes after it.
    chosen = [s for s in sentences[:1] if s.turn == 0 and len(s.topics) > 2]
    # Users change their minds, and the goal must hold whatever led to the change that was made.
    if changed and not any(changed & sentence.topics for sentence in chosen):
        naming = [s for s in sentences if changed & s.topics and not _ASSENT.search(s.text)]
        turning = [s for s in sentences if s.turns_aside and s not in chosen]
        chosen += (naming or turning)[:1]
    covered = {topic for sentence in chosen for topic in sentence.topics}
    room = MAX_GOAL_CHARS - sum(len(sentence.text) + 1 for sentence in chosen)
    while len(chosen) < 3:
        fitting = [s for s in sentences if s not in chosen and len(s.text) <= room]
        best = max(fitting, key=lambda s: _worth(s, done, covered), default=None)
        # The more that has been said, the more a further sentence has to add.
        if best is None or (chosen and _worth(best, done, covered) < 1 + 0.07 * len(covered)):
            break
        chosen.append(best)
        covered |= best.topics
        room -= len(best.text) + 1
    chosen.sort(key=sentences.index)
    text = " ".join(sentence.text for sentence in chosen)
    # Placeholders are left out, or a query that says "name" or "date" would match on them.
    return Goal(
        text=PLACEHOLDER.sub("…", _EMPTY_PHRASE.sub("", text)).replace("….", "…"),
        cue=_cue(sentences, chosen),
        positions=tuple(dict.fromkeys(sentence.position for sentence in chosen)),
    )


def is_wish(sentence: str) -> bool:
    """Whether it asks for something of substance, and doesn't only agree or thank."""
    is_filler = _ASIDE.search(sentence) or _REFERS_BACK.search(sentence)
    about = topics(PLACEHOLDER.sub(" ", sentence))
    return bool(_WISH.search(sentence)) and not is_filler and len(about) > 1


def turns_aside(text: str) -> bool:
    """Whether a later message changes what the user wants."""
    return bool(_TURN.search(text[:_MESSAGE_CHARS]))


def sentences_in(text: str, known: Identifiers, *, every_number: bool = True) -> list[str]:
    """The generalised sentences of one message, without greetings."""
    if len(text) > _MESSAGE_CHARS:
        # Half a name or address would no longer be recognised.
        text = text[:_MESSAGE_CHARS].rsplit(" ", 1)[0]
    text = re.sub(r"(?s)```.*?(?:```|$)|\*\*|#{2,}\w*#*|(?m:^ *\d{1,2}[.)] )", "", text)
    found = (
        _OPENER.sub("", part.strip())
        for part in _BREAK.split(known.generalise(text, every_number=every_number))
    )
    return [shorten(part[0].upper() + part[1:], _MAX_SENTENCE_CHARS) for part in found if part]


def _sentences(messages: Sequence[Message], span: range, known: Identifiers) -> list[_Sentence]:
    turns = ((at, m.content) for at in span if (m := messages[at]).role == "user")
    said = [(at, text) for at, content in turns if (text := own_words(content))]
    found: dict[str, _Sentence] = {}
    for turn, (at, content) in enumerate(said[:_MAX_SENTENCES]):
        turn_at = _TURN.search(content[:_MESSAGE_CHARS]) if turn else None
        after_turn = sentences_in(content[turn_at.start() :], known) if turn_at else []
        for text in sentences_in(content, known):
            about = frozenset(topics(PLACEHOLDER.sub(" ", text)))
            is_aside = _ASIDE.search(text) or (_HANDS_OVER.search(text) and len(about) < 5)
            is_request = _WISH.search(text) and len(about) > 3
            if about and (not is_aside or is_request or (turn == 0 and len(about) > 3)):
                is_turn = text in after_turn and len(about) >= _SUBSTANTIAL
                found.setdefault(text, _Sentence(text, at, turn, about, is_turn))
        if len(found) >= _MAX_SENTENCES:
            break
    return list(found.values())


def _worth(sentence: _Sentence, done: set[str], covered: set[str]) -> float:
    new = sentence.topics - covered
    asks = _WISH.search(sentence.text) or (sentence.turn == 0 and _TROUBLE.search(sentence.text))
    return (
        bool(asks)
        + 0.6 * min(len(new & done), 2)
        + 0.2 * min(len(new), 5)
        + (0.8 if sentence.turn == 0 else -0.15 * min(sentence.turn, 6))
        - (len(new) < 2)
        - (not asks and sentence.turn > 0 and len(covered) >= _SUBSTANTIAL)
        - bool(_ASIDE.search(sentence.text) or _REFERS_BACK.search(sentence.text))
    )


def _cue(sentences: list[_Sentence], chosen: list[_Sentence]) -> str:
    room = MAX_CUE_CHARS - sum(len(sentence.text) + 1 for sentence in chosen)
    kept = []
    for sentence in sentences:
        if sentence not in chosen:
            room -= len(sentence.text) + 1
        if room >= 0 or sentence in chosen:
            kept.append(sentence.text)
    return " ".join(PLACEHOLDER.sub("", " ".join(kept)).split())
