"""Placing new facts among the stored ones: as repeats, as rivals, or apart from them.

The LLM only says how two facts relate. Which of two rivals holds when is for timeline.py to
derive from their dates, and nothing that the LLM answers can remove a fact.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import JsonValue
from sqlalchemy import Connection

from memory_ops.kinds.personal.asking import MAX_PAIRS, Relations, leading
from memory_ops.kinds.personal.fact import SPEAKER, holds
from memory_ops.kinds.personal.ledger import personal_claims
from memory_ops.kinds.personal.ledger.personal_claims import Claim, StoredClaim
from memory_ops.kinds.personal.pieces import Passage
from memory_ops.kinds.personal.store import Entry
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Stored
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.memories import wording
from memory_ops.memories.repeats import cosine
from memory_ops.text.personal.subjects import subjects_of
from memory_ops.text.terms import term_weight, terms

_LATEST_FACTS = 1_000
_PAIRS_FOR_A_FACT = 8
_FACT_TOKENS = 80
# The LLM may give one attribute two names, so facts that are this alike are compared as well.
_ALIKE = 0.75
_ALIKE_IF_BOTH_SINGLE = 0.35
_OVERLAP_AS_COSINE = 1.5
_DEPENDANT = 0.5
_SLIGHT_WORD = 0.5
# The subjects that a move or a new job tends to change, by the prompt's names for those.
_RESTING_ON = {
    "city": frozenset({"home", "commute"}),
    "employer": frozenset({"commute", "boss", "hours"}),
}


@dataclass(frozen=True)
class _Known:
    stored: StoredClaim
    row: Stored


@dataclass
class _New:
    entry: Entry
    same: Claim | None = None
    rivals: list[Claim] = field(default_factory=list)
    compatible: list[Claim] = field(default_factory=list)
    is_echo: bool = False


Pair = tuple[_New, _Known]


class Comparison:
    def __init__(self, workspace: str, passage: Passage, entries: Sequence[Entry]) -> None:
        self._workspace, self._user = workspace, passage.user
        self._own_messages = {said.row for said in passage.messages if said.row is not None}
        self._new = [_New(entry) for entry in entries]
        self._seen_up_to: int | None = None

    def open_pairs(self, db: Connection) -> list[Pair]:
        """Settle what code can about the facts stored since the last look; return the rest."""
        known = self._unseen(db) if self._new else []
        ranked = []
        for new in self._new:
            new.is_echo = new.is_echo or any(self._echoes(new.entry, each) for each in known)
            about_it = [each for each in known if _same_subject(new.entry, each)]
            claims = (each.stored.claim for each in about_it)
            new.same = new.same or next(
                (claim for claim in claims if claim.value == new.entry.claim.value), None
            )
            if new.same is None and not new.is_echo:
                nearest = _nearest(new.entry, about_it)
                ranked += [(rank, new, each) for rank, each in enumerate(nearest)]
        ranked.sort(key=lambda item: item[0])
        return [(new, each) for _, new, each in ranked[:MAX_PAIRS]]

    def judge(self, pairs: Sequence[Pair], window: Window) -> None:
        """Where a pair gets no verdict, only two values of one `single` attribute are rivals."""
        entries = [
            f"{number}. {quoted(new.entry.prepared.draft.content, _FACT_TOKENS)} and "
            f"{quoted(known.row.memory.content, _FACT_TOKENS)}"
            for number, (new, known) in enumerate(pairs, 1)
        ]
        shown, reply = window.ask(Relations, partial(leading, entries))
        relations = {each.pair: each.relation for each in reply.relations}
        for number, (new, known) in enumerate(pairs[: shown.count], 1):
            match relations.get(number):
                case "same":
                    new.same = new.same or known.stored.claim
                case "conflict" if not _is_event(new.entry):
                    new.rivals.append(known.stored.claim)
                case "separate":
                    new.compatible.append(known.stored.claim)

    @property
    def echoes(self) -> int:
        return sum(new.is_echo for new in self._new)

    def entries(self) -> list[Entry]:
        """The facts to store, each in the slot of the stored facts that it repeats or excludes."""
        kept = [new for new in self._new if not new.is_echo]
        slots = {
            new.entry.claim.slot: found.slot
            for new in kept
            if (found := new.same or _replaced(new))
        }
        return [replace(new.entry, claim=_placed(new, slots)) for new in kept]

    def _unseen(self, db: Connection) -> list[_Known]:
        workspace, user, seen_up_to = self._workspace, self._user, self._seen_up_to
        self._seen_up_to = personal_claims.last_fact(db, workspace, user)
        if seen_up_to is None:
            slots = {new.entry.claim.slot for new in self._new}
            claims = personal_claims.in_slots(db, workspace, slots)
            claims += personal_claims.latest_facts(db, workspace, user, _LATEST_FACTS)
        else:
            claims = personal_claims.facts_after(db, workspace, user, seen_up_to)
        by_memory = {stored.memory_id: stored for stored in claims if stored.live}
        rows = memories.load(db, workspace, list(by_memory))
        return [_Known(by_memory[row.memory.id], row) for row in rows]

    def _echoes(self, entry: Entry, known: _Known) -> bool:
        """Whether the quote is a stored fact as the LLM worded it, which an agent pasted back."""
        memory, quote = known.row.memory, str(entry.prepared.draft.metadata["quote"])
        return (
            memory.metadata.get("subject") == SPEAKER
            and known.stored.message not in self._own_messages
            and memory.content.casefold() in entry.said.message.content.casefold()
            and (holds(memory.content, quote) or holds(quote, memory.content))
            and not holds(str(memory.metadata.get("quote")), memory.content)
        )


def _placed(new: _New, slots: dict[str, str]) -> Claim:
    claim = new.entry.claim
    if new.same:
        return replace(new.same, time=claim.time)
    replaced = _replaced(new)
    slot = replaced.slot if replaced else slots.get(claim.slot, claim.slot)
    return replace(
        claim,
        slot=slot,
        rivals=[other.value for other in new.rivals],
        compatible=[other.value for other in new.compatible if other.slot == slot],
    )


def _replaced(new: _New) -> Claim | None:
    """The rival that answers the same question, maybe under another name."""
    ours = new.entry.claim
    in_its_slot = (rival for rival in new.rivals if rival.slot == ours.slot)
    alike = (rival for rival in new.rivals if rival.single == ours.single)
    return next(in_its_slot, None) or next(alike, None)


def _same_subject(entry: Entry, known: _Known) -> bool:
    """A message with no `name` may be from any speaker."""
    ours, theirs = entry.prepared.draft.metadata, known.row.memory.metadata
    speakers = {ours.get("speaker"), theirs.get("speaker")} - {None}
    return known.stored.claim.slot == entry.claim.slot or (
        ours["subject"] == theirs.get("subject")
        and len(speakers) < 2
        and _is_event(entry) == (theirs.get("type") == "event")
    )


def _nearest(entry: Entry, known: Sequence[_Known]) -> list[_Known]:
    """The stored facts that this one may repeat or exclude, likeliest first."""
    ours = entry.prepared.draft.metadata
    scored = []
    displaced = _displaced_words(entry, known)
    for each in known:
        claim, theirs = each.stored.claim, each.row.memory.metadata
        likeness = _likeness(entry, each.row)
        if _is_event(entry):
            if likeness < _ALIKE or _day(ours) != _day(theirs):
                continue
        elif claim.slot == entry.claim.slot or ours["attribute"] == theirs.get("attribute"):
            likeness += 1
        elif _may_depend(entry, each, displaced):
            likeness += _DEPENDANT
        elif likeness < (_ALIKE_IF_BOTH_SINGLE if claim.single and entry.claim.single else _ALIKE):
            continue
        scored.append((likeness, each))
    scored.sort(key=lambda item: item[0], reverse=True)
    return [each for _, each in scored[:_PAIRS_FOR_A_FACT]]


def _displaced_words(entry: Entry, known: Sequence[_Known]) -> set[str]:
    """Those of the values that this fact may replace: "Berlin", for a move to Munich."""
    held = [
        each.row.memory.content
        for each in known
        if each.stored.claim.slot == entry.claim.slot and each.row.memory.status == "active"
    ]
    words = {term for text in held for term in terms(text) if term_weight(term) > _SLIGHT_WORD}
    return words - set(terms(entry.prepared.draft.content)) if entry.claim.single else set()


def _may_depend(entry: Entry, known: _Known, displaced: set[str]) -> bool:
    """Whether the earlier of the two may rest on something that the later has changed."""
    draft, memory = entry.prepared.draft, known.row.memory
    if known.stored.claim.time > entry.claim.time:
        earlier, attribute = draft.content, memory.metadata.get("attribute")
    else:
        earlier, attribute = memory.content, draft.metadata["attribute"]
    rests_on_it = _RESTING_ON.get(str(attribute), frozenset()) & subjects_of(earlier)
    return memory.status == "active" and bool(rests_on_it or displaced & set(terms(memory.content)))


def _likeness(entry: Entry, row: Stored) -> float:
    """By words where the embedder can't read the text."""
    by_meaning = cosine(entry.prepared, row)
    if by_meaning is not None:
        return by_meaning
    return _OVERLAP_AS_COSINE * wording.overlap(entry.prepared.draft.content, row.memory.content)


def _is_event(entry: Entry) -> bool:
    return entry.prepared.draft.metadata["type"] == "event"


def _day(metadata: Mapping[str, JsonValue]) -> str:
    return str(metadata.get("event_from") or metadata.get("said_at"))[:10]
