from typing import Annotated

from fastapi import Query

from memory_ops.kinds.personal.submit import submit_conversation
from memory_ops.lifecycle.ledger import users
from memory_ops.lifecycle.users import get_user as described_user
from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.personal import Conversation, User, UserSummary
from memory_ops.outcomes.backlog import record_now
from memory_ops.text.redaction import redact_name

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, Paged, TheEngine, WorkspaceName, make_router

router = make_router("users", WORKSPACE)


@router.post("/conversations", status_code=202)
async def add_conversation(
    engine: TheEngine,
    workspace: WorkspaceName,
    conversation: Conversation,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Store a conversation's new messages, and queue them to be learned for its user."""
    return await answers.submitted(
        lambda: submit_conversation(engine, workspace, conversation, key)
    )


@router.get("/users")
def list_users(
    engine: TheEngine,
    workspace: WorkspaceName,
    paging: Paged,
    search: Annotated[
        str,
        Query(
            max_length=256,
            description="Words that the name holds, in any case.",
        ),
    ] = "",
) -> Page[UserSummary]:
    """Everyone of whom anything is stored. Those with sources come first, oldest first."""
    record_now(engine, workspace)
    with engine.ledger.read() as db:
        return users.list_page(db, workspace, paging, redact_name(search.strip()))


@router.get("/users/{user:text}")
def get_user(engine: TheEngine, workspace: WorkspaceName, user: str, history: bool = False) -> User:
    """A user's profile, and how much is known of them. `history` adds the profile's changes."""
    record_now(engine, workspace)
    with engine.ledger.read() as db:
        return described_user(db, workspace, redact_name(user), history=history)
