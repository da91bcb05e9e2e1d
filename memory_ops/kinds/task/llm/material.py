"""What the LLM reads when it writes lessons: as many attempts as one call can usefully hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_ops.kinds.task.llm.transcript import Entry, Transcript
from memory_ops.llm.quoting import quoted
from memory_ops.text.tokens import estimate_tokens

# With less than this for a long attempt, little but its goal and its ending would be left.
_USEFUL_TOKENS = 600
_HEADER_TOKENS = 25
_ATTEMPTS_SHARE = 0.8
MAX_SYSTEM_TOKENS = 3_000


@dataclass(frozen=True)
class Material:
    text: str
    new: Sequence[Transcript]
    transcripts: Sequence[Transcript]
    entries: dict[str, tuple[Transcript, Entry]]
    """The steps that were shown, by label."""


def material_for(
    waiting: Sequence[Transcript],
    everyone: Sequence[Transcript],
    threshold: float,
    budget: int,
) -> Material:
    """The next call's material. It teaches from the first few of the attempts `waiting`."""
    new, others = _next_group(waiting, everyone, budget)
    transcripts = [*new, *others]
    room = budget - _HEADER_TOKENS * len(transcripts)
    needs = {each: each.need(room) for each in transcripts}
    # The rules get more than their share only if the steps leave room.
    spare = max(int(budget * (1 - _ATTEMPTS_SHARE)), (room - sum(needs.values())) // 2)
    system = _system_prompts(transcripts, min(spare * 2 // 3, MAX_SYSTEM_TOKENS))
    room -= estimate_tokens(system)
    sections: dict[Transcript, str] = {}
    entries: dict[str, tuple[Transcript, Entry]] = {}
    for each in sorted(transcripts, key=needs.__getitem__):
        text, shown = each.fitted(room // (len(transcripts) - len(sections)))
        room -= estimate_tokens(text)
        role = "NEW" if each in new else "only for comparison"
        sections[each] = f"{each.header(each.run.attempt.score, threshold, role)}\n{text}"
        entries |= {entry.label: (each, entry) for entry in shown}
    parts = [system, *(sections[each] for each in transcripts)]
    return Material("\n\n".join(filter(None, parts)), new, transcripts, entries)


def _next_group(
    waiting: Sequence[Transcript], everyone: Sequence[Transcript], budget: int
) -> tuple[list[Transcript], list[Transcript]]:
    """The attempts for the next call: those to learn from, and those to compare them with."""

    def fit(group: list[Transcript]) -> bool:
        need = sum(each.need(_USEFUL_TOKENS) + _HEADER_TOKENS for each in group)
        return need <= budget * _ATTEMPTS_SHARE

    earlier = [each for each in everyone if each.run.attempt.earlier]
    if len(waiting) + len(earlier) == len(everyone) and fit([*waiting, *earlier]):
        return list(waiting), earlier
    for count in range(len(waiting), 0, -1):
        new = list(waiting[:count])
        contrast = _contrast(new, everyone)
        if fit(new + contrast):
            return new, contrast
    return [waiting[0]], []


def _contrast(new: list[Transcript], everyone: Sequence[Transcript]) -> list[Transcript]:
    """The attempt whose score is furthest from theirs, unless theirs differ already."""
    scores = {each.run.attempt.score for each in new}
    if len(scores - {None}) > 1:
        return []
    own = max((score for score in scores if score is not None), default=-1.0)
    distance = {
        each: abs(score - own)
        for each in everyone
        if each not in new and (score := each.run.attempt.score) is not None and score != own
    }
    return [max(distance, key=distance.__getitem__)] if distance else []


def _system_prompts(transcripts: Sequence[Transcript], budget: int) -> str:
    letters: dict[str, list[str]] = {}
    for each in transcripts:
        if text := "\n".join(m.content for m in each.run.messages if m.role == "system").strip():
            letters.setdefault(text, []).append(each.letter)
    width = budget // max(len(letters), 1) - _HEADER_TOKENS
    if width < _HEADER_TOKENS:
        return ""
    return "\n".join(
        f"SYSTEM PROMPT of {', '.join(shared)}: {quoted(text, width)}"
        for text, shared in letters.items()
    )
