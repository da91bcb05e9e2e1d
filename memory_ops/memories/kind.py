"""What a kind of memory offers the rest of Remq."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.handler import Handler
from memory_ops.jobs.work import Commit, Work
from memory_ops.ledger import memories
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import NewPart, Part, others_to_commit
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.composing import compose_for_job
from memory_ops.memories.derive import derive_again
from memory_ops.memories.indexing import index_result
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.record_type import RecordType
from memory_ops.models.errors import CallerError
from memory_ops.models.jobs import Job, JobResult, Removed, Skip
from memory_ops.models.memories import Memory
from memory_ops.models.retrieval import RetrievalRequest


class Erasing(Protocol):
    """An erasure, while its transaction is open."""

    engine: Engine
    db: Connection
    workspace: str
    job_id: str
    removed: Removed
    deleted: set[str]
    updated: set[str]
    skipped: list[Skip]

    def delete_memories(self, ids: Collection[str]) -> None: ...

    def drop_text_edits(self, stored: Stored) -> None: ...

    def cut_history(self, memory_id: str) -> None: ...

    def clear_jobs(self, ids: Collection[str]) -> None: ...

    def drop_imports(self, naming: Collection[str]) -> None: ...


@dataclass(frozen=True)
class Reverting:
    """A revert, once the job's contributions are withdrawn. Kinds add to `result` and `parts`."""

    db: Connection
    workspace: str
    job: Job
    by: str
    """The id of the revert's own job."""
    result: JobResult
    aside: Sequence[SourceState] = ()
    """The sources that went with the job."""
    current_again: Sequence[SourceState] = ()
    """The earlier forms that those had replaced."""
    handed_over: Sequence[SourceState] = ()
    """The sources that stay, since a later job sent them too."""
    parts: list[NewPart] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)
    """The memories that it bears on, changed or not."""


class Piece(NamedTuple):
    """What a contribution was learned from, where that is less than its whole source."""

    key: object
    replaced_by: str | None
    """The source that holds its later form."""


class Kind:
    """The defaults suit a kind whose memories are all that it stores.

    Those are indexed, edited, reverted, erased and exported with no help from it. So are the
    rows of its own tables when their workspace goes.
    """

    name: str

    handlers: Mapping[str, Handler] = {}
    """By the kind of part that each runs."""

    periodic_tasks: Sequence[Callable[[Engine], None]] = ()
    """Every worker process calls these at each sweep, so each is cheap and safe to race."""

    irreversible: Mapping[str, str] = {}
    """The kinds of job that can't be reverted, each with the reason."""

    records_before_memories: Sequence[RecordType] = ()
    """What an export holds of its tables, in order. These may refer to sources."""

    records_after_memories: Sequence[RecordType] = ()
    """And these to memories too."""

    def is_wanted(self, request: RetrievalRequest) -> bool:
        """By a request that names no kinds."""
        return True

    def recall(self, question: Question) -> Iterator[Ranked] | None:
        """Best first, and on past `top_k`. None if the question isn't one for this kind."""
        return question.distinct(question.nearest(self.name))

    def render(self, memory: Memory) -> str:
        """As a prompt shows it."""
        when, text = memory.when_to_use.strip(), memory.content.strip()
        return text if when == text else f"When: {when}\n{text}"

    def check_metadata(self, metadata: Mapping[str, Any], field: str, old: Memory | None) -> None:
        """Refuse what a person wrote, for a new memory or over `old`, if the kind can't use it."""

    def catch_up(self, engine: Engine, part: Part) -> None:
        """A part of any kind has been committed: derive what must be there when its job ends."""

    def relearn(self, engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
        return []

    def derive(self, db: Connection, rows: Sequence[Stored], job_id: str | None) -> JobResult:
        """Derive some of a workspace's memories again, and any that depend on them."""
        return JobResult(updated=[r.memory.id for r in rows if derive_again(db, r, job_id=job_id)])

    def reword(self, db: Connection, stored: Stored) -> None:
        """Derive a learned memory's shared text again, for its workspace's present settings."""

    def embed_again(self, work: Work, dimensions: int) -> None:
        """Make the vectors that it keeps outside the index, as that is rebuilt."""

    def erase(self, erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
        """Delete what its tables hold of these sources, and of the user if one is being erased."""

    def erase_memories(self, erasure: Erasing, ids: Collection[str]) -> None:
        """Delete what it keeps beside these memories, which may be of any kind."""

    def erase_wording(self, erasure: Erasing, user: str, ids: Collection[str]) -> None:
        """Delete what it wrote about the user from these memories, which have lost words."""

    def erase_quoted_blocks(self, erasure: Erasing) -> None:
        """Clear its tables of the blocks of recalled memory that 0.1.0 stored."""

    def set_aside(self, db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
        """A revert is taking these sources back: undo what they did to earlier ones."""

    def pieces(self, db: Connection, workspace: str, ids: Collection[str]) -> dict[int, Piece]:
        """For the contributions of these memories, by number."""
        return {}

    def withdraw_runs(self, db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
        """An import has brought later forms of these runs: take back what it keeps of them."""

    def revert(self, engine: Engine, revert: Reverting) -> None:
        """Take back what the job, which may be of any kind, did to its tables."""


def kinds_of(engine: Engine) -> list[Kind]:
    return [kind for kind in engine.kinds if isinstance(kind, Kind)]


def kind_named(engine: Engine, name: str, field: str = "kind") -> Kind:
    known = {kind.name: kind for kind in kinds_of(engine)}
    if name not in known:
        raise CallerError(f"{field}: must be one of {', '.join(known)}", field=field)
    return known[name]


def derive_memories(
    engine: Engine, db: Connection, workspace: str, ids: Collection[str], job_id: str | None
) -> JobResult:
    """Call it after withdrawing contributions or changing a status, and index what it returns."""
    stored, result = memories.load(db, workspace, sorted(ids)), JobResult()
    for kind in kinds_of(engine):
        if rows := [row for row in stored if row.memory.kind == kind.name]:
            derived = kind.derive(db, rows, job_id)
            result.created += derived.created
            result.updated += derived.updated
    return result


def learning(prepare: Callable[[Work], Commit]) -> Handler:
    """The handler of a part whose memories can be retrieved once it has succeeded."""
    return Handler(prepare, _finish)


def catch_up(engine: Engine, part: Part) -> None:
    for kind in kinds_of(engine):
        kind.catch_up(engine, part)


def _finish(engine: Engine, part: Part, result: JobResult) -> None:
    for_whole_job = _is_left_to(engine, part)
    if for_whole_job:
        compose_for_job(engine, part)
    index_result(engine, part, result, for_whole_job=for_whole_job)
    catch_up(engine, part)


def _is_left_to(engine: Engine, part: Part) -> bool:
    """Whether its job's commits may have put work off, and no later one will see to that."""
    if part.is_first_claim and not part.among_others:
        return False
    with engine.ledger.read() as db:
        return not others_to_commit(db, part)
