from memory_ops.lifecycle.review import proposals
from memory_ops.lifecycle.review.decide import decide
from memory_ops.models.base import Page
from memory_ops.models.review import Decided, Decisions, Proposal

from ..parameters import WORKSPACE, Paged, TheEngine, WorkspaceName, make_router
from ..permissions import needs

router = make_router("review", f"{WORKSPACE}/review")


@router.get("")
def list_proposals(engine: TheEngine, workspace: WorkspaceName, paging: Paged) -> Page[Proposal]:
    """The memories and changes that await review, oldest memory first."""
    with engine.ledger.read() as db:
        return proposals.list_proposals(db, workspace, paging)


@router.post("", openapi_extra=needs("admin"))
def decide_proposals(engine: TheEngine, workspace: WorkspaceName, decisions: Decisions) -> Decided:
    """Approve, edit or reject. One whose words have changed since it was read goes on waiting."""
    return decide(engine, workspace, decisions)
