"""The texts by which a memory is found.

A cue is what the user said in a run that taught the memory. Queries resemble cues more than they
resemble the lesson itself.
"""

from collections.abc import Iterable, Sequence

from memory_ops.ledger.memories import Stored
from memory_ops.models.memories import Triggers

# The embedder reads only the start of a text, and each part must get its share of that.
_DENSE_WHEN_CHARS = 400
_DENSE_CUE_CHARS = 500
_CONTEXT_MARK = "\x1f"

EXAMPLE_MARK = "\x1e"
"""It opens each of several texts whose vectors are to be averaged."""


def context_cue(neighbours: Iterable[str]) -> str:
    """A cue of what was said around a memory. Its words help, but it would blur the vector."""
    return _CONTEXT_MARK + "\n".join(neighbours)


def example_cues(requests: Iterable[str]) -> list[str]:
    """The cues of a memory that is for all requests like these, whatever its own words."""
    return [EXAMPLE_MARK + request for request in requests]


def has_examples(cues: Sequence[str]) -> bool:
    return bool(cues) and cues[0].startswith(EXAMPLE_MARK)


def dense_text(when_to_use: str, content: str, cues: Sequence[str]) -> str:
    """Only the first cue counts, so that a memory keeps its vector as it gains support."""
    if has_examples(cues):
        return "".join(cues)
    if not cues or not cues[0] or _is_context(cues):
        return _lines(when_to_use, content)
    return _lines(when_to_use[:_DENSE_WHEN_CHARS], cues[0][:_DENSE_CUE_CHARS], content)


def sparse_text(when_to_use: str, content: str, cues: Sequence[str]) -> str:
    text = _lines(when_to_use, content, *cues)
    # A message's own words count twice, or its neighbours would match them as well as it does.
    return f"{text}\n{content}" if _is_context(cues) else text


def triggers_of(stored: Stored) -> Triggers:
    requests = [cue.lstrip(_CONTEXT_MARK + EXAMPLE_MARK) for cue in stored.cues if cue]
    whole = stored.whole
    return Triggers(when_to_use=whole.when_to_use, content=whole.content, requests=requests)


def _is_context(cues: Sequence[str]) -> bool:
    return bool(cues) and cues[0].startswith(_CONTEXT_MARK)


def _lines(*parts: str) -> str:
    return "\n".join(dict.fromkeys(part for part in parts if part))
