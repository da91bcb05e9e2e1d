"""Scores for runs, and what they show about memory."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from memory_ops.models.base import Age, Answer, Feedback, Name, Request, ScoreAge
from memory_ops.models.memories import MemoryKind

Verdict = Literal["helps", "hurts", "undecided"]


class NewOutcome(Request):
    run_id: Name | None = None
    retrieval_id: Name | None = Field(None, description="Stands for the run that it was part of.")
    user: Name | None = Field(None, description="Whose run it is, if users share a `run_id`.")
    score: float = Field(ge=0, le=1, description="How the run went; 1 is a success.")
    feedback: Feedback | None = None
    age_seconds: Age | None = None
    score_age_seconds: ScoreAge | None = None

    @model_validator(mode="after")
    def _names_one_run(self) -> Self:
        if (self.run_id is None) == (self.retrieval_id is None):
            raise ValueError("give either `run_id` or `retrieval_id`")
        return self


class Outcome(Answer):
    score: float
    replaced: float | None = Field(description="The run's earlier score, if it had one.")
    job_id: str | None = Field(
        None, description="The job that learns from the score or feedback, if a run is stored."
    )


class WorkspaceEdit(Request):
    """A field that is left out stays as it is. A new holdout ends the experiment under way."""

    single_user: bool | None = Field(
        None,
        description="Only one person uses it, so lessons may quote them and the agent.",
    )
    review: bool | None = Field(
        None,
        description="Shared text waits for approval. Turning it off approves all that waits.",
    )
    holdout: float | None = Field(
        None, ge=0, le=1, description="The share of runs that get no memory."
    )
    holdout_kinds: list[MemoryKind] | None = Field(
        None, min_length=1, description="The kinds that those runs go without."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if all(value is None for _, value in self):
            raise ValueError("give `holdout`, `holdout_kinds`, `review` or `single_user`")
        return self


class Experiment(Answer):
    number: int
    holdout: float
    holdout_kinds: list[MemoryKind]
    started_at: datetime
    ended_at: datetime | None


class Arm(Answer):
    runs: int = Field(description="How many have a score.")
    mean: float | None
    unreported: int = Field(description="How many more retrieved, and have no score.")


class ImpactPoint(Answer):
    runs: int = Field(description="Scored runs so far, in both arms.")
    lift: float
    interval: tuple[float, float]


class Outlook(Answer):
    """How long an undecided experiment has to go, if its lift stays as it is."""

    lift: float = Field(description="The size of the lift so far, or 0.05 if that is less.")
    more_runs: int = Field(description="Scored runs until the interval is narrower than that.")
    runs_at_half: int = Field(description="What a new experiment would take at holdout 0.5.")


class Impact(Answer):
    experiment: Experiment | None = Field(description="Null if the holdout was never above 0.")
    served: Arm
    withheld: Arm
    lift: float | None = Field(description="The served arm's mean less the withheld arm's.")
    interval: tuple[float, float] = Field(description="95%, however often you look.")
    verdict: Verdict
    uneven_reporting: bool = Field(
        description="One arm reports less often than chance explains, so there is no verdict."
    )
    series: list[ImpactPoint] = Field(description="The lift as runs accumulated.")
    outlook: Outlook | None = Field(None, description="Set while more runs could decide it.")
