"""Running a part that draws facts from a piece of a conversation."""

from sqlalchemy import Connection

from memory_ops.jobs.sources import skip
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.kinds.personal.compare import Comparison
from memory_ops.kinds.personal.extract import extract
from memory_ops.kinds.personal.forgotten import keep_forgotten
from memory_ops.kinds.personal.pieces import take_piece
from memory_ops.kinds.personal.store import Entry, store
from memory_ops.memories.contribute import prepare
from memory_ops.memories.generations import live_generation
from memory_ops.models.jobs import JobResult, Skip

_NO_FACTS = Skip(reason="nothing_to_learn", detail="The LLM found no fact worth keeping.")
_ECHO = Skip(reason="echo", detail="A fact's quote is recalled memory, not the user's own words.")
_MOST_COMPARISONS = 3


def learn_facts(work: Work) -> Commit:
    engine, part, flow = work.engine, work.part, work.engine.settings.flows.conversations
    finder = work.window(flow.find_facts)
    comparer = work.window(flow.compare_facts) if finder else None
    passage = take_piece(work, "facts")
    if finder is None or isinstance(passage, Skip):
        return lambda db: JobResult()  # the piece's other part reports on it

    live_generation(engine)  # an index that doesn't fit must fail the part before the LLM is paid
    facts, skipped = extract(passage, finder)
    prepared = prepare(engine, [fact.draft for fact in facts])
    entries = [Entry(f.said, each, f.claim) for f, each in zip(facts, prepared, strict=True)]

    comparison = Comparison(part.workspace, passage, entries)
    # Only facts that another worker stores during one comparison call for the next.
    for _ in range(_MOST_COMPARISONS):
        with engine.ledger.read() as db:
            pairs = comparison.open_pairs(db)
        if not pairs or not comparer:
            break
        comparison.judge(pairs, comparer)

    def commit(db: Connection) -> JobResult:
        if comparison.open_pairs(db) and comparer:
            raise Deferred
        result = store(db, part, passage, "facts", comparison.entries())
        changed = keep_forgotten(db, part.workspace, result.created)
        result.updated = sorted({*result.updated, *changed} - set(result.created))
        source_id = passage.piece.source_id
        result.skipped = skipped + [skip(_ECHO, source_id)] * comparison.echoes
        if not facts and not skipped and any(said.is_statement for said in passage.messages):
            result.skipped = [skip(_NO_FACTS, source_id)]
        return result

    return commit
