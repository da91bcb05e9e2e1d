"""Accepting conversations. The new messages of each submission are one source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import Arrival, message_hashes, plan_without_late
from memory_ops.jobs.intake import Plan, accept
from memory_ops.jobs.sources import DUPLICATE, skip
from memory_ops.kinds.personal import forget
from memory_ops.kinds.personal.answers import is_yes_or_no
from memory_ops.kinds.personal.continued import as_continued
from memory_ops.kinds.personal.forget_requests import without_requests
from memory_ops.kinds.personal.ledger import personal_messages
from memory_ops.kinds.personal.ledger.personal_messages import STEPS, MessageRow, Piece, Step
from memory_ops.kinds.personal.pieces import NOTHING_SAID, passage_of
from memory_ops.kinds.personal.recognise import Recognised, recognise
from memory_ops.kinds.personal.said_again import is_said_again
from memory_ops.kinds.personal.sent import Sent, SentMessage
from memory_ops.ledger import sources
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.sources import NewSource
from memory_ops.models.ids import digest, new_id, now
from memory_ops.models.jobs import Job
from memory_ops.models.personal import Conversation
from memory_ops.traces.transcripts import check_length

_PIECE_TOKENS = 6_000
_PIECE_MESSAGES = 200


def submit_conversation(
    engine: Engine, workspace: str, conversation: Conversation, idempotency_key: str | None = None
) -> Job:
    check_length(engine.settings, conversation.messages, "messages")
    arrived_at = now()
    sent = as_continued(engine, workspace, conversation)

    hashes = list(message_hashes((sent.conversation, message.key) for message in sent.messages))

    def arrival(at: int, message: SentMessage) -> Arrival:
        place, age = f"messages[{message.index}]", conversation.age_seconds
        time = conversation.messages[message.index].time or conversation.time
        return Arrival(place, sent.user, age, arrived_at, time, prefixes=[hashes[at], hashes[-1]])

    def plan(db: Connection, job_id: str) -> Plan:
        if not sent.messages:
            return Plan([], [NOTHING_SAID])
        arrivals = [(message, arrival(at, message)) for at, message in enumerate(sent.messages)]
        return plan_without_late(
            db,
            workspace,
            arrivals,
            lambda messages: _plan(engine, db, workspace, job_id, replace(sent, messages=messages)),
        )

    request = [sent.conversation, str(sent.time), [message.key for message in sent.messages]]
    return accept(engine, workspace, "conversation", plan, idempotency_key, request)


def relearn_parts(engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
    current = {source.id for source in sources.current(db, workspace, "conversation")}
    parts = []
    for piece in personal_messages.pieces(db, workspace):
        if piece.source_id in current:
            steps = STEPS if engine.llm else STEPS[:1]
            parts += [_part(engine, step, piece, again=True) for step in steps]
            passage = passage_of(db, workspace, piece)
            if passage and forget.requests_in(passage):
                parts += forget.parts_for(engine, piece)
    return parts


def _plan(engine: Engine, db: Connection, workspace: str, job_id: str, sent: Sent) -> Plan:
    found = recognise(db, workspace, sent)
    if is_said_again(db, workspace, sent, found):
        found = Recognised(last=found.last if sent.conversation_id else None)
    has_new = len(found.known) < len(sent.messages)
    parts = _unlearned(engine, db, found, also_under_way=not has_new)
    if has_new:
        parts += _store(engine, db, workspace, job_id, sent, found)
    if parts:
        return Plan(parts)
    return Plan([], [skip(DUPLICATE, found.known[len(sent.messages) - 1].source_id)])


def _part(engine: Engine, step: Step, piece: Piece, *, again: bool = False) -> NewPart:
    """Statements need no LLM, so they never wait for one."""
    find_facts = engine.settings.flows.conversations.find_facts
    queue = engine.queue_for(find_facts) if step == "facts" else "direct"
    return NewPart(
        step, queue, {"sources": [piece.source_id], "piece": piece.number, "again": again}
    )


def _unlearned(
    engine: Engine, db: Connection, found: Recognised, *, also_under_way: bool
) -> list[NewPart]:
    """Parts for the known messages that can't be retrieved yet, which are no mere duplicates.

    A conversation that has grown leaves those under way to their own jobs, or each turn would
    queue all the turns before it again.
    """
    learners = {
        part_id: (step, Piece(row.source_id, row.piece))
        for row in found.known.values()
        for step, part_id in zip(STEPS, (row.statements_part, row.facts_part), strict=True)
        if part_id
    }
    statuses = personal_messages.unsucceeded(db, list(learners))
    return [
        _part(engine, step, piece)
        for part_id, (step, piece) in learners.items()
        if part_id in statuses and (also_under_way or statuses[part_id] not in UNFINISHED)
    ]


def _store(
    engine: Engine, db: Connection, workspace: str, job_id: str, sent: Sent, found: Recognised
) -> list[NewPart]:
    source_id, default_time = new_id(), (sent.time or now()).isoformat()
    positions = _positions(sent, found)
    numbers = _piece_numbers([sent.messages[at] for at in positions])
    parts: list[NewPart] = []
    rows: list[MessageRow] = []
    stored: list[dict[str, Any]] = []
    for number, group in groupby(zip(numbers, positions, strict=True), lambda pair: pair[0]):
        places = [at for _, at in group]
        said, piece = [sent.messages[at] for at in places], Piece(source_id, number)
        tells = any(each.is_statement or is_yes_or_no(each.own_words) for each in said)
        its_parts = {step: _part(engine, step, piece) for step in (STEPS if tells else STEPS[:1])}
        parts += its_parts.values()
        if any(without_requests(each.own_words)[1] for each in said):
            parts += forget.parts_for(engine, piece)
        for at in places:
            message, old = sent.messages[at], found.edited.get(at)
            time = message.fields.get("time") or (old.time if old else default_time)
            stored.append({**message.fields, "position": positions[at], "time": time})
            rows.append(
                MessageRow(
                    source_id=source_id,
                    conversation=sent.conversation,
                    position=positions[at],
                    key=message.key,
                    message_id=message.id,
                    time=time,
                    conversation_time=sent.time,
                    ends_source=len(stored) == len(positions),
                    piece=number,
                    statements_part=its_parts["statements"].id,
                    facts_part=its_parts["facts"].id if "facts" in its_parts else None,
                )
            )

    first = next(iter(positions))
    before = found.known.get(first - 1) if first in found.edited else found.last
    content = {
        "conversation_id": sent.conversation_id,
        "follows": before and {"source_id": before.source_id, "position": before.position},
        "messages": stored,
    }
    source = NewSource(
        kind="conversation",
        identity=digest([sent.conversation, source_id]),
        digest=digest([row.key for row in rows]),
        content=content,
        user=sent.user,
        time=datetime.fromisoformat(rows[0].time),
        id=source_id,
    )
    sources.insert(db, workspace, job_id, [source], {source_id: parts[0].id})
    personal_messages.insert(db, workspace, rows)
    for old in found.edited.values():
        personal_messages.mark_replaced(db, workspace, old, source_id)
    return parts


def _positions(sent: Sent, found: Recognised) -> dict[int, int]:
    """Where each new message stands in the whole conversation, by its place in the submission."""
    positions = {}
    last = found.last.position if found.last else -1
    # A system prompt that heads every request counts once.
    previous_index = sent.messages[0].index - 1 if found.last else -1
    for at, message in enumerate(sent.messages):
        if at in found.edited:
            positions[at] = found.edited[at].position
        elif at not in found.known:
            last = positions[at] = last + message.index - previous_index
        previous_index = message.index
    return positions


def _piece_numbers(messages: Sequence[SentMessage]) -> Iterator[int]:
    number = count = tokens = 0
    for message in messages:
        if count == _PIECE_MESSAGES or (count and tokens + message.tokens > _PIECE_TOKENS):
            number, count, tokens = number + 1, 0, 0
        count, tokens = count + 1, tokens + message.tokens
        yield number
