"""What the user wanted, in the user's own generalised sentences."""

import re
from collections.abc import Iterator, Sequence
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

    asks: bool
    is_filler: bool


class UserTurns:
    """What a run's user wrote. Many goals are drawn from it, and each message is read once."""

    def __init__(self, messages: Sequence[Message], known: Identifiers) -> None:
        self._known = known
        self.words = {at: own_words(m.content) for at, m in enumerate(messages) if m.role == "user"}
        """By position. Empty where a harness wrote it all."""
        self._sentences: dict[int, list[str]] = {}
        self._telling: dict[tuple[int, int], list[_Sentence]] = {}

    def sentences_at(self, at: int) -> list[str]:
        if at not in self._sentences:
            self._sentences[at] = sentences_in(self.words[at], self._known)
        return self._sentences[at]

    def telling_in(self, span: range) -> list[_Sentence]:
        """The distinct sentences that a goal may be made of."""
        said = [at for at in span if self.words.get(at)]
        found: dict[str, _Sentence] = {}
        for turn, at in enumerate(said[:_MAX_SENTENCES]):
            if (at, turn) not in self._telling:
                self._telling[at, turn] = list(self._telling_at(at, turn))
            for sentence in self._telling[at, turn]:
                found.setdefault(sentence.text, sentence)
            if len(found) >= _MAX_SENTENCES:
                break
        return list(found.values())

    def _telling_at(self, at: int, turn: int) -> Iterator[_Sentence]:
        content = self.words[at]
        turn_at = _TURN.search(content[:_MESSAGE_CHARS]) if turn else None
        after_turn = sentences_in(content[turn_at.start() :], self._known) if turn_at else []
        for text in self.sentences_at(at):
            about = frozenset(topics(PLACEHOLDER.sub(" ", text)))
            wishes, says_aside = _WISH.search(text), _ASIDE.search(text)
            is_aside = says_aside or (_HANDS_OVER.search(text) and len(about) < 5)
            if about and (not is_aside or ((wishes or turn == 0) and len(about) > 3)):
                yield _Sentence(
                    text,
                    at,
                    turn,
                    about,
                    turns_aside=text in after_turn and len(about) >= _SUBSTANTIAL,
                    asks=bool(wishes or (turn == 0 and _TROUBLE.search(text))),
                    is_filler=bool(says_aside or _REFERS_BACK.search(text)),
                )


def goal_of(turns: UserTurns, span: range, done: set[str], changed: set[str]) -> Goal:
    """`done` holds the topics of what the agent went on to do, which a real request shares.

    `changed` are those that only its changes have, such as "cancel" but not "order".
    """
    sentences = turns.telling_in(span)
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
    if not _WISH.search(sentence) or _ASIDE.search(sentence) or _REFERS_BACK.search(sentence):
        return False
    return len(topics(PLACEHOLDER.sub(" ", sentence))) > 1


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


def _worth(sentence: _Sentence, done: set[str], covered: set[str]) -> float:
    new = sentence.topics - covered
    return (
        sentence.asks
        + 0.6 * min(len(new & done), 2)
        + 0.2 * min(len(new), 5)
        + (0.8 if sentence.turn == 0 else -0.15 * min(sentence.turn, 6))
        - (len(new) < 2)
        - (not sentence.asks and sentence.turn > 0 and len(covered) >= _SUBSTANTIAL)
        - sentence.is_filler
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
