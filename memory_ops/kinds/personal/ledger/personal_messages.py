"""Queries on the messages of conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from memory_ops.kinds.personal.ledger.personal_tables import personal_messages as messages
from memory_ops.ledger.database import batches
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.tables import parts, sources

Step = Literal["statements", "facts"]
STEPS: tuple[Step, ...] = ("statements", "facts")


class Piece(NamedTuple):
    """As much of a source as one part learns."""

    source_id: str
    number: int


class Learner(NamedTuple):
    """The part that has one step of a piece. A part that is no longer kept had succeeded."""

    part_id: str | None
    status: str | None


@dataclass(frozen=True)
class MessageRow:
    source_id: str
    conversation: str
    position: int
    key: str
    message_id: str | None
    time: str
    conversation_time: datetime | None
    ends_source: bool
    piece: int
    statements_part: str | None
    facts_part: str | None


_ROWS = select(*(messages.c[name] for name in MessageRow.__dataclass_fields__))
_CURRENT = messages.c.replaced_by.is_(None)


def insert(db: Connection, workspace: str, rows: Sequence[MessageRow]) -> None:
    db.execute(messages.insert(), [{**vars(row), "workspace": workspace} for row in rows])


def latest(db: Connection, workspace: str, conversation: str, limit: int) -> list[MessageRow]:
    """The end of a conversation, in order."""
    query = _ROWS.where(*_in(workspace, conversation), _CURRENT)
    rows = db.execute(query.order_by(messages.c.position.desc()).limit(limit))
    return [MessageRow(*row) for row in rows][::-1]


def with_keys(
    db: Connection, workspace: str, conversation: str, keys: Sequence[str]
) -> list[MessageRow]:
    query = _ROWS.where(*_in(workspace, conversation))
    return [
        MessageRow(*row)
        for batch in batches(keys)
        for row in db.execute(query.where(messages.c.key.in_(batch)))
    ]


def mark_replaced(db: Connection, workspace: str, row: MessageRow, source_id: str) -> None:
    this = (messages.c.source_id == row.source_id, messages.c.position == row.position)
    db.execute(
        messages.update()
        .where(messages.c.workspace == workspace, *this)
        .values(replaced_by=source_id)
    )


def replaced_by(db: Connection, source_id: str) -> list[int]:
    return list(db.scalars(select(messages.c.seq).where(messages.c.replaced_by == source_id)))


def current_in(db: Connection, workspace: str, piece: Piece) -> dict[int, int]:
    """The row of each position in a piece, but for messages that have been edited since."""
    query = select(messages.c.position, messages.c.seq).where(*_of(workspace, piece), _CURRENT)
    return {row.position: row.seq for row in db.execute(query)}


def pieces(db: Connection, workspace: str) -> list[Piece]:
    query = select(messages.c.source_id, messages.c.piece).where(messages.c.workspace == workspace)
    return sorted(Piece(*row) for row in db.execute(query.distinct()))


def learner(db: Connection, workspace: str, piece: Piece, step: Step) -> Learner:
    part_id = messages.c[f"{step}_part"]
    query = select(part_id, parts.c.status).outerjoin_from(messages, parts, parts.c.id == part_id)
    row = db.execute(query.where(*_of(workspace, piece)).limit(1)).first()
    return Learner(*row) if row else Learner(None, None)


def unsucceeded(db: Connection, part_ids: Sequence[str]) -> dict[str, str]:
    """The status of each of these parts that has not succeeded."""
    query = select(parts.c.id, parts.c.status)
    return {
        row.id: row.status
        for batch in batches(part_ids)
        for row in db.execute(query.where(parts.c.id.in_(batch)))
        if row.status != "succeeded"
    }


def assign(db: Connection, workspace: str, piece: Piece, step: Step, part_id: str) -> None:
    db.execute(messages.update().where(*_of(workspace, piece)).values({f"{step}_part": part_id}))


def _in(workspace: str, conversation: str) -> list[ColumnElement[bool]]:
    return [messages.c.workspace == workspace, messages.c.conversation == conversation]


def _of(workspace: str, piece: Piece) -> list[ColumnElement[bool]]:
    return [
        messages.c.workspace == workspace,
        messages.c.source_id == piece.source_id,
        messages.c.piece == piece.number,
    ]


def forget(db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
    """They then count as new if they are sent again."""
    for batch in batches(source_ids):
        theirs = messages.delete().where(messages.c.source_id.in_(batch))
        db.execute(theirs.filter_by(workspace=workspace))


def in_sources(db: Connection, workspace: str, ids: Sequence[str]) -> list[tuple[str, str, str]]:
    """The user, the conversation and the key of each message in these sources."""
    query = select(sources.c.user, *messages.c["conversation", "key"])
    query = query.join_from(sources, messages).where(sources.c.workspace == workspace)
    return [
        (row.user, row.conversation, row.key)
        for batch in batches(ids)
        for row in db.execute(query.where(sources.c.id.in_(batch)))
    ]


def editors(db: Connection, message_seqs: Sequence[int]) -> dict[int, str]:
    """For each of these messages that was edited, the source that holds its new form."""
    edited = select(messages.c.seq, messages.c.replaced_by)
    return {
        row.seq: row.replaced_by
        for batch in batches(message_seqs)
        for row in db.execute(edited.where(messages.c.seq.in_(batch)))
        if row.replaced_by
    }


def unedit(db: Connection, workspace: str, source_id: str) -> None:
    """Take back the edits that this source made to earlier messages."""
    edited = select(*messages.c["seq", "position"]).filter_by(replaced_by=source_id)
    for old in db.execute(edited).all():
        new = select(messages.c.replaced_by).filter_by(
            workspace=workspace, source_id=source_id, position=old.position
        )
        db.execute(messages.update().filter_by(seq=old.seq).values(replaced_by=db.scalar(new)))


def last_with_key(db: Connection, workspace: str, conversation: str, key: str) -> int:
    same = select(func.max(messages.c.seq)).where(*_in(workspace, conversation))
    return db.scalar(same.where(messages.c.key == key)) or 0


def is_being_learned(db: Connection, workspace: str, user: str, up_to: int, step: Step) -> bool:
    """Whether any of the user's messages up to this one has that step still to come."""
    query = select(messages.c.seq).join_from(sources, messages)
    query = query.join(parts, parts.c.id == messages.c[f"{step}_part"])
    query = query.where(sources.c.workspace == workspace, sources.c.user == user)
    query = query.where(messages.c.seq <= up_to, parts.c.status.in_(UNFINISHED))
    return db.scalar(query.limit(1)) is not None


def unlearned_after(db: Connection, workspace: str, user: str, row: int, limit: int) -> list[str]:
    """What the user has said since this message, in sources that are still to be learned."""
    since = select(messages.c.source_id).where(messages.c.seq == row).scalar_subquery()
    query = select(sources.c.content).filter_by(workspace=workspace, user=user, kind="conversation")
    query = query.where(sources.c.id > since, sources.c.learned_at.is_(None)).limit(limit)
    said = (message for content in db.scalars(query) for message in content["messages"])
    return [message.get("content", "") for message in said if message["role"] == "user"]
