"""What a lesson or a guide may show of the runs behind it.

They go to every user of a workspace, and what users say and tools return is private and untrusted.
`may_show` is the rule. The rest of this module applies it to a text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from pydantic import JsonValue

from memory_ops.models.quotes import BLANK, Private, Quote
from memory_ops.text.terms import UNSPACED
from memory_ops.text.vocabulary import FUNCTION, PLAIN, Vocabulary, among, unknown_in, words_in

COMMON = 3
"""So many independent origins make words common."""

NOT_SHARED = (
    "Not served to others yet: it rests on words, or on a step that a tool asked for, which fewer"
    " than three users or tasks have in common. See `single_user` and the memory's triggers."
)

_MOST_BLANKED = 0.4
_MOST_TERMS = 4
_MOST_TERM_WORDS = 6
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BREAK = re.compile(r"<\w+>|[^\w\s'’-]")


@dataclass(frozen=True)
class Reader:
    """Who a text is for. The default is anyone."""

    origin: str | None = None
    sent: Vocabulary = field(default_factory=Vocabulary)
    """The query or the messages of their request."""
    single_user: bool = False


class Shown(NamedTuple):
    when_to_use: str
    content: str | None
    """None if too little of it may be shown."""
    tools: list[str]

    def fields(self, metadata: dict[str, JsonValue]) -> dict[str, Any]:
        """As a memory has them."""
        return {
            "when_to_use": self.when_to_use,
            "content": self.content or NOT_SHARED,
            "metadata": {**metadata, "tools": self.tools} if "tools" in metadata else metadata,
        }


def may_show(quote: Quote, reader: Reader) -> bool:
    """The workspace's own words, such as its tools' names, are no quotes and never get here."""
    if len(set(quote.origins)) >= COMMON:
        return True
    if quote.is_step:
        return False
    if not quote.by_tool and (reader.single_user or reader.origin in quote.origins):
        return True
    return reader.sent.holds(quote.words) if quote.passage else quote.words in reader.sent


def pooled(quotes: Iterable[Quote], others: Iterable[Quote]) -> tuple[Quote, ...]:
    """`quotes`, with what the lesson's other contributions show of how common they are."""
    return tuple(map(pooling(others), quotes))


def pooling(others: Iterable[Quote]) -> Callable[[Quote], Quote]:
    """`pooled` for one quote at a time, with `others` read once."""
    alike: defaultdict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
    outlined = []
    for other in others:
        if len(origins := alike[other.words.casefold(), other.is_step]) < COMMON:
            origins.update(dict.fromkeys(other.origins))
        if other.outline:
            outlined.append((other.origins, Vocabulary(other.words)))

    def pool(quote: Quote) -> Quote:
        origins = dict.fromkeys([*quote.origins, *alike[quote.words.casefold(), quote.is_step]])
        quote = replace(quote, origins=tuple(origins)[:COMMON])
        return _outlined(quote, outlined) if quote.outline else quote

    return pool


def shown(private: Private, reader: Reader) -> Shown:
    reader = replace(reader, single_user=private.single_user)
    when, content = (
        text if name in private.edited else blanked(text, private.quotes, reader)
        for name, text in (("when_to_use", private.when_to_use), ("content", private.content))
    )
    hidden = {q.words for q in private.quotes if q.is_step and not may_show(q, reader)}
    tools = [tool for tool in private.tools if tool not in hidden]
    return Shown(when or BLANK, when and content, tools)


def blanked(text: str, quotes: Sequence[Quote], reader: Reader) -> str | None:
    """`text` as this reader may have it. None if what is left would be of no use."""
    hidden = [quote for quote in quotes if not may_show(quote, reader)]
    if any(quote.instead is None and quote.passage in text for quote in hidden):
        return None
    if steps := [quote.passage for quote in hidden if quote.is_step and quote.passage in text]:
        text = _without_steps(text, steps)
    # A passage that may be shown stays whole, though a word of it is blanked elsewhere.
    instead = {q.passage: q.passage for q in quotes if q.passage and not q.is_step}
    instead |= {q.passage: q.instead or "" for q in hidden if q.passage and not q.is_step}
    # Compiling the pattern is most of the cost, so it has only what the text has.
    passages = sorted((passage for passage in instead if passage in text), key=len, reverse=True)
    words = [q.words for q in hidden if not q.passage and q.words in text]
    if not words and all(instead[passage] == passage != BLANK for passage in passages):
        return text
    patterns = [*map(re.escape, passages), *_whole_words(words, text)]
    lost = 0

    def put(found: re.Match[str]) -> str:
        nonlocal lost
        new = instead.get(found[0], BLANK)
        lost += len(found[0]) if new == BLANK else 0
        return new

    result = re.sub("|".join(patterns), put, text)
    if lost > _MOST_BLANKED * len(text):
        return None
    return re.sub(f"{BLANK}(?:[ ,._-]*{BLANK})+", BLANK, result) if lost else result


def _outlined(quote: Quote, others: Sequence[tuple[tuple[str, ...], Vocabulary]]) -> Quote:
    """Its stand-in becomes the stretches of it whose every word may be shown."""
    is_own = among(FUNCTION, Vocabulary(*quote.own))

    def is_shared(word: str) -> bool:
        if is_own(word):
            return True
        said_by = set(quote.origins)
        for origins, said in others:
            if len(said_by) >= COMMON:
                break
            if word in said:
                said_by.update(origins)
        return may_show(Quote(word, tuple(said_by)), Reader())

    text, cuts = quote.words, list(unknown_in(quote.words, is_shared))
    if not cuts:
        return replace(quote, instead=quote.passage, outline="", own=())
    for start, end in reversed(cuts):
        text = f"{text[:start]}.{text[end:]}"
    terms = list(dict.fromkeys(filter(None, map(_term, _BREAK.split(text)))))
    # Beside better terms, a word such as "check" says nothing, nor does one that another term has.
    telling = [t for t in terms if " " in t or (t not in PLAIN and " ".join(terms).count(t) == 1)]
    terms = telling if len(words_in(" ".join(telling))) > 1 else terms
    # The longer say more, and keep their order.
    best = sorted(terms, key=lambda term: -len(words_in(term)))[:_MOST_TERMS]
    listed = ", ".join(f'"{term}"' for term in terms if term in best)
    instead = quote.outline.replace("{terms}", listed) if listed else quote.instead
    return replace(quote, instead=instead, outline="", own=())


def _term(stretch: str) -> str:
    telling = list(unknown_in(stretch, FUNCTION.__contains__))[:_MOST_TERM_WORDS]
    term = stretch[telling[0][0] : telling[-1][1]] if telling else ""
    return (
        " ".join("I" if word == "i" else word for word in term.lower().split())
        if len(term) > 1
        else ""
    )


def _without_steps(text: str, steps: Iterable[str]) -> str:
    for step in steps:
        text = text.replace(step, "")
    numbers = count(1)
    return re.sub(r"(?m)^\d+(?=\. )", lambda _: str(next(numbers)), text)


def _whole_words(words: Iterable[str], text: str) -> Iterator[str]:
    """Patterns for `text`, the longest first. A class of whole scripts takes long to compile."""
    letter = f"[^\\W{''.join(sorted(set(_UNSPACED.findall(text))))}]"
    for word in sorted(words, key=len, reverse=True):
        is_spaced = re.match(letter, word)
        yield f"(?<!{letter}){re.escape(word)}(?!{letter})" if is_spaced else re.escape(word)
