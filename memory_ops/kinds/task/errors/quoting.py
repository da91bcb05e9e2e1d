"""Writing a composed text together with its quotes, for the rule on shared text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.memories.copies import taken_words
from memory_ops.memories.shared_text import COMMON, Reader, blanked, may_show
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Quote
from memory_ops.text.terms import stem

_NOBODYS = re.compile(r"(?<= -)[A-Za-z]{1,3}\b|<dotted\.name>|\bN{2,}\b")


def quotes_from(run: ParsedAttempt, texts: Iterable[str]) -> tuple[Quote, ...]:
    """The run's words in these texts. Short options and placeholders are nobody's."""
    text = _NOBODYS.sub("", "\n".join(texts))
    return tuple(taken_words(text, run.own_vocabulary, [run.witness]))


class Pool:
    """Who has used each word, over all the drafts of one memory."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._origins: defaultdict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        for quote in (quote for draft in drafts for quote in draft.quotes or ()):
            self._origins[_key(quote)].update(dict.fromkeys(quote.origins))

    def words(self, draft: Draft, *texts: str) -> list[Quote]:
        """The quotes of texts that come from this draft."""
        text = "\n".join(texts)
        return [
            self._pooled(quote)
            for quote in draft.quotes or ()
            if not (quote.is_step or quote.passage) and _has(text, quote.words)
        ]

    def sentence(self, draft: Draft, text: str) -> Quote:
        return next(self._pooled(quote) for quote in draft.quotes or () if quote.passage == text)

    def steps(self, draft: Draft, keys: Sequence[str]) -> list[Quote]:
        return [self._pooled(q) for q in draft.quotes or () if q.is_step and q.words in keys]

    def _pooled(self, quote: Quote) -> Quote:
        return replace(quote, origins=tuple(self._origins[_key(quote)])[:COMMON])


def hidden(quotes: Iterable[Quote]) -> int:
    """How many of them may not be shown to just anyone."""
    return sum(not may_show(quote, Reader()) for quote in quotes)


class Text:
    """Lines, each of which goes whole if a word of it may not be shown."""

    def __init__(self, opening: str = "") -> None:
        self.text = opening
        self.quotes: list[Quote] = []
        self._line: Sequence[Quote] = ()
        self._lines: list[tuple[str, Sequence[Quote]]] = []

    def line(self, text: str, quotes: Sequence[Quote]) -> None:
        self._line = ()
        self.detail(text, quotes)
        self._line = quotes
        self._lines.append((text, quotes))

    def detail(self, text: str, quotes: Sequence[Quote] = (), with_blanks: bool = False) -> None:
        """More on the last line, which stands without it."""
        instead = with_blanks and not hidden(self._line) and blanked(text, quotes, Reader())
        self.text += text
        for quote in (*quotes, *self._line):
            self.quotes.append(replace(quote, passage=text, instead=instead or ""))

    def finished(self) -> tuple[str, tuple[Quote, ...]]:
        """With no line left it would say nothing, so the least private one must be shown."""
        vital, _ = min(self._lines, key=lambda line: _privacy(line[1]), default=(None, ()))
        quotes = (replace(q, instead=None) if q.passage == vital else q for q in self.quotes)
        return self.text, tuple(dict.fromkeys(quotes))


def _privacy(quotes: Sequence[Quote]) -> tuple[int, int]:
    return hidden(quote for quote in quotes if quote.by_tool), hidden(quotes)


def _key(quote: Quote) -> tuple[str, bool]:
    return quote.words if quote.is_step else stem(quote.words.casefold()), quote.is_step


def _has(text: str, word: str) -> bool:
    if word not in text:
        return False
    return not word.isascii() or bool(
        re.search(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", text)
    )
