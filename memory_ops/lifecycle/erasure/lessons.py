"""Deleting contributions, and their words from the memories and profiles that showed them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from memory_ops.ledger import contributions, memories
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.memories.derive import WORDED
from memory_ops.memories.kind import derive_memories, kinds_of
from memory_ops.text.vocabulary import FUNCTION, Vocabulary, among, words_in
from memory_ops.traces.identifiers import leaves


def remove_contributions(
    erasure: Erasure, erased: Sequence[StoredContribution], uncued: Sequence[StoredContribution]
) -> None:
    """A memory that others taught too is derived again from them. Any other is deleted.

    `uncued` stay, but lose their cues.
    """
    db, workspace = erasure.db, erasure.workspace
    for stored in uncued:
        contributions.drop_cue(db, stored)
    contributions.delete(db, [stored.seq for stored in erased])

    users = {stored.draft.user for stored in (*erased, *uncued) if stored.draft.user}
    # All of theirs: validity follows from other facts, and a claim may have changed memories.
    theirs = {id_ for user in users for id_ in memories.of_user(db, workspace, user)}
    hit = {stored.memory_id for stored in erased}
    ids = sorted((hit | theirs) - erasure.deleted)
    left = _by_memory(contributions.having(db, workspace, "memory_id", ids))
    tainted = _showing_lost_words(erasure, ids, erased, left)
    erasure.delete_memories(
        [id_ for id_ in (hit | tainted) - erasure.deleted if all(c.withdrawn_by for c in left[id_])]
    )

    reworded = sorted(tainted - erasure.deleted)
    for row in memories.load(db, workspace, reworded):
        erasure.drop_text_edits(row)
    derived = derive_memories(erasure.engine, db, workspace, ids, erasure.job_id)
    erasure.updated.update(derived.created, derived.updated)
    for memory_id in reworded:
        erasure.cut_history(memory_id)
    for user, kind in product(users, kinds_of(erasure.engine)):
        kind.erase_wording(erasure, user, {*erasure.deleted, *reworded})


def _showing_lost_words(
    erasure: Erasure,
    ids: Sequence[str],
    erased: Sequence[StoredContribution],
    left: Mapping[str, list[StoredContribution]],
) -> set[str]:
    """The memories that have ever read as only an erased contribution did."""
    own = _by_memory(erased)
    personal = {json.dumps(stored.draft.content) for stored in erased if stored.draft.user}
    tainted = set()
    for memory_id, states in queries.histories(erasure.db, erasure.workspace, ids).items():
        shown = {words for state in states for words in _words(state)}
        unfounded = shown - _all_words(left[memory_id])
        if unfounded & _all_words(own[memory_id]) or unfounded & personal:
            tainted.add(memory_id)
        elif any(stored.draft.quotes or stored.draft.observed for stored in own[memory_id]):
            # It shows only part of a contribution, so the comparison is word by word.
            its, others = _vocabulary(own[memory_id]), _vocabulary(left[memory_id])
            text = "\n".join(f"{state['when_to_use']}\n{state['content']}" for state in states)
            if any(word in its for word in words_in(text, among(FUNCTION, others))):
                tainted.add(memory_id)
    return tainted


def _by_memory(stored: Iterable[StoredContribution]) -> dict[str, list[StoredContribution]]:
    grouped = defaultdict(list)
    for each in stored:
        grouped[each.memory_id].append(each)
    return grouped


def _vocabulary(stored: Iterable[StoredContribution]) -> Vocabulary:
    worded = [[each.draft.when_to_use, each.draft.content, each.draft.observed] for each in stored]
    return Vocabulary(*(text for _, text in leaves(worded) if isinstance(text, str)))


def _all_words(stored: Iterable[StoredContribution]) -> set[str]:
    return {words for each in stored for words in _words(vars(each.draft))}


def _words(state: Mapping[str, Any]) -> list[str]:
    return [json.dumps(state[name], sort_keys=True) for name in WORDED]
