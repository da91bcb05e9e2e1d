"""What the LLM reads when it writes lessons: as many attempts as one call can usefully hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memory_ops.kinds.task.llm.playbooks import Playbook, ShownLine
from memory_ops.kinds.task.llm.transcript import Entry, Results, Transcript
from memory_ops.kinds.tool.catalog import Catalog, listed, own_texts
from memory_ops.llm.quoting import quoted
from memory_ops.text.tokens import estimate_tokens

# With less than this for a long attempt, little but its goal and its ending would be left.
_USEFUL_TOKENS = 600
_HEADER_TOKENS = 25
_ATTEMPTS_SHARE = 0.7
_MAX_SYSTEM_TOKENS = 3_000
_MAX_PLAYBOOK_TOKENS = 1_500
_LINE_TOKENS = 120
# However large the window: the rest of a long run costs more than it tells.
_FIRST_ATTEMPT_TOKENS = 4_000
_FURTHER_ATTEMPT_TOKENS = 600

Target = tuple[Playbook, ShownLine | None]


@dataclass(frozen=True)
class Subject:
    """One task's attempts, and what the workspace knows that bears on them."""

    transcripts: Sequence[Transcript]
    playbooks: Sequence[Playbook]
    catalog: Catalog
    threshold: float


@dataclass(frozen=True)
class Material:
    text: str
    new: Sequence[Transcript]
    transcripts: Sequence[Transcript]
    catalog: Catalog
    entries: dict[str, tuple[Transcript, Entry]]
    """The steps that were shown, by label."""
    targets: dict[str, Target]
    """The playbooks and the lines that were shown, by label."""

    @cached_property
    def known(self) -> str:
        """All that a lesson may take a name from, shown or cut for length."""
        runs = [each.run for each in self.transcripts]
        said = (message.content for run in runs for message in run.messages)
        sent = (f"{step.tool} {step.arguments}" for run in runs for step in run.steps)
        feedback = (run.attempt.trajectory.feedback or "" for run in runs)
        return "\n".join([self.text, *said, *sent, *feedback, *own_texts(self.catalog)])


def material_for(subject: Subject, waiting: Sequence[Transcript], budget: int) -> Material:
    """The next call's material. It teaches from the first few of the attempts `waiting`.

    What many calls share comes first, so that a provider can cache it.
    """
    new, others = _next_group(waiting, subject.transcripts, budget)
    transcripts = [*new, *others]
    room = budget - _HEADER_TOKENS * len(transcripts)
    needs = {each: each.need(room) for each in transcripts}
    # The background gets more than its share only if the steps leave room.
    spare = max(int(budget * (1 - _ATTEMPTS_SHARE)), (room - sum(needs.values())) // 2)
    system = _system_prompts(transcripts, min(spare // 2, _MAX_SYSTEM_TOKENS))
    called = [step.tool for each in transcripts for step in each.run.steps]
    tools = listed(subject.catalog, spare // 5, first=called)
    playbooks, targets = _playbooks(subject, new, spare - estimate_tokens(system + tools))
    room -= estimate_tokens(system + tools + playbooks)
    room = min(room, _FIRST_ATTEMPT_TOKENS + _FURTHER_ATTEMPT_TOKENS * (len(transcripts) - 1))
    sections: list[str] = []
    entries: dict[str, tuple[Transcript, Entry]] = {}
    results: Results = {}
    for at, each in enumerate(transcripts):
        # The first gets the most, since the others can refer to its results.
        share = needs[each] * (1 if at else 1.5)
        later = sum(needs[other] for other in transcripts[at + 1 :])
        text, shown = each.fitted(int(room * share / (share + later)), results)
        room -= estimate_tokens(text)
        role = "NEW" if each in new else "only for comparison"
        sections.append(f"{each.header(each.run.attempt.score, subject.threshold, role)}\n{text}")
        entries |= {entry.label: (each, entry) for entry in shown}
    text = "\n\n".join(filter(None, [system, tools, playbooks, *sections]))
    return Material(text, new, transcripts, subject.catalog, entries, targets)


def _next_group(
    waiting: Sequence[Transcript], everyone: Sequence[Transcript], budget: int
) -> tuple[list[Transcript], list[Transcript]]:
    """The attempts for the next call: those to learn from, and one to compare them with."""
    for count in range(len(waiting), 0, -1):
        new = list(waiting[:count])
        group = new + _contrast(new, everyone)
        need = sum(each.need(_USEFUL_TOKENS) + _HEADER_TOKENS for each in group)
        if need <= budget * _ATTEMPTS_SHARE:
            return new, group[count:]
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
        f"SYSTEM PROMPT{' of ' + ', '.join(its) if len(letters) > 1 else ''}: {quoted(text, width)}"
        for text, its in letters.items()
    )


def _playbooks(
    subject: Subject, new: Sequence[Transcript], budget: int
) -> tuple[str, dict[str, Target]]:
    budget, texts, targets = min(budget, _MAX_PLAYBOOK_TOKENS), [], dict[str, Target]()
    ours = [p for p in subject.playbooks if any(each.run in p.episodes for each in new)]
    for number, playbook in enumerate(ours, 1):
        joining = [each for each in new if each.run in playbook.episodes]
        episode = playbook.episodes[joining[0].run]
        about = quoted(episode.goal or episode.request, 2 * _HEADER_TOKENS)
        letters = ", ".join(each.letter for each in joining)
        texts.append(f"PLAYBOOK P{number}, which {letters} will join, for {about}")
        targets[f"P{number}"] = playbook, None
        room = budget // len(ours) - estimate_tokens(texts[-1])
        for at, line in enumerate(playbook.lines, 1):
            text = f"P{number}.{at} {quoted(line.text, _LINE_TOKENS)}"
            if (room := room - estimate_tokens(text) - 1) >= 0:
                texts.append(text)
                targets[f"P{number}.{at}"] = playbook, line
    return "\n".join(texts), targets
