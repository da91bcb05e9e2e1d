"""The runs and messages behind each line of a playbook."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.kinds.task.playbooks.compose import episodes_in, lines_of
from memory_ops.kinds.task.playbooks.edits import bullet, is_edit
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs
from memory_ops.ledger import contributions
from memory_ops.ledger.memories import Stored
from memory_ops.memories.composers import WINDOW
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.memories import LineSource, MemoryLine
from memory_ops.models.quotes import Private

_MOST_SOURCES = 20
_APART = "\0"  # no stored text holds it


def lines_with_evidence(db: Connection, stored: Stored) -> list[MemoryLine]:
    memory = stored.memory
    live = contributions.latest_live(db, memory.workspace, memory.id, WINDOW)
    drafts = [d for _, d in live if d.observed and d.metadata.get("type") == PLAYBOOK]
    lines = lines_of(Runs(list(episodes_in(drafts))), list(filter(is_edit, drafts)))
    return [
        MemoryLine(
            section=line.section,
            text=line.text,
            shown=shown,
            runs=len({each.source_id for each in line.episodes}),
            sources=[_source(line, each) for each in line.episodes[-_MOST_SOURCES:]],
        )
        for line, shown in zip(lines, _as_shown(lines, stored.private), strict=True)
    ]


def _as_shown(lines: Sequence[Line], private: Private | None) -> list[str]:
    """They are blanked as one text, since how much may be lost is a share of the whole."""
    text: str | None = _APART.join(bullet(line.text, line.count) for line in lines)
    if text and private:
        text = blanked(text, private.quotes, Reader(single_user=private.single_user))
    pieces = text.split(_APART) if text else [""] * len(lines)
    return [
        piece.removeprefix(bullet("", "")).removesuffix(line.count)
        for line, piece in zip(lines, pieces, strict=True)
    ]


def _source(line: Line, episode: Episode) -> LineSource:
    steps = [step for step in episode.steps if step.key in line.steps] or episode.steps
    positions = [at for step in steps for at in step.positions]
    if line.key.startswith("error"):
        positions = [at for e in episode.errors if e.action in line.steps for at in e.positions]
    if episode.refusal and line.key.startswith("rule"):
        positions = [episode.refusal.position]
    positions = list(line.cited.get(episode.source_id, positions))
    return LineSource(id=episode.source_id, succeeded=episode.succeeded, positions=positions)
