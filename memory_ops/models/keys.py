"""API keys."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from memory_ops.models.base import Answer, Request

Role = Literal["read", "write", "admin"]
KeyName = Annotated[str, Field(pattern=r"^\w[\w.@-]*$", max_length=64)]


class NewKey(Request):
    name: KeyName = Field(description="How the audit log names whoever uses it.")
    role: Role = Field(description="Each role may do all that the ones before it may.")
    workspaces: list[str] | None = Field(
        None, min_length=1, max_length=1_000, description="Default: every workspace."
    )
    requests_per_second: float | None = Field(
        None, gt=0, description="Default: `limits.requests_per_second`."
    )


class Key(Answer):
    name: str
    role: Role
    workspaces: list[str] | None = Field(description="Null is every workspace.")
    requests_per_second: float | None
    created_at: datetime
    revoked_at: datetime | None


class CreatedKey(Key):
    secret: str = Field(description="Shown this once: only its hash is stored.")


class Access(Answer):
    """What the key that a request came with may do."""

    name: str | None = Field(description="The key's. Null if this Remq needs no key.")
    role: Role
    workspaces: list[str] | None = Field(description="Null is every workspace.")
