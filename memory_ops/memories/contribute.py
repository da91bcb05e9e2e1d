"""Storing what a part has learned."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import contributions, memories, sources
from memory_ops.ledger.contributions import Contribution
from memory_ops.ledger.memories import Embedded, Stored
from memory_ops.ledger.parts import Part
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.composers import is_composed
from memory_ops.memories.derive import derive_again, derive_new
from memory_ops.memories.repeats import Prepared, find_repeated, repeat_key
from memory_ops.memories.search_text import dense_text
from memory_ops.memories.vectors import embed
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import JobResult


def prepare(engine: Engine, drafts: Sequence[Draft]) -> list[Prepared]:
    """A composed memory gets its vector when it is indexed, since its words are not yet known."""
    texts = [dense_text(d.when_to_use, d.content, [d.cue]) for d in drafts if not d.observed]
    made, none = iter(embed(engine.embedder, texts)), Embedded(engine.embedder.model, None)
    return [Prepared(draft, none if draft.observed else next(made)) for draft in drafts]


def contribute(
    db: Connection,
    part: Part,
    learned_from: Sequence[SourceState],
    drafts: Sequence[Prepared],
    unjudged: Collection[str] = (),
) -> JobResult:
    """Make `drafts` all that these sources teach, in place of whatever they taught before."""
    source_ids = [source.id for source in learned_from]
    forms = sources.with_identities(db, part.workspace, [s.identity for s in learned_from])
    replaced = [form.id for form in forms if form.replaced_by]
    # What is learned again word for word keeps its place, and so decides the same wording.
    before = contributions.drawing_on(db, [s.id for s in learned_from if s.learned_at])
    taught = [prepared.draft for prepared in drafts]
    same = {its.seq: its.draft for its in before if not its.withdrawn_by and its.draft in taught}
    touched = contributions.withdraw(
        db, part.job_id, learned_from=source_ids, citing=replaced, keeping=list(same)
    )

    created = []
    for prepared in drafts:
        draft = prepared.draft
        if draft in same.values():
            continue
        contribution = Contribution(part.job_id, draft)
        repeated = find_repeated(db, part.workspace, prepared, unjudged)
        # Drafts that are to be composed together agree on an id beforehand.
        memory_id = repeated or (draft.same_as if draft.observed else None) or new_id()
        contributions.insert(
            db, part.workspace, memory_id, contribution, repeat_key(draft), source_ids
        )
        if repeated:
            touched.append(memory_id)
        elif derive_new(db, part.workspace, memory_id, contribution, prepared.embedded):
            created.append(memory_id)

    result = JobResult(created=created)
    for old in memories.load(db, part.workspace, sorted(set(touched))):
        if derive_again(db, old, job_id=part.job_id) and old.memory.id not in created:
            _listing(db, old, result).append(old.memory.id)
    return result


def _listing(db: Connection, old: Stored, result: JobResult) -> list[str]:
    """A composed memory is news only from when it has enough behind it to be served."""
    is_waiting = old.memory.status == "retired" and old.memory.support and not old.edits
    if not (is_waiting and is_composed(old.memory.metadata)):
        return result.updated
    holds = memories.get(db, old.memory.workspace, old.memory.id).memory.status != "retired"
    return result.created if holds else []
