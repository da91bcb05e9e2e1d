"""Running a user's request to forget something.

One part retires the nearest memories without waiting for an LLM. Where there is one, a second
part then puts that choice right.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.sources import WAIT_FOR_OTHER_PART_SECONDS, skip
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.kinds.personal import forgotten
from memory_ops.kinds.personal.asking import MAX_SHORTLIST, Forgotten, leading
from memory_ops.kinds.personal.dates import is_statement, said_order
from memory_ops.kinds.personal.forget_choice import by_nearness
from memory_ops.kinds.personal.forget_remainder import keep_remainders
from memory_ops.kinds.personal.forget_requests import EVERYTHING, LAST_SAID
from memory_ops.kinds.personal.ledger import personal_claims, personal_forgetting, personal_messages
from memory_ops.kinds.personal.ledger.personal_messages import STEPS, Piece
from memory_ops.kinds.personal.pieces import Passage, Said, check_unchanged, passage_of
from memory_ops.ledger import memories, sources
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import NewPart
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.models.jobs import JobResult, Skip

KIND = "forget"

_NOTHING = Skip(reason="nothing_to_forget", detail="No memory matches what the user would forget.")
_JUST_SAID = timedelta(minutes=30)
_RECORD_TOKENS = 80


@dataclass(frozen=True)
class _Earlier:
    """What was known of a user when they asked, oldest first."""

    rows: list[Stored]
    beside: dict[str, set[str]]
    """For a statement its facts, and for a fact its statements."""


def parts_for(engine: Engine, piece: Piece) -> list[NewPart]:
    where = {"sources": [piece.source_id], "piece": piece.number}
    nearest = NewPart(KIND, "direct", {**where, "after": None})
    if engine.llm_for(engine.settings.flows.conversations.choose_forgotten) is None:
        return [nearest]
    return [nearest, NewPart(KIND, "llm", {**where, "after": nearest.id})]


def requests_in(passage: Passage) -> list[tuple[Said, str]]:
    return [(said, topic) for said in passage.messages if said.row for topic in said.to_forget]


def forget(work: Work) -> Commit:
    engine, part, workspace = work.engine, work.part, work.part.workspace
    step = engine.settings.flows.conversations.choose_forgotten
    chooser = work.window(step) if part.input["after"] else None
    with engine.ledger.read() as db:
        passage = passage_of(db, workspace, Piece(part.input["sources"][0], part.input["piece"]))
        if passage is None or not (requests := requests_in(passage)):
            return lambda db: JobResult()  # it has been erased or edited
        _wait_for_what_came_before(db, work, passage.user, requests[-1][0].row or 0)
        known = [_earlier(db, workspace, passage.user, said) for said, _ in requests]
        known = [
            _just_before(db, workspace, said, earlier) if topic == LAST_SAID else earlier
            for (said, topic), earlier in zip(requests, known, strict=True)
        ]

    chosen: set[str] = set()
    for (_, topic), earlier in zip(requests, known, strict=True):
        chosen |= _chosen(engine, topic, earlier, chooser)

    def commit(db: Connection) -> JobResult:
        check_unchanged(db, workspace, passage)
        ours = set(personal_forgetting.forgotten_by(db, workspace, part.job_id))
        considered = {row.memory.id for earlier in known for row in earlier.rows}
        mistaken = ours & considered - chosen if chooser else set()
        spared = forgotten.restore(db, workspace, mistaken, part.job_id)
        result = forgotten.retire(db, workspace, chosen, part.job_id)
        result.created += spared.created
        topics = [topic for _, topic in requests]
        newly = sorted(chosen & {*result.updated})
        result.created += keep_remainders(db, part, passage.piece.source_id, newly, topics)
        result.updated = sorted({*result.updated, *spared.updated})
        if not chosen and not chooser:
            result.skipped = [skip(_NOTHING, passage.piece.source_id)]
        return result

    return commit


def _wait_for_what_came_before(db: Connection, work: Work, user: str, row: int) -> None:
    after = work.part.input["after"]
    statuses = personal_messages.unsucceeded(db, [after] if after else [])
    if any(status in UNFINISHED for status in statuses.values()) or any(
        personal_messages.is_being_learned(db, work.part.workspace, user, row, step)
        for step in (STEPS if after else STEPS[:1])
    ):
        raise Deferred(delay=WAIT_FOR_OTHER_PART_SECONDS)


def _earlier(db: Connection, workspace: str, user: str, asking: Said) -> _Earlier:
    """What is forgotten already counts, or a request that is learned again would take the next."""
    ids = memories.of_user(db, workspace, user)
    claims = [each for each in personal_claims.of_memories(db, workspace, ids) if each.live]
    asked_at = (asking.time, asking.row or 0)
    later = {each.memory_id for each in claims if (each.claim.time, each.message) >= asked_at}
    rows = [
        row
        for row in memories.load(db, workspace, sorted(set(ids) - later))
        if (row.memory.support or row.memory.status == "active")
        and said_order(row.memory)[0] <= asking.time
        and row.memory.metadata.get("speaker") in (None, asking.message.name)
    ]
    on_message = defaultdict(list)
    beside: dict[str, set[str]] = defaultdict(set)
    for each in claims:
        on_message[each.message].append(each)
    for each in claims:
        others = (other for other in on_message[each.message] if other.step != each.step)
        beside[each.memory_id].update(other.memory_id for other in others)
    return _Earlier(sorted(rows, key=lambda row: said_order(row.memory)), beside)


def _just_before(db: Connection, workspace: str, asking: Said, earlier: _Earlier) -> _Earlier:
    """What "that" can mean: not what is old, nor what was said in another conversation."""
    recent = [row for row in earlier.rows if said_order(row.memory)[0] >= asking.time - _JUST_SAID]
    cited = {its.id for row in recent for its in row.memory.sources}
    contents = sources.contents(db, workspace, [asking.source_id, *cited])
    named = {id_: content.get("conversation_id") for id_, content in contents.items()}
    ours = {id_ for id_, name in named.items() if name == named.get(asking.source_id)}
    here = [row for row in recent if any(its.id in ours for its in row.memory.sources)]
    return replace(earlier, rows=here)


def _chosen(engine: Engine, topic: str, earlier: _Earlier, chooser: Window | None) -> set[str]:
    nearest = by_nearness(engine.embedder, topic, earlier.rows)
    meant = [each.row for each in nearest if each.is_meant]
    spared: Collection[str] = ()
    if chooser and nearest and topic not in (EVERYTHING, LAST_SAID):
        shortlist = [each.row for each in nearest[:MAX_SHORTLIST]]
        picked, passed_over = _ask(chooser, topic, shortlist)
        if picked:  # a model that picks nothing mustn't overrule the user
            spared = {row.memory.id for row in passed_over}
            meant = [*picked, *(row for row in meant if row.memory.id not in spared)]
    ids = {row.memory.id for row in meant}
    # A statement goes with any of its facts, since it has their words.
    facts = {row.memory.id for row in meant if not is_statement(row.memory)}
    statements = {other for id_ in facts for other in earlier.beside[id_]}
    drawn = {other for id_ in ids - facts for other in earlier.beside[id_]}
    return ids | statements | drawn.difference(spared)


def _ask(chooser: Window, topic: str, rows: Sequence[Stored]) -> tuple[list[Stored], list[Stored]]:
    """Those that the LLM picked, and the others that it saw."""
    records = (
        f"{n}. {quoted(row.memory.content, _RECORD_TOKENS)}" for n, row in enumerate(rows, 1)
    )
    request = f"The user wants this forgotten: {quoted(topic, _RECORD_TOKENS)}"
    shown, reply = chooser.ask(Forgotten, partial(leading, [request, *records]))
    seen = list(enumerate(rows[: shown.count - 1], 1))
    picked = [row for number, row in seen if number in reply.forget]
    return picked, [row for number, row in seen if number not in reply.forget]
