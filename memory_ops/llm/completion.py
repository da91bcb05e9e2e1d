"""Reading a chat completion, whole or streamed, from a provider that may leave out any field."""

from dataclasses import dataclass
from typing import Any

Document = dict[str, Any]
"""A response's JSON body, or one event of a stream."""


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str | None
    refused: bool

    @property
    def filtered(self) -> bool:
        # Gemini adds why, as in `content_filter: PROHIBITED_CONTENT`.
        return str(self.finish_reason).startswith("content_filter")


def first_choice(document: Document) -> Document:
    match document:
        case {"choices": [dict(choice), *_]}:
            return choice
    return {}


def read_completion(documents: list[Document]) -> Completion:
    """Thoughts in `reasoning` or `reasoning_content` are never taken for the answer."""
    pieces: list[str] = []
    finish_reason, refused = None, False
    for choice in map(first_choice, documents):
        finish_reason = choice.get("finish_reason") or finish_reason
        message = choice.get("message") or choice.get("delta")
        if isinstance(message, dict):
            pieces.append(_text(message.get("content")))
            refused = refused or bool(message.get("refusal"))
    return Completion("".join(pieces), finish_reason, refused or finish_reason == "refusal")


def read_tokens(documents: list[Document]) -> tuple[int, int]:
    """Those of the prompt, and those written. Gemini counts its thoughts only in the total."""
    prompt, written, total = (
        _count(documents, f"{kind}_tokens") for kind in ("prompt", "completion", "total")
    )
    return prompt, max(written, total - prompt)


def _count(documents: list[Document], name: str) -> int:
    """The last count given, since a stream's counts are running totals."""
    for document in reversed(documents):
        usage = document.get("usage")
        if isinstance(usage, dict) and isinstance(count := usage.get(name), int):
            return max(count, 0)
    return 0


def _text(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""
