"""Saying what a retrieval left out. It runs once the answer is settled, and changes none of it."""

from collections.abc import Collection, Iterator

from memory_ops.index.base import Scope
from memory_ops.ledger import memories
from memory_ops.memories.omissions import Omissions, key_of, why_unserved
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked, scored
from memory_ops.memories.search import find
from memory_ops.models.checks import rule_for
from memory_ops.models.omissions import REASONS, LeftOut
from memory_ops.models.retrieval import Retrieval
from memory_ops.models.vectors import MemoryKey
from memory_ops.recall.choose import Choice
from memory_ops.recall.unknown import unknown_names

_NEAREST_MISSES = 5
_MOST_FOR_A_REASON = 20
_LATEST_UNSERVED = 200
_PLACES = {reason: place for place, reason in enumerate(REASONS)}
_ONCE_OFFERED = ("trial", "no_room", "outdated", "dropped_by_llm")
# These are noted of any hit, and are worth saying only of a relevant one.
_IF_RELEVANT = ("waits_for_error", "not_coding", "closer_playbook", "later", "not_named")


def left_out(
    choice: Choice, found: Retrieval, noted: Omissions, held: Collection[str]
) -> list[LeftOut]:
    """`held` are the kinds that the holdout withheld from `choice`."""
    question, settled = choice.question, dict(noted)
    offered = {kind: list(items) for kind, items in choice.offered.items()}
    # Only now have the kinds been through all of their candidates.
    reasons = {key: reason for key, reason in noted.items() if reason not in _IF_RELEVANT}
    for kind, items in offered.items():
        for place, key in enumerate(key_of(item.memory) for item in items):
            reason = "holdout" if kind in held and place < question.top_k else "over_top_k"
            reasons[key] = settled[key] if settled.get(key) in _ONCE_OFFERED else reason

    guided = {str(i.memory.metadata.get("tool")) for i in offered.get("tool", ()) if i.asked_for}
    for kind in offered:
        near = (item for item in _near(question, kind) if not _is_in_a_guide(item, guided))
        reasons |= _never_offered(
            question, [i for i in near if i.candidate.key not in reasons], noted
        )
    for memory in found.memories:
        reasons.pop(key_of(memory), None)

    entries = [*unknown_names(question, guided), *_profile(choice, found, held)]
    listed = {(entry.workspace, entry.id) for entry in entries if entry.type == "memory"}
    most = _MOST_FOR_A_REASON + len(question.request.tools or ())
    for reason in REASONS:
        keys = [key for key, its in reasons.items() if its == reason and key not in listed]
        kept = keys[: _NEAREST_MISSES if reason == "below_floor" else most]
        entries += (LeftOut.of("memory", key.id, key.workspace, reason) for key in kept)
    return sorted(entries, key=lambda entry: _PLACES[entry.reason])


def _near(question: Question, kind: str) -> list[Ranked]:
    """The index's hits, and what only the ledger has. Best first."""
    engine, user = question.engine, question.user
    with engine.ledger.read() as db:
        unserved = {
            MemoryKey(workspace, id_)
            for workspace in question.workspaces
            for id_ in memories.not_active(db, workspace, kind, user, _LATEST_UNSERVED)
        }
    scope, items = Scope(question.workspaces, [kind], user), list[Ranked]()
    for query in question.queries:
        found = find(engine, query, scope, question.candidates, besides=unserved, even_expired=True)
        items += scored(engine.embedder, query.text, found)
    return sorted(items, key=lambda item: -item.score)


def _never_offered(question: Question, items: list[Ranked], noted: Omissions) -> Omissions:
    relevant = {item.candidate.key for item in items if item.clears(question.floor)}
    reasons = Omissions()
    with question.engine.ledger.read() as db:
        for key in dict.fromkeys(item.candidate.key for item in items):
            if key in relevant:
                rows = memories.load(db, key.workspace, [key.id])
                why = rows and why_unserved(rows[0], question.scope(rows[0].memory.kind))
                reasons[key] = why or noted.get(key, "below_floor")
    active = (item.candidate.key for item in items if item.candidate.fields.status == "active")
    return reasons | {key: "below_floor" for key in active if key not in relevant}


def _is_in_a_guide(item: Ranked, guided: Collection[str]) -> bool:
    memory = item.candidate.memory
    return memory.status == "active" and rule_for(memory.kind, memory.metadata) in guided


def _profile(choice: Choice, found: Retrieval, held: Collection[str]) -> Iterator[LeftOut]:
    question = choice.question
    if choice.profile and not found.profile:
        reason = "holdout" if "personal" in held else "no_room"
        yield LeftOut.of("profile", question.request.user or "", question.workspaces[0], reason)
