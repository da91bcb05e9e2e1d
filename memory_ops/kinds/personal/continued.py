"""A chat that is sent turn by turn: one submission asks for a password, and the next has it."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.personal.ledger import personal_messages
from memory_ops.kinds.personal.recognise import recognise
from memory_ops.kinds.personal.sent import Sent, as_sent
from memory_ops.ledger import sources
from memory_ops.models.personal import Conversation
from memory_ops.text.redaction import ConversationRedactor

_LOOK_BACK = 20  # messages


def as_continued(engine: Engine, workspace: str, conversation: Conversation) -> Sent:
    """`as_sent`, in the light of the stored question that its first message answers."""
    sent = as_sent(conversation)
    if not sent.conversation_id or not sent.messages or sent.messages[0].fields["role"] != "user":
        return sent
    with engine.ledger.read() as db:
        first = conversation.messages[sent.messages[0].index].content
        for age, question in enumerate(_said_by_the_agent(db, workspace, sent)):
            if not _changes(question, first):
                continue
            if 0 in recognise(db, workspace, sent).known:
                break
            answered = as_sent(conversation, question)
            # An older question counts for a turn that is being sent again.
            if age == 0 or 0 in recognise(db, workspace, answered).known:
                return answered
    return sent


def _changes(question: str, answer: str) -> bool:
    redactor = ConversationRedactor()
    redactor.text("assistant", question)
    if not redactor.awaits_a_secret:
        return False
    return redactor.text("user", answer) != ConversationRedactor().text("user", answer)


def _said_by_the_agent(db: Connection, workspace: str, sent: Sent) -> list[str]:
    """The latest first."""
    rows = personal_messages.latest(db, workspace, sent.conversation, _LOOK_BACK)
    contents = sources.contents(db, workspace, list({row.source_id for row in rows}))
    said = {
        (source_id, message["position"]): message.get("content")
        for source_id, content in contents.items()
        for message in (content or {}).get("messages", ())
        if message["role"] == "assistant"
    }
    return [text for row in reversed(rows) if (text := said.get((row.source_id, row.position)))]
