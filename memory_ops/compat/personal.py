"""ReMe's flows for personal memory."""

from collections.abc import Sequence

from memory_ops.compat.answers import Envelope, Queued, changes_of
from memory_ops.compat.objects import memory_list
from memory_ops.compat.requests import DEFAULT_USER, PersonalSearch, PersonalSummary
from memory_ops.compat.search import best
from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.kinds.personal.ledger import reme_users
from memory_ops.kinds.personal.submit import submit_conversation
from memory_ops.ledger import workspaces
from memory_ops.models.errors import CallerError
from memory_ops.models.jobs import Job
from memory_ops.models.messages import Message
from memory_ops.models.personal import Conversation

_MOST_USERS = 20  # each costs a search


def summarise(engine: Engine, request: PersonalSummary) -> Queued:
    check_items(engine, request.trajectories, "trajectories")
    workspace = request.workspace_id
    said = (message for dialogue in request.trajectories for message in dialogue.messages)
    messages = [_marked(message, position) for position, message in enumerate(said)]
    jobs = []
    if messages:
        conversation = Conversation(user=request.user_name or DEFAULT_USER, messages=messages)
        jobs.append(submit_conversation(engine, workspace, conversation))

    def describe(done: Sequence[Job]) -> Envelope:
        changes = changes_of(engine, workspace, done)
        return Envelope(
            metadata={
                "memory_list": memory_list(changes.active),
                "deleted_memory_ids": changes.ended,
                "update_result": changes.update_result,
                "skipped": changes.skipped,
            }
        )

    return Queued(jobs, describe)


def retrieve(engine: Engine, request: PersonalSearch) -> Envelope:
    users = [request.user_name] if request.user_name else _users(engine, request.workspace_id)
    found = [
        memory for user in users for memory in best(engine, request, "personal", user).memories
    ]
    if len(users) > 1:
        found.sort(key=lambda memory: memory.relevance, reverse=True)
        del found[request.top_k :]
    items = memory_list(found)
    for item in items:
        item["metadata"] |= {"match_event_flag": "0", "match_msg_flag": "0"}
    answer = "\n".join(memory.content for memory in found)
    return Envelope(answer=answer, metadata={"memory_list": items})


def _marked(message: Message, position: int) -> Message:
    """An id stands in for the time in telling repeats from new messages, so it holds the time."""
    place = f"{position}-{message.time.timestamp():.0f}" if message.time else position
    return message.model_copy(update={"id": f"{reme_users.MESSAGE_PREFIX}{message.id or place}"})


def _users(engine: Engine, workspace: str) -> list[str]:
    """ReMe's callers name the user when they write, and not when they read."""
    with engine.ledger.read() as db:
        users = reme_users.latest(db, workspace, _MOST_USERS)
        if len({*users} - {DEFAULT_USER}) > 1 and not workspaces.is_single_user(db, workspace):
            raise CallerError(
                "this workspace holds several users' memories: give `user_name`, or mark it "
                "`single_user` if the names are all one person's",
                field="user_name",
            )
    return users
