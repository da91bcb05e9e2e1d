"""What is kept beside a guide's memory."""

from pydantic import BaseModel
from sqlalchemy import Connection

from memory_ops.kinds.tool.ledger import guides
from memory_ops.models.guides import Bullet, Finding, Verdict
from memory_ops.models.ids import digest


class Behaviour(BaseModel):
    """How the tool was doing when its guide was written."""

    through_seq: int = 0
    calls: int = 0
    successes: int = 0
    errors: list[str] = []
    versions: list[str] = []


class Edition(BaseModel):
    bullets: dict[str, Bullet] = {}
    """By what each is about, which is how a revised bullet keeps its id."""
    ids_used: int = 0
    findings: list[Finding] = []
    verdicts: list[Verdict] = []
    judged_through: int = 0
    """The last call that the LLM had the chance to see."""
    judged_successes: int = 0
    useless_outputs: int = 0
    behaviour: Behaviour = Behaviour()
    single_user: bool | None = None
    """The workspace's setting when it was written. None if it predates the rule for shared text."""


def memory_id_of(workspace: str, tool: str) -> str:
    return digest(["tool guide", workspace, tool])


def edition_of(db: Connection, workspace: str, tool: str) -> Edition:
    """An empty one if the tool has no guide yet."""
    return Edition.model_validate(guides.load(db, workspace, tool) or {})
