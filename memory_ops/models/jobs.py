"""Jobs, as callers see them."""

from datetime import datetime
from typing import Literal

from pydantic import Field, computed_field

from memory_ops.models.base import Answer

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ADMINS_JOBS = ("erase", "revert", "import", "reindex", "compact", "check")
"""Whoever may not start these may not cancel or retry them: that could erase a workspace."""


class Progress(Answer):
    """Counted in parts: one task's attempts, say, or a batch of memories."""

    total: int
    done: int
    failed: int


class Usage(Answer):
    """What the LLM was asked for, failed attempts included."""

    llm_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Skip(Answer):
    """Something that was not stored, and why."""

    reason: str = Field(description="A stable code, such as `duplicate` or `nothing_to_learn`.")
    detail: str
    source_id: str | None = None
    text: str | None = Field(
        default=None,
        description="What an LLM wrote, if that is what was not stored. An erasure removes it.",
    )


class Removed(Answer):
    """How much an erasure deleted."""

    memories: int = 0
    versions: int = Field(default=0, description="Of history, also of memories that stay.")
    sources: int = 0
    messages: int = Field(default=0, description="Emptied in conversations that stay.")
    tool_calls: int = 0
    retrievals: int = Field(default=0, description="Records of what a run was served.")
    quotes: int = Field(default=0, description="Sources and calls that lost a recalled block.")


class Checked(Answer):
    """How the index compared with the ledger, before any repair."""

    memories: int = Field(default=0, description="The active ones, which should each have a point.")
    missing: int = Field(default=0, description="Active memories that have no point.")
    stale: int = Field(default=0, description="Points of another version of their memory.")
    stray: int = Field(default=0, description="Points of no memory at all.")
    pending: int = Field(default=0, description="Memories that were being written, and not judged.")
    rebuild_job_id: str | None = Field(default=None, description="If a repair needed a rebuild.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def agrees(self) -> bool:
        return not (self.missing or self.stale or self.stray)


class JobResult(Answer):
    created: list[str] = Field(default_factory=list, description="Ids of new memories.")
    updated: list[str] = Field(default_factory=list, description="Ids of changed memories.")
    skipped: list[Skip] = Field(default_factory=list)
    removed: Removed | None = Field(default=None, description="Set by an erasure.")
    checked: Checked | None = Field(default=None, description="Set by a check.")


class JobError(Answer):
    code: str
    message: str


class Names(Answer):
    first: list[str] = Field(description="Three at most.")
    total: int


class JobSubject(Answer):
    """What a job worked on or, if some of its parts failed, what those did. None of it is kept
    with the job, so what has been erased is missing."""

    tasks: Names
    runs: Names = Field(description="The `run_id` of those that have no `task_id`.")
    users: Names
    tools: Names
    opening: str | None = Field(description="How the first run's request, or note, begins.")


class Retried(Answer):
    jobs: list[str] = Field(description="Ids of the jobs that were queued again.")
    left: list[str] = Field(description="Failed imports, erasures and reverts. Retry each itself.")


class Job(Answer):
    id: str
    workspace: str | None = Field(description="Null for work on the whole store.")
    kind: str
    status: JobStatus
    progress: Progress
    attempts: int = Field(description="The most that any one part has used.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    result: JobResult
    usage: Usage
    error: JobError | None = Field(
        description="Why it failed or, while it is unfinished, what last held it up."
    )
    reverted_by: str | None = Field(default=None, description="The job that took this one back.")
    subject: JobSubject | None = Field(default=None, description="Set if it was asked for.")

    @property
    def finished(self) -> bool:
        return self.status not in ("queued", "running")
