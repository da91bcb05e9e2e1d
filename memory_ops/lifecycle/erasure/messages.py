"""Emptying a conversation's messages. Each keeps its place, so it isn't new if it is sent again."""

from collections.abc import Mapping, Sequence
from typing import Any

from memory_ops.ledger import contributions, parts, sources
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.lifecycle.erasure.erasure import Erasure

_WORDLESS = ("role", "id", "position", "time")


def emptied(message: Mapping[str, Any]) -> dict[str, Any]:
    return {**{name: message[name] for name in _WORDLESS if name in message}, "content": ""}


def empty_messages(
    erasure: Erasure, source_id: str, erased: Sequence[StoredContribution]
) -> tuple[list[StoredContribution], list[StoredContribution]]:
    """Empty the messages that `erased` rest on.

    Returns the other contributions that repeat their words, and those with them in their cues.
    """
    db, workspace = erasure.db, erasure.workspace
    content = sources.contents(db, workspace, [source_id])[source_id]
    labels = {label for stored in erased for label in _labels(stored, source_id)}
    spoken = [_label(message) for message in content["messages"] if message.get("content")]
    messages = [emptied(m) if _label(m) in labels else m for m in content["messages"]]
    sources.set_content(db, workspace, source_id, {**content, "messages": messages})
    erasure.removed.messages += len(labels.intersection(spoken))

    places = [at for at, label in enumerate(spoken) if label in labels]
    beside = {label for at in places for label in spoken[max(at - 1, 0) : at + 2]}
    gone = {stored.seq for stored in erased}
    repeating, uncued, shares_a_message = [], [], False
    for stored in contributions.drawing_on(db, [source_id]):
        its = _labels(stored, source_id)
        if stored.seq in gone:
            continue
        if any(its & _labels(other, source_id) and _overlap(stored, other) for other in erased):
            repeating.append(stored)
        elif its & labels:
            shares_a_message = True
        elif stored.draft.cue and (not its or its & beside):
            uncued.append(stored)
    if shares_a_message:  # learning the emptied message again would withdraw its other facts
        sources.seal(db, workspace, [source_id])
        parts.stop_relearning(db, workspace, source_id)
    return repeating, uncued


def _overlap(one: StoredContribution, other: StoredContribution) -> bool:
    """A fact rests on its quote. A statement has none, and rests on the whole message."""
    ours, theirs = (str(each.draft.metadata.get("quote", "")) for each in (one, other))
    return ours in theirs or theirs in ours


def _labels(stored: StoredContribution, source_id: str) -> set[str]:
    cited = [its.message_ids for its in stored.draft.evidence if its.source_id == source_id]
    return {label for labels in cited for label in labels}


def _label(message: Mapping[str, Any]) -> str:
    return str(message.get("id") or message["position"])
