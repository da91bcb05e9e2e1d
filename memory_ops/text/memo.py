"""Remembering what was found in a text: prompts and histories come again and again."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

T = TypeVar("T")

_MOST_TEXTS = 100_000


def remembered(find: Callable[[str], T]) -> Callable[[str], T]:
    """For answers that hold none of the text. Only its hash is kept, so nothing erased stays."""
    answers: dict[bytes, T] = {}

    @wraps(find)
    def once(text: str) -> T:
        key = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
        try:
            return answers[key]
        except KeyError:
            if len(answers) >= _MOST_TEXTS:
                answers.clear()
            return answers.setdefault(key, find(text))

    return once
