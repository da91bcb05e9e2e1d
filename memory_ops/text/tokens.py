"""Estimating tokens without a tokenizer, since the reader's model isn't known."""

import re

from memory_ops.text.memo import remembered

# Tokenizers split digits, punctuation and unspaced scripts much finer than English words.
_PIECE = re.compile(r"[A-Za-z]{1,6}|[0-9]{1,2}|[\u0080-\u052f]{1,2}|\n+|[ \t]{2,}|\S")
_WIDE = re.compile(r"[^\x00-\u052f]")
_WORTH_REMEMBERING = 100  # characters


def estimate_tokens(text: str) -> int:
    """An estimate that errs on the high side for the common tokenizers."""
    return _count(text) if len(text) < _WORTH_REMEMBERING else _remembered_count(text)


def _count(text: str) -> int:
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    return len(_PIECE.findall(text)) + wide // 2


# Fitting a prompt to its budget measures the same texts many times.
_remembered_count = remembered(_count)


def clip(text: str, max_tokens: int, marker: str = " […] ", *, keep_end: bool = True) -> str:
    """`text` within `max_tokens`, cut in the middle: both ends say more than the rest."""
    tokens = estimate_tokens(text)
    keep = len(text)
    clipped = text
    while tokens > max_tokens:
        keep = min(keep - 1, keep * max_tokens // tokens)
        if keep <= 0:
            return ""
        tail = keep // 3 if keep_end else 0
        clipped = text[: keep - tail] + marker + text[len(text) - tail :]
        tokens = estimate_tokens(clipped)
    return clipped
