"""Keeping the rest of a forgotten statement, where that is something that must not be missed.

"Forget where I live" retires "I live in Oslo and I'm allergic to nuts". The allergy must stay.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.personal.dates import is_statement, own_text
from memory_ops.kinds.personal.forget_requests import EVERYTHING, LAST_SAID
from memory_ops.ledger import contributions, memories
from memory_ops.ledger.contributions import Contribution
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import Part
from memory_ops.memories.derive import derive_new
from memory_ops.memories.overlap import QueryWords
from memory_ops.models.drafts import Evidence
from memory_ops.models.ids import digest
from memory_ops.text.personal.standing import TOPICS, clauses_in, standing_in
from memory_ops.text.personal.subjects import subjects_of


def remainder(row: Stored, topics: Sequence[str]) -> str:
    """Empty unless some clause is plainly what was meant, since the rest could hold it too."""
    if not is_statement(row.memory) or {EVERYTHING, LAST_SAID} & {*topics}:
        return ""
    clauses = clauses_in(own_text(row.memory))
    others = [its for its in clauses if not any(_is_about(topic, its) for topic in topics)]
    standing = [its for its in others if standing_in(its).keys() & TOPICS.keys()]
    return " … ".join(standing) if len(others) < len(clauses) else ""


def keep_remainders(
    db: Connection, part: Part, request_id: str, ids: Sequence[str], topics: Sequence[str]
) -> list[str]:
    """Each rests on its statement's source and the request's, and goes if either is taken back."""
    created = []
    for row in memories.load(db, part.workspace, ids):
        rest, memory = remainder(row, topics), row.memory
        live = contributions.first_live(db, part.workspace, memory.id, 1)
        memory_id = digest(["remainder", memory.id, request_id])
        if not (rest and live) or memories.versions(db, part.workspace, [memory_id]):
            continue
        said = live[0].draft
        draft = replace(
            said,
            content=memory.content.removesuffix(own_text(memory)) + rest,
            evidence=(*said.evidence, Evidence(request_id)),
            cue="",
            context=(),
            repeat_key=memory_id,
        )
        kept = Contribution(part.job_id, draft)
        cited = [its.source_id for its in draft.evidence]
        contributions.insert(db, part.workspace, memory_id, kept, memory_id, cited)
        derive_new(db, part.workspace, memory_id, kept, None)
        created.append(memory_id)
    return created


def _is_about(topic: str, clause: str) -> bool:
    subjects = subjects_of(clause) | {TOPICS[its] for its in standing_in(clause) if its in TOPICS}
    return bool(subjects & subjects_of(topic) or QueryWords(topic).overlap(clause).words)
