"""Replacing the secrets that are found in a text."""

import hashlib
import re
from collections.abc import Callable, Iterable

from memory_ops.text.memo import remembered
from memory_ops.text.redaction.assignments import assigned_secrets
from memory_ops.text.redaction.numbers import identity_numbers
from memory_ops.text.redaction.plain import PlainText, lowered
from memory_ops.text.redaction.sentences import told_secrets
from memory_ops.text.redaction.shapes import shaped_secrets
from memory_ops.text.redaction.values import REDACTED, Span

_SHORTEST_WITH_A_SECRET = 6
_MAX_PASSES = 8
_MIGRATION = re.compile(r"0\d{3}(?:_[a-z\d]{1,15}){2,12}")


def redact(text: str) -> str:
    """`text` with `[REDACTED]` in place of each secret. Redacting it again changes nothing."""
    return _without(secrets_in, text)


def redact_name(text: str) -> str:
    """An id or a name as it is or, if it holds a credential, a digest that keeps it distinct.

    Stored data is found by what this returns, so it must never change for any name: new rules
    belong in `secrets_in`, and not in `shapes`, `assignments`, `labels` or `values`.
    """
    if _is_plain_name(text):
        return text
    return "redacted-" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def redact_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(map(redact_name, tags)))


@remembered
def secrets_in(text: str) -> tuple[Span, ...]:
    plain = PlainText(text)
    told = (*told_secrets(plain), *identity_numbers(plain))
    credentials = [span for span in _credentials_in(text) if not _is_a_migration(text, span)]
    return (*credentials, *map(plain.as_sent, told))


def replaced(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, replacement in sorted(spans):
        if start >= done:
            pieces += (text[done:start], replacement)
        done = max(done, end)
    return "".join(pieces) + text[done:]


def until_stable(clean: Callable[[str], str], text: str) -> str:
    """Taking one secret out can change how its neighbour reads, so go on until nothing changes."""
    for _ in range(_MAX_PASSES):
        cleaned = clean(text)
        if cleaned == text:
            return text
        text = cleaned
    # Only text built for it gets here, and a pass for each of its layers would be quadratic.
    return REDACTED


@remembered
def _is_plain_name(text: str) -> bool:
    return _without(_credentials_in, text) == text


def _credentials_in(text: str) -> list[Span]:
    lower = lowered(text)
    return [*shaped_secrets(text, lower), *assigned_secrets(text, lower)]


def _is_a_migration(text: str, span: Span) -> bool:
    """Django lists its own as ('auth', '0002_alter_permission_name'), which reads like a header."""
    return _MIGRATION.fullmatch(text, span.start, span.end) is not None and (
        "auth" in text[max(0, span.start - 20) : span.start]
    )


def _without(find: Callable[[str], Iterable[Span]], text: str) -> str:
    if len(text) < _SHORTEST_WITH_A_SECRET:
        return text
    return until_stable(lambda text: replaced(text, find(text)), text)
