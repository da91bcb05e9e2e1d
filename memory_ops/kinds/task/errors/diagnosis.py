"""The sentences in which an agent said what had caused an error."""

import re

from memory_ops.kinds.task.errors.retries import Retry
from memory_ops.text.vocabulary import copied_from
from memory_ops.text.words import topics

_READ_CHARS = 1_500
_MOST_THOUGHTS = 4
_MOST_SENTENCES = 3
_LENGTH = range(12, 241)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_OPENER = re.compile(
    r"(?i)^(?:(?:thought|ah|oh|oops|okay|ok|right|so|hmm|wait|actually|however|but|i see)[:,.!]? +"
    r"|(?:i forgot|it seems|it looks|looks|seems)(?: that| like) |it seems )+"
)
_SAYS_WHY = re.compile(r"(?i)\bbecause\b|(?:isn.t|not) (?:running|installed|set)|因为|由于")
_GIVES_A_CAUSE = re.compile(
    r"(?i)\b(?:because|since|cannot|not|no|needs?|must|forgot|requires?|expects?|missing|only"
    r"|has to|stale|outdated)\b|n['’]t\b|因为|由于|需要|没有|缺少|必须"
)


def thoughts_in(retry: Retry) -> list[str]:
    """What the agent said between the error and its next try."""
    start, end = retry.failed.step.answered_at or 0, retry.next_try.step.called_at
    said = [m.content for m in retry.run.messages[start : end + 1] if m.role == "assistant"]
    return [text[:_READ_CHARS] for text in said if text][:_MOST_THOUGHTS]


def diagnosis_of(retry: Retry, change: str) -> tuple[str, ...]:
    """Those that give a cause. After its first reply, the agent may be speaking of other things."""
    about, found = topics(f"{retry.error} {change}"), []
    for at, thought in enumerate(thoughts_in(retry)):
        for sentence in (_OPENER.sub("", each.strip()) for each in _SENTENCE_END.split(thought)):
            shared = len(about & topics(sentence))
            is_on_it = shared > 1 if at else shared or "`" in sentence or _SAYS_WHY.search(sentence)
            is_statement = len(sentence) in _LENGTH and sentence.endswith((".", "。"))
            # What it only repeats is the tool's word, and no diagnosis.
            if (
                is_on_it
                and is_statement
                and _GIVES_A_CAUSE.search(sentence)
                and not any(copied_from(retry.run.witness.returned, sentence))
            ):
                found.append(sentence[0].upper() + sentence[1:])
    return tuple(found[:_MOST_SENTENCES])
