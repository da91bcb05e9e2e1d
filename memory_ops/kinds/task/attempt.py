"""What goes into distilling one task's attempts, and what comes out."""

from dataclasses import dataclass, field
from typing import Any

from memory_ops.ledger.sources import SourceState
from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.models.sources import Trajectory

BY_CODE = "extractive"
"""The `author` of what code found."""


@dataclass(frozen=True)
class Attempt:
    source_id: str
    trajectory: Trajectory

    score: float | None
    """The caller's score or, for an earlier attempt that had none, the LLM's."""

    earlier: bool = False
    """It has been distilled already, and is here only to be compared with."""


def attempt_of(run: SourceState, content: dict[str, Any], *, earlier: bool = False) -> Attempt:
    trajectory = Trajectory(
        **content,
        score=run.score,
        task_id=run.task_id,
        user=run.user,
        tags=list(run.tags),
        time=run.time,
    )
    return Attempt(run.id, trajectory, run.known_score if earlier else run.score, earlier)


@dataclass
class Learned:
    drafts: list[Draft] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    judged_scores: dict[str, float] = field(default_factory=dict)
    """The LLM's verdicts on the attempts that came with no score, by source id."""
