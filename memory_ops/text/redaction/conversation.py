"""Redacting messages in the light of those before them."""

import re
from typing import Any

from memory_ops.text.memo import remembered
from memory_ops.text.redaction.answers import answered_secrets, asked_for
from memory_ops.text.redaction.mentions import Kind
from memory_ops.text.redaction.scrub import redact, replaced, secrets_in, until_stable
from memory_ops.text.redaction.values import REDACTED

_PIECE = re.compile(r"""[^\s"'`\\,;:=/|()\[\]{}<>“”«»\u3000-\ud7ff\uff00-\uffef]+""")
# A secret such as "admin" or "1234" is also a word or a number, and would be missed elsewhere.
_DISTINCTIVE = re.compile(r"(?!.*(?i:password|secret))(?:.{8,}|(?=.*\d)(?!(?:19|20)\d\d\Z).{4,})")
_FEW = 100  # looking for each of this many is quicker than reading word by word


class ConversationRedactor:
    """Give it one conversation's messages in order.

    No message depends on a later one, so a history that is sent again as it grows begins the same.
    """

    def __init__(self) -> None:
        self._asked: frozenset[Kind] = frozenset()
        self._told: set[str] = set()

    @property
    def awaits_a_secret(self) -> bool:
        return bool(self._asked)

    def text(self, role: str, content: str) -> str:
        """As `redact`, and without the answer to "What is your password?" or a repeat of one."""
        cleaned = redact(content)
        if role == "user" and cleaned != content:
            self._remember([content[span.start : span.end] for span in secrets_in(content)])
        if role == "user" and self._asked:
            return until_stable(self._without_answers, cleaned)
        cleaned = self._without_repeats(cleaned)
        if role == "assistant" and cleaned.strip():
            self._asked = asked_for(cleaned, self._asked) if self._asked else _asked_in(cleaned)
        return cleaned

    def without_repeats(self, value: Any) -> Any:
        """Parsed JSON without the secrets that the user has told so far, under whatever key."""
        if not self._told:
            return value
        if isinstance(value, dict):
            return {key: self.without_repeats(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.without_repeats(item) for item in value]
        if isinstance(value, str | int) and str(value) in self._told:
            return REDACTED
        return self._without_repeats(value) if isinstance(value, str) else value

    def _without_answers(self, text: str) -> str:
        answers = list(answered_secrets(text, self._asked))
        self._remember([text[span.start : span.end] for span in answers])
        return self._without_repeats(redact(replaced(text, answers)) if answers else text)

    def _remember(self, secrets: list[str]) -> None:
        for secret in filter(_DISTINCTIVE.fullmatch, secrets):
            self._told.add(secret)
            if (digits := re.sub("[ -]", "", secret)).isdigit():
                self._told.add(digits)

    def _without_repeats(self, text: str) -> str:
        if len(self._told) <= _FEW and not any(secret in text for secret in self._told):
            return text
        cleaned = _PIECE.sub(self._piece, text)
        return text if cleaned == text else redact(cleaned)

    def _piece(self, found: re.Match[str]) -> str:
        for piece in (found[0], found[0].strip("*.?"), found[0].strip("*.?!")):
            if piece in self._told:
                return found[0].replace(piece, REDACTED)
        return found[0]


@remembered
def _asked_in(question: str) -> frozenset[Kind]:
    return asked_for(question, frozenset())
