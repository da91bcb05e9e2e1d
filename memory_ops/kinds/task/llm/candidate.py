"""What the LLM wrote, once it has passed code's checks."""

from dataclasses import dataclass

from memory_ops.kinds.task.llm.playbooks import Playbook, ShownLine
from memory_ops.kinds.task.llm.replies import LessonType
from memory_ops.kinds.task.llm.transcript import Entry, Transcript
from memory_ops.kinds.task.playbooks.edits import EditAction

Cited = tuple[tuple[Transcript, Entry], ...]


@dataclass(frozen=True)
class Change:
    action: EditAction
    playbook: Playbook
    line: ShownLine | None


@dataclass(frozen=True)
class Candidate:
    """A lesson, or an edit whose new line is `advice`. Its run's own values are placeholders."""

    kind: LessonType | Change
    origin: Transcript
    """The new attempt that it is chiefly about."""
    cited: Cited
    tools: tuple[str, ...]
    advice: str
    when: str = ""
    not_when: str = ""

    @property
    def transcripts(self) -> list[Transcript]:
        return list(dict.fromkeys([self.origin, *(each for each, _ in self.cited)]))

    @property
    def positions(self) -> list[int]:
        """Of the messages that it cites in its own attempt."""
        return sorted({at for each, e in self.cited if each is self.origin for at in e.positions})

    @property
    def text(self) -> str:
        line = self.kind.line if isinstance(self.kind, Change) else None
        parts = [self.when, self.advice or (line and line.text), self.not_when]
        return "\n".join(filter(None, parts))
