"""Storing what a part has learned."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.sources import replaced_among
from memory_ops.ledger import compose_pending, contributions, memories
from memory_ops.ledger.contributions import Contribution
from memory_ops.ledger.memories import Embedded, Stored
from memory_ops.ledger.parts import Part
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.composers import is_composed
from memory_ops.memories.composing import may_wait
from memory_ops.memories.derive import derive_again, derive_new
from memory_ops.memories.repeats import Prepared, find_repeated, repeat_key
from memory_ops.memories.search_text import dense_text
from memory_ops.memories.vectors import embed
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import JobResult
from memory_ops.models.memories import Memory


def prepare(engine: Engine, drafts: Sequence[Draft]) -> list[Prepared]:
    """A composed memory gets its vector when it is indexed, since its words are not yet known."""
    texts = [dense_text(d.when_to_use, d.content, [d.cue]) for d in drafts if not d.observed]
    made, none = iter(embed(engine.embedder, texts)), Embedded(engine.embedder.model, None)
    return [Prepared(draft, none if draft.observed else next(made)) for draft in drafts]


class Contributed(NamedTuple):
    result: JobResult
    heeded: set[str]
    """Sources that are now known to stand behind an active memory. There may be more."""


def contribute(
    db: Connection,
    part: Part,
    learned_from: Sequence[SourceState],
    forms: Sequence[SourceState],
    drafts: Sequence[Prepared],
    unjudged: Collection[str] = (),
) -> Contributed:
    """Make `drafts` all that these sources teach, in place of what any of their forms taught."""
    workspace, source_ids = part.workspace, [source.id for source in learned_from]
    kept, weakened = _withdraw_earlier(db, part, learned_from, forms, drafts)
    new = [prepared for prepared in drafts if prepared.draft not in kept]
    # Drafts that are to be composed together agree on an id beforehand.
    agreed = {its.draft.same_as for its in new if its.draft.observed and its.draft.same_as}
    stored = {its.memory.id: its for its in memories.load(db, workspace, sorted(agreed))}

    result, active = JobResult(), set[str]()
    added: defaultdict[str, dict[int, Draft]] = defaultdict(dict)
    touched = set(weakened)
    for prepared in new:
        draft, contribution = prepared.draft, Contribution(part.job_id, prepared.draft)
        if draft.observed and (memory_id := draft.same_as):
            is_repeat = memory_id in stored or memory_id in added
        else:
            repeated = find_repeated(db, workspace, prepared, unjudged)
            memory_id, is_repeat = repeated or new_id(), repeated is not None
        key = repeat_key(draft)
        seq = contributions.insert(db, workspace, memory_id, contribution, key, source_ids)
        added[memory_id][seq] = draft
        if is_repeat:
            touched.add(memory_id)
        elif derive_new(db, workspace, memory_id, contribution, prepared.embedded):
            result.created.append(memory_id)
            active.add(memory_id)

    others = memories.load(db, workspace, sorted(touched - stored.keys()))
    stored |= {its.memory.id: its for its in others}
    for memory_id in sorted(touched & stored.keys()):
        old = stored[memory_id]
        if memory_id not in weakened and may_wait(part, old):
            compose_pending.mark(db, workspace, memory_id, min(added[memory_id]))
            changed: Memory | None = old.memory
        else:
            changed = derive_again(db, old, job_id=part.job_id)
        if changed and memory_id not in result.created:
            _listing(old, changed, result).append(memory_id)
        (active.add if (changed or old.memory).status == "active" else active.discard)(memory_id)
    behind = (draft for memory_id in active for draft in added[memory_id].values())
    return Contributed(result, {its.source_id for draft in behind for its in draft.evidence})


def _withdraw_earlier(
    db: Connection,
    part: Part,
    learned_from: Sequence[SourceState],
    forms: Sequence[SourceState],
    drafts: Sequence[Prepared],
) -> tuple[list[Draft], list[str]]:
    """Returns the drafts that are stored already, and the memories that have lost something."""
    replaced = [form.id for form in replaced_among(forms, learned_from)]
    ids = {source.id for source in learned_from}
    learned = [form.id for form in forms if form.learned_at and form.id in ids]
    if not (replaced or learned) and all(its.job_id == part.job_id for its in learned_from):
        return [], []
    # What is learned again word for word keeps its place, and so decides the same wording.
    before, taught = contributions.drawing_on(db, learned), [each.draft for each in drafts]
    same = {its.seq: its.draft for its in before if not its.withdrawn_by and its.draft in taught}
    hit = contributions.withdraw(
        db, part.job_id, learned_from=sorted(ids), citing=replaced, keeping=list(same)
    )
    return list(same.values()), hit


def _listing(old: Stored, new: Memory, result: JobResult) -> list[str]:
    """A composed memory is news only from when it has enough behind it to be served."""
    is_waiting = old.memory.status == "retired" and old.memory.support and not old.edits
    if not (is_waiting and is_composed(old.memory.metadata)):
        return result.updated
    return result.created if new.status != "retired" else []
