"""Making sure that one part at a time learns a source, and that it is learned once."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from memory_ops.jobs.work import Deferred, Work
from memory_ops.ledger import sources
from memory_ops.ledger.parts import NewPart, Part, QueueName
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.jobs import Skip

DUPLICATE = Skip(reason="duplicate", detail="This was sent before.")
REPLACED = Skip(reason="replaced", detail="A changed form of this run came after it.")
_ERASED = Skip(reason="erased", detail="The source, or a memory that it taught, has been erased.")
WAIT_FOR_OTHER_PART_SECONDS = 1.0


@dataclass(frozen=True)
class Taken:
    states: list[SourceState]
    skipped: list[Skip]
    stored: list[SourceState]
    """All the part's sources that are still there, taken or not."""
    contents: dict[str, dict[str, Any]]
    """Of all that aren't replaced."""

    def __iter__(self) -> Iterator[SourceState]:
        return iter(self.states)


def skip(why: Skip, source_id: str) -> Skip:
    return why.model_copy(update={"source_id": source_id})


def sources_part(
    kind: str,
    queue: QueueName,
    its_sources: Sequence[NewSource | SourceState],
    *,
    again: bool = False,
) -> NewPart:
    """`again` has the part learn even the sources that have been learned before."""
    return NewPart(kind, queue, {"sources": [source.id for source in its_sources], "again": again})


def part_ids(parts: Sequence[NewPart]) -> dict[str, str]:
    """The part that learns each source."""
    return {source_id: part.id for part in parts for source_id in part.input["sources"]}


def is_duplicate(source: NewSource | SourceState, queued: Container[str]) -> bool:
    """Not if its first job failed, was cancelled or is still running: calling it a duplicate
    would report success for lessons that nobody can retrieve."""
    return source.id in queued or (isinstance(source, SourceState) and source.learned)


def take_sources(work: Work) -> Taken:
    """The part's sources that are still to be learned, which no other part will now touch."""
    part, ledger = work.part, work.engine.ledger
    with ledger.read() as db:
        taken = _sort_out(db, part)
    # A source that is a running part's stays its own, so only taking one over needs the lock.
    if any(source.part_id != part.id for source in taken):
        with ledger.write(part.workspace) as db:
            taken = _sort_out(db, part)
            sources.assign(db, part.workspace, [source.id for source in taken], part.id)
    return taken


def _sort_out(db: Connection, part: Part) -> Taken:
    states, contents = sources.with_contents(db, part.workspace, part.input["sources"])
    stored = {its.id: its for its in states}
    wanted, skipped = [], [skip(_ERASED, i) for i in part.input["sources"] if i not in stored]
    for source in stored.values():
        if source.sealed:
            skipped.append(skip(_ERASED, source.id))
        elif source.replaced_by:
            skipped.append(skip(REPLACED, source.id))
        elif source.being_learned and source.part_id != part.id:
            raise Deferred(delay=WAIT_FOR_OTHER_PART_SECONDS)
        elif source.learned and not part.input["again"]:
            skipped.append(skip(DUPLICATE, source.id))
        else:
            wanted.append(source)
    return Taken(wanted, skipped, states, contents)


def forms_of(db: Connection, part: Part, its_sources: Iterable[SourceState]) -> list[SourceState]:
    """These sources as they stand now, with their earlier and later forms."""
    identities = sorted({source.identity for source in its_sources})
    return sources.with_identities(db, part.workspace, identities)


def replaced_among(
    forms: Iterable[SourceState], its_sources: Iterable[SourceState]
) -> list[SourceState]:
    """The forms of these sources that are no longer current."""
    identities = {source.identity for source in its_sources}
    return [form for form in forms if form.replaced_by and form.identity in identities]


def check_unchanged(used: Sequence[SourceState], forms: Sequence[SourceState]) -> None:
    """Start over if a source was replaced, rescored or erased while the part worked with it."""
    current = {(form.id, form.score) for form in forms if not form.replaced_by}
    if not {(source.id, source.score) for source in used} <= current:
        raise Deferred
