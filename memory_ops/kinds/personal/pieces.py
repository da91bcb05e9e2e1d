"""Loading a piece of a conversation, and making sure that one part at a time learns it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from memory_ops.jobs.sources import DUPLICATE, WAIT_FOR_OTHER_PART_SECONDS, skip
from memory_ops.jobs.work import Deferred, Work
from memory_ops.kinds.personal.answers import question_behind
from memory_ops.kinds.personal.forget_requests import without_requests
from memory_ops.kinds.personal.ledger import personal_messages
from memory_ops.kinds.personal.ledger.personal_messages import Piece, Step
from memory_ops.kinds.personal.small_talk import is_small_talk
from memory_ops.ledger import sources
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.models.drafts import Evidence
from memory_ops.models.jobs import Skip
from memory_ops.models.messages import Message
from memory_ops.text.personal.standing import as_answer
from memory_ops.traces.harness import own_words

NOTHING_SAID = Skip(reason="nothing_to_learn", detail="The user said nothing but small talk.")
_ERASED = Skip(reason="erased", detail="The conversation is no longer stored.")


@dataclass(frozen=True)
class Said:
    """A stored message."""

    source_id: str
    position: int
    time: datetime
    """In the offset that it was sent with."""
    message: Message
    row: int | None
    """None for a message that is only context."""
    to_forget: Sequence[str] = ()
    """What the user asked to have forgotten. `message` is without those requests."""
    question: str = ""
    """The assistant's, if this is an answer that would say nothing without it."""

    @cached_property
    def is_statement(self) -> bool:
        is_users = self.row is not None and self.message.role == "user"
        return is_users and bool(self.question or not is_small_talk(self.message.content))

    @property
    def text(self) -> str:
        said = self.message.content
        return as_answer(self.question, said) if self.question else said

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.source_id, (self.message.id or str(self.position),))


@dataclass(frozen=True)
class Passage:
    """A piece's messages, with the one before and the one after as context."""

    piece: Piece
    user: str
    messages: list[Said]


def take_piece(work: Work, step: Step) -> Passage | Skip:
    part, ledger = work.part, work.engine.ledger
    piece = Piece(part.input["sources"][0], part.input["piece"])
    with ledger.read() as db:
        is_ours = personal_messages.learner(db, part.workspace, piece, step).part_id == part.id
    if not is_ours:
        with ledger.write(part.workspace) as db:
            other = personal_messages.learner(db, part.workspace, piece, step)
            if other.status in UNFINISHED:
                raise Deferred(delay=WAIT_FOR_OTHER_PART_SECONDS)
            if other.status in ("succeeded", None) and not part.input["again"]:
                return skip(DUPLICATE, piece.source_id)
            personal_messages.assign(db, part.workspace, piece, step, part.id)
    with ledger.read() as db:
        return passage_of(db, part.workspace, piece) or skip(_ERASED, piece.source_id)


def check_unchanged(db: Connection, workspace: str, passage: Passage) -> None:
    """Start over if a message was edited or erased while the part worked with it."""
    used = list({passage.piece.source_id, *(said.source_id for said in passage.messages)})
    rows = {said.position: said.row for said in passage.messages if said.row is not None}
    if len(sources.states(db, workspace, used)) != len(used):
        raise Deferred
    if rows != personal_messages.current_in(db, workspace, passage.piece):
        raise Deferred


def passage_of(db: Connection, workspace: str, piece: Piece) -> Passage | None:
    source_id = piece.source_id
    states = sources.states(db, workspace, [source_id])
    content = sources.contents(db, workspace, [source_id]).get(source_id)
    if not states or content is None:
        return None
    rows = personal_messages.current_in(db, workspace, piece)
    stored = content["messages"]
    places = [at for at, fields in enumerate(stored) if fields["position"] in rows]
    messages = []
    if places:
        first, last = places[0], places[-1]
        own = [stored[at] for at in places]
        messages = [
            _said(source_id, fields, rows.get(fields["position"]))
            for fields in (*stored[max(first - 1, 0) : first], *own, *stored[last + 1 : last + 2])
        ]
        if first == 0 and content["follows"]:
            messages[:0] = _earlier(db, workspace, **content["follows"])
    return Passage(piece, states[0].user or "", list(_with_questions(messages)))


def _earlier(db: Connection, workspace: str, source_id: str, position: int) -> list[Said]:
    return [
        _said(source_id, fields, None)
        for content in sources.contents(db, workspace, [source_id]).values()
        for fields in content["messages"]
        if fields["position"] == position
    ]


def _said(source_id: str, fields: dict[str, Any], row: int | None) -> Said:
    time = datetime.fromisoformat(fields["time"])
    message = Message.model_validate(fields)
    to_forget: list[str] = []
    if message.role == "user":
        message.content, to_forget = without_requests(own_words(message.content))
    return Said(source_id, fields["position"], time, message, row, to_forget)


def _with_questions(messages: Sequence[Said]) -> Iterator[Said]:
    asked = ""
    for said in messages:
        role, text = said.message.role, said.message.content
        yield replace(said, question=question_behind(text, asked)) if role == "user" else said
        if text and role != "tool":
            asked = text if role == "assistant" else ""
