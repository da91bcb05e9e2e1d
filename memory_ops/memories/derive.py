"""A memory follows from its live contributions and its edits. Nothing else writes one."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection

from memory_ops.ledger import compose_pending, contributions, memories, outbox, review, workspaces
from memory_ops.ledger.contributions import Contribution, Origin
from memory_ops.ledger.memories import Change, Embedded, Stored
from memory_ops.ledger.workspaces import Settings
from memory_ops.memories.composers import WINDOW, Composed, composed, is_composed
from memory_ops.memories.review.gate import Terms, gated
from memory_ops.memories.review.lines import item_keys
from memory_ops.memories.scope import SCOPED, has_expired, scope_of
from memory_ops.memories.search_text import dense_text
from memory_ops.memories.shared_text import Reader, pooled, shown
from memory_ops.memories.wording import wording_key
from memory_ops.models.checks import LAPSED
from memory_ops.models.ids import now
from memory_ops.models.memories import Cause, Citation, Memory
from memory_ops.models.quotes import Private

WORDED = ("when_to_use", "content", "metadata")
"""The fields that hold a memory's words."""

_MOST_SOURCES = 100
_MOST_CUES = 8
_NOT_A_CHANGE = {"version", "updated_at", "learned_at", "sources"}


class Validity(NamedTuple):
    valid_from: datetime | None
    valid_to: datetime | None

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls(memory.valid_from, memory.valid_to)


class Teaching(NamedTuple):
    """What a memory's live contributions come to. It is most of a derivation's work."""

    live: list[Contribution]
    """Those that decide its words."""
    origins: list[Origin]
    support: int
    lesson: Composed | None
    last_seq: int


def teaching_of(db: Connection, workspace: str, memory_id: str) -> Teaching:
    live, origins, last_seq = contributions.latest(db, workspace, memory_id, WINDOW)
    if any(contribution.draft.observed for contribution in live):
        support = len({each.draft.evidence[0].source_id for each in live})
    else:
        support = contributions.support(db, workspace, memory_id)
        if len(live) >= WINDOW:
            live = contributions.first_live(db, workspace, memory_id, _MOST_SOURCES)
    lesson = _lesson(live, support) if live else None
    return Teaching(live, origins[-WINDOW:], support, lesson, last_seq)


def derive_new(
    db: Connection, workspace: str, memory_id: str, first: Contribution, embedded: Embedded | None
) -> bool:
    """Says whether it is active, or would be if it were approved."""
    time, lesson = now(), _lesson([first], support=1)
    memory = Memory(
        id=memory_id,
        workspace=workspace,
        status="active" if lesson.holds else "retired",
        version=1,
        support=1,
        valid_from=(first.draft.time or time) if first.draft.kind == "personal" else None,
        created_at=time,
        updated_at=time,
        **_fields(lesson, [first]),
    )
    origins = contributions.latest_origins(db, workspace, memory_id, WINDOW)
    memory, settings = _scoped(memory, [first], origins, {}), workspaces.settings(db, workspace)
    embedded = None if first.draft.observed else embedded
    stored = _shared(settings, Stored(memory, list(lesson.cues), {}, embedded), lesson)
    stored = _reviewed(db, settings, stored, None, lesson)
    _save(db, stored, Change("created", first.job_id))
    return lesson.holds


def derive_again(
    db: Connection,
    old: Stored,
    *,
    job_id: str | None = None,
    edits: dict[str, Any] | None = None,
    reason: str | None = None,
    validity: Validity | None = None,
    cause: Cause | None = None,
    vouched: Collection[str] = (),
    teaching: Teaching | None = None,
) -> Memory | None:
    """Bring a memory in line with its contributions and `edits`. Returns it if it changed.

    Its validity follows from other memories, and is personal/validity.py's to work out.
    `vouched` are the fields whose words a reviewer has just written, and so need no review.
    `teaching` is for a caller that has read it without the lock, and knows that it still holds.
    """
    workspace, memory_id = old.memory.workspace, old.memory.id
    edits = {**old.edits, **(edits or {})}
    live, origins, support, lesson, _ = teaching or teaching_of(db, workspace, memory_id)
    settings = workspaces.settings(db, workspace)
    if is_composed(old.memory.metadata) and not teaching:
        compose_pending.unmark(db, workspace, memory_id)

    # With nothing left behind it a memory keeps its last text, and stays only if a person wrote it.
    taught = _fields(lesson, live) if lesson else {"sources": []}
    status = "active" if (lesson and lesson.holds) or "content" in edits else "retired"
    if lesson and lesson.draft.author == "extractive" and lesson.draft.metadata.get(LAPSED):
        status = "retired"
    pinned = {name: value for name, value in edits.items() if name not in SCOPED}
    memory = old.memory.model_copy(
        update={**taught, "support": support, "status": status, **pinned}
    )
    if lesson and is_composed(lesson.draft.metadata):  # these keys are how it is found again
        memory.metadata = memory.metadata | lesson.draft.metadata
    memory.valid_from, memory.valid_to = validity or Validity.of(old.memory)
    if memory.status == "active" and memory.valid_to:
        memory.status = "superseded"
    memory = _scoped(memory, live, origins, edits)
    # A situation that a person has rewritten is the only one that the memory answers.
    cues = list(lesson.cues) if lesson and "when_to_use" not in edits else []
    new = _shared(settings, Stored(memory, cues, edits, old.embedded), lesson, old.private)
    # A guide has no quotes, so only its present words are known to fit the workspace's settings.
    is_rewritten = cause == "reworded" and lesson is not None and lesson.draft.quotes is None
    new = _reviewed(db, settings, new, old, lesson, vouched, is_rewritten)
    if _substance(new) == _substance(old):
        if new.review != old.review:
            review.save_state(db, new)
        return None

    if search_text(new) != search_text(old):
        new = replace(new, embedded=None)
    memory = new.memory
    memory.version, memory.updated_at = memory.version + 1, now()
    if new.proposed and not new.proposed.version and job_id:
        cause = cause or "proposed"
    cause = cause or _cause(old.memory, memory, by_hand=job_id is None)
    _save(db, new, Change(cause, job_id, reason))
    return memory


def taught_words(db: Connection, stored: Stored) -> dict[str, Any]:
    """The words that a memory would have with no edits. Empty if nothing is left behind it."""
    teaching = teaching_of(db, stored.memory.workspace, stored.memory.id)
    if not (lesson := teaching.lesson):
        return {}
    memory = stored.memory.model_copy(update=_fields(lesson, teaching.live))
    shared = _shared(
        workspaces.settings(db, memory.workspace), Stored(memory, [], {}, None), lesson
    )
    return shared.memory.model_dump(include={*WORDED})


def search_text(stored: Stored) -> str:
    return dense_text(stored.whole.when_to_use, stored.whole.content, stored.cues)


def _lesson(live: Sequence[Contribution], support: int) -> Composed:
    """Unless it is composed, the earliest gives the words, so that a repeat never rewrites it."""
    lead, *others = drafts = [contribution.draft for contribution in live]
    if lesson := composed(drafts):
        return lesson
    doubt = 1 - max(draft.confidence for draft in drafts)
    quotes = pooled(lead.quotes or (), [q for draft in others for q in draft.quotes or ()])
    confidence = round(1 - doubt / math.sqrt(support), 3)
    return Composed(replace(lead, confidence=confidence, quotes=quotes), _cues(live))


def _fields(lesson: Composed, live: Sequence[Contribution]) -> dict[str, Any]:
    names = ("kind", "user", "author", "confidence", *WORDED)
    return {name: getattr(lesson.draft, name) for name in names} | {"sources": _citations(live)}


def _scoped(
    memory: Memory, live: Sequence[Contribution], origins: Sequence[Origin], edits: dict[str, Any]
) -> Memory:
    memory = memory.model_copy(update=scope_of(memory, live, origins, edits))
    if has_expired(memory):
        memory.status = "retired"
    return memory


def _shared(
    settings: Settings, stored: Stored, lesson: Composed | None, last: Private | None = None
) -> Stored:
    """Give the memory the wording that anyone may see, and keep the whole beside it."""
    memory = stored.memory
    if lesson:
        its = lesson.draft
        last = Private(its.when_to_use, its.content, its.tools, its.quotes) if its.quotes else None
    if last is None:
        return stored
    edited = {name: stored.edits[name] for name in WORDED[:2] if name in stored.edits}
    single_user = settings.single_user
    private = replace(last, **edited, edited=tuple(edited), single_user=single_user)
    text = shown(private, Reader())
    fields = {k: v for k, v in text.fields(memory.metadata).items() if k not in stored.edits}
    memory = memory.model_copy(update=fields)
    is_whole = text == (private.when_to_use, private.content, list(private.tools))
    return replace(stored, memory=memory, private=None if is_whole and not single_user else private)


def _reviewed(
    db: Connection,
    settings: Settings,
    taught: Stored,
    old: Stored | None,
    lesson: Composed | None,
    vouched: Collection[str] = (),
    is_rewritten: bool = False,
) -> Stored:
    if taught.memory.kind == "personal":
        return taught
    is_on, single_user, _ = settings
    keys = item_keys(taught, lesson.keys if lesson else ())
    memory = taught.memory
    is_set_aside = bool(lesson and lesson.holds) and memory.status == "retired"
    live = partial(contributions.live_origins, db, memory.workspace, memory.id)
    terms = Terms(is_on, single_user, keys, vouched, is_rewritten, is_set_aside, live)
    stored = gated(taught, old, terms)
    stored.memory.awaits_review = stored.proposed is not None
    return stored


def _citations(live: Sequence[Contribution]) -> list[Citation]:
    cited: dict[str, Citation] = {}
    for job_id, draft in live:
        for evidence in draft.evidence:
            citation = cited.setdefault(
                evidence.source_id, Citation(id=evidence.source_id, job_id=job_id, message_ids=[])
            )
            citation.message_ids = list(
                dict.fromkeys([*citation.message_ids, *evidence.message_ids])
            )
    return list(cited.values())[-_MOST_SOURCES:]


def _cues(live: Sequence[Contribution]) -> list[str]:
    """A repeat that words the situation differently makes the memory easier to find."""
    lead = live[0].draft
    others = dict.fromkeys(draft.cue or draft.when_to_use for _, draft in live[1:])
    novel = [cue for cue in others if cue not in (lead.cue, lead.when_to_use)]
    return [lead.cue, *novel][:_MOST_CUES]


def _substance(stored: Stored) -> object:
    cited = [(citation.id, citation.message_ids) for citation in stored.memory.sources]
    fields = stored.memory.model_dump(exclude=_NOT_A_CHANGE)
    return fields, cited, stored.cues, stored.private, stored.proposed


def _cause(old: Memory, new: Memory, *, by_hand: bool) -> Cause:
    if (old.status, new.status) == ("active", "superseded"):
        return "superseded"
    if (old.status, new.status) == ("superseded", "active"):
        return "restored"
    if old.status != new.status and has_expired(new):
        return "expired"
    if by_hand:
        if old.status == new.status:
            return "edited"
        return "retired" if new.status == "retired" else "restored"
    if new.support == old.support:
        return "revised"
    return "strengthened" if new.support > old.support else "withdrawn"


def _save(db: Connection, stored: Stored, change: Change) -> None:
    memory = stored.memory
    if stored.review and (proposed := stored.proposed) and not proposed.version:
        state = replace(stored.review, proposed=replace(proposed, version=memory.version))
        stored = replace(stored, review=state)
        outbox.add(db, memory.workspace, "memory.pending", memory_id=memory.id)
    memories.save(db, stored, wording_key(memory.kind, memory.user, stored.whole.content), change)
    if memory.user and memory.author != "extractive" and change.cause != "strengthened":
        memories.mark_for_profile(db, memory.workspace, memory.user, memory.id)
