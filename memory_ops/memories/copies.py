"""Finding what a text has taken from the runs or calls that its writer read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import (
    FUNCTION,
    PLAIN,
    Vocabulary,
    among,
    copied_from,
    parts_of,
    words_in,
)
from memory_ops.traces.failures import json_in

_LONGEST_PLAIN_NUMBER = 3
_FIELD = re.compile(r'"(\w{1,60})": ?')


@dataclass(frozen=True)
class Witness:
    """What one origin's run or call holds."""

    origin: str
    said: Vocabulary
    """By the user and the agent, arguments included."""
    returned: Vocabulary
    """By tools."""
    fields: Vocabulary
    """The names of the fields in what tools returned."""


def witness_of(origin: str, said: Sequence[object], returned: Sequence[str]) -> Witness:
    fields = (" ".join(_FIELD.findall(text)) for text in returned)
    return Witness(
        origin,
        Vocabulary(*map(_text, said)),
        Vocabulary(*map(_text, returned)),
        Vocabulary(*fields),
    )


def taken_words(text: str, own: Vocabulary, witnesses: Sequence[Witness]) -> Iterator[Quote]:
    """For a text by code, in which a word that is not plain can only have come from a run."""

    def is_free(word: str) -> bool:
        if word in own or word in PLAIN or (word.isdigit() and len(word) <= _LONGEST_PLAIN_NUMBER):
            return True
        parts = parts_of(word)
        if parts == [word] or not all(map(is_free, parts)):
            return False
        # `order_id` as a column or a field. In a tool's prose, such a name may be an order.
        return not any(word in each.returned for each in witnesses) or any(
            word in each.said or word in each.fields for each in witnesses
        )

    for word in words_in(text, is_free):
        said = [each.origin for each in witnesses if _has(each.said, word)]
        returned = [each.origin for each in witnesses if _has(each.returned, word)]
        yield Quote(word, _distinct(said or returned), by_tool=bool(returned) and not said)


def copied(text: str, own: Vocabulary, witnesses: Sequence[Witness]) -> list[Quote]:
    """For a text by an LLM, whose words are its own unless a run has them."""
    quotes: dict[str, Quote] = {}
    for witness in witnesses:
        for by_tool, source in ((False, witness.said), (True, witness.returned)):
            for passage in copied_from(source, text):
                # A tool can give orders in the workspace's own words.
                is_own = not by_tool and not words_in(passage, among(own, FUNCTION))
                if not is_own and not own.holds(passage):
                    earlier = quotes.get(passage, Quote(passage))
                    origins = _distinct([*earlier.origins, witness.origin])
                    quotes[passage] = Quote(passage, origins, by_tool or earlier.by_tool, passage)
    words = [quote for quote in taken_words(text, own, witnesses) if quote.origins]
    return [*quotes.values(), *words]


def _has(vocabulary: Vocabulary, word: str) -> bool:
    """Also if it is only a part that was taken, as of `okafor_file`, or of a Chinese phrase."""
    if word in vocabulary:
        return True
    if word.isascii():
        return any(part in vocabulary and part not in PLAIN for part in parts_of(word))
    return vocabulary.holds(word) or any(
        vocabulary.holds(word[at : at + 2]) for at in range(len(word) - 1)
    )


def _text(value: object) -> str:
    """Without JSON's escapes, which would glue a letter to a word or hide it altogether."""
    if isinstance(value, str) and (parsed := json_in(value)) is not None:
        value = parsed
    if isinstance(value, dict):
        value = [each for item in value.items() for each in item]
    if isinstance(value, list):
        return "\n".join(each if isinstance(each, str) else _text(each) for each in value)
    return str(value)


def _distinct(origins: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(origins))
