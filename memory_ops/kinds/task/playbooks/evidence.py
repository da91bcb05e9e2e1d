"""The runs and messages behind each line of a playbook."""

from sqlalchemy import Connection

from memory_ops.kinds.task.playbooks.compose import episodes_in, lines_of
from memory_ops.kinds.task.playbooks.edits import is_edit
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs
from memory_ops.ledger import contributions
from memory_ops.memories.composers import WINDOW
from memory_ops.models.memories import LineSource, Memory, MemoryLine

_MOST_SOURCES = 20


def lines_with_evidence(db: Connection, memory: Memory) -> list[MemoryLine]:
    live = contributions.latest_live(db, memory.workspace, memory.id, WINDOW)
    drafts = [d for _, d in live if d.observed and d.metadata.get("type") == PLAYBOOK]
    return [
        MemoryLine(
            section=line.section,
            text=line.text,
            runs=len({each.source_id for each in line.episodes}),
            sources=[_source(line, each) for each in line.episodes[-_MOST_SOURCES:]],
        )
        for line in lines_of(Runs(episodes_in(drafts)), list(filter(is_edit, drafts)))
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
