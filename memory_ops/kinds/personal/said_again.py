"""Telling words that were said again after a change from words that were merely sent again."""

from sqlalchemy import Connection

from memory_ops.kinds.personal.forget_requests import without_requests
from memory_ops.kinds.personal.ledger import personal_claims, personal_messages
from memory_ops.kinds.personal.ledger.reme_users import MESSAGE_PREFIX
from memory_ops.kinds.personal.recognise import Recognised
from memory_ops.kinds.personal.sent import Sent
from memory_ops.memories.overlap import QueryWords
from memory_ops.text.personal.subjects import subjects_of, tells_of_a_change

_LOOK_BACK = 500
_SAME_FRAME = 0.4


def is_said_again(db: Connection, workspace: str, sent: Sent, found: Recognised) -> bool:
    """Of a lone statement that nothing dates or names, and that equals a stored one."""
    said = [message for message in sent.messages if message.fields["role"] == "user"]
    if len(found.known) < len(sent.messages) or len(said) != 1 or sent.time:
        return False
    [message] = said
    if "time" in message.fields or message.id not in (None, f"{MESSAGE_PREFIX}{message.index}"):
        return False
    last = personal_messages.last_with_key(db, workspace, sent.conversation, message.key)
    if without_requests(message.own_words)[1]:  # "Forget that" now means another statement
        return bool(personal_claims.said_between(db, workspace, sent.user, last, None, 1))
    if has_changed(db, workspace, sent.user, message.own_words, last, None):
        return message.is_statement
    # What came between may not have been learned yet.
    waiting = personal_messages.unlearned_after(db, workspace, sent.user, last, _LOOK_BACK)
    return message.is_statement and _bears_on(message.own_words, waiting)


def has_changed(
    db: Connection, workspace: str, user: str, text: str, after: int, before: int | None
) -> bool:
    """Whether the user said something else on the subject of `text` between two messages."""
    between = personal_claims.said_between(db, workspace, user, after, before, _LOOK_BACK)
    return _bears_on(text, between)


def _bears_on(text: str, others: list[str]) -> bool:
    words, subjects = QueryWords(text), subjects_of(text)
    for other in others:
        share = words.overlap(other).share
        is_related = subjects & subjects_of(other) or (share and tells_of_a_change(other))
        if other != text and (share >= _SAME_FRAME or is_related):
            return True
    return False
