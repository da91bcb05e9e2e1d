"""What a workspace has learned lately."""

from datetime import datetime

from pydantic import Field

from memory_ops.models.base import Answer
from memory_ops.models.memories import Memory


class Harmful(Answer):
    """A lesson that a trial retired, and that nobody has restored."""

    id: str
    when_to_use: str
    time: datetime
    reason: str


class Overview(Answer):
    since: datetime
    sources: dict[str, int] = Field(description="How many of each kind have arrived since then.")
    learned: dict[str, int] = Field(
        description="The active memories made since then, counted as `playbook`, `lesson`, "
        "`rule`, `guide`, `fact` or `statement`, or else by their kind."
    )
    changed: int = Field(description="Older active memories that have changed since then.")
    highlights: list[Memory] = Field(
        description="A few new or changed playbooks, lessons and rules: of each, the best "
        "supported."
    )
    on_trial: int = Field(description="Lessons that are suspected of doing harm.")
    harmful: list[Harmful] = Field(description="Of any time, the latest first.")
