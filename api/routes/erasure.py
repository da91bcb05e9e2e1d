from memory_ops.lifecycle.erasure import submit
from memory_ops.models.jobs import Job

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, TheEngine, WorkspaceName, make_router
from .users import router as _users  # noqa: F401 (it registers the `user_name` convertor)

router = make_router("erasure", WORKSPACE)


@router.delete("/memories/{memory_id}", status_code=202)
async def erase_memory(
    engine: TheEngine,
    workspace: WorkspaceName,
    memory_id: str,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Erase a memory, its history, and the note or message that it came from. A run stays."""
    return await answers.submitted(
        lambda: submit.erase_memories(engine, workspace, [memory_id], key)
    )


@router.delete("/sources/{source_id}", status_code=202)
async def erase_source(
    engine: TheEngine,
    workspace: WorkspaceName,
    source_id: str,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Erase a source, its tool calls and all that it taught."""
    return await answers.submitted(lambda: submit.erase_source(engine, workspace, source_id, key))


@router.delete("/users/{user:text}", status_code=202)
async def erase_user(
    engine: TheEngine,
    workspace: WorkspaceName,
    user: str,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Erase everything that was sent with this `user`, and all that it taught."""
    return await answers.submitted(lambda: submit.erase_user(engine, workspace, user, key))


@router.delete("", status_code=202)
async def erase_workspace(
    engine: TheEngine, workspace: WorkspaceName, answers: Answers, key: IdempotencyKey = None
) -> Job:
    """Erase a workspace and everything in it."""
    return await answers.submitted(lambda: submit.erase_workspace(engine, workspace, key))
