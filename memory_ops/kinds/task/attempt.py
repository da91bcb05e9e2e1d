"""What goes into distilling one task's attempts, and what comes out."""

from dataclasses import dataclass, field

from memory_ops.models.drafts import Draft
from memory_ops.models.jobs import Skip
from memory_ops.models.sources import Trajectory


@dataclass(frozen=True)
class Attempt:
    source_id: str
    trajectory: Trajectory

    score: float | None
    """The caller's score or, for an earlier attempt that had none, the LLM's."""

    earlier: bool = False
    """It has been distilled already, and is here only to be compared with."""


@dataclass
class Learned:
    drafts: list[Draft] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    judged_scores: dict[str, float] = field(default_factory=dict)
    """The LLM's verdicts on the attempts that came with no score, by source id."""
