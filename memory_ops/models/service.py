"""What the service says about itself, and about a request that it refuses."""

from pydantic import Field

from memory_ops.models.base import Answer

OWN_SCOPE = "remq"
"""The instrumentation scope of Remq's own spans, which readers of traces pass over."""


class Readiness(Answer):
    version: str
    llm: str | None = Field(description="Null when memories are extracted by code.")
    embedding_model: str


class Fault(Answer):
    field: str
    detail: str

    def __str__(self) -> str:
        return f"{self.field}: {self.detail}" if self.field else self.detail


class Problem(Answer):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="A stable name for the cause.")
    field: str | None = Field(None, description="For example `trajectories[2].score`.")
    errors: list[Fault] | None = Field(None, description="The first faults, if there are several.")
