"""Running a part that holds attempts at one task."""

from sqlalchemy import Connection

from memory_ops.jobs.sources import check_unchanged, skip, take_sources
from memory_ops.jobs.work import Commit, Work
from memory_ops.kinds.task.attempt import Learned, attempt_of
from memory_ops.kinds.task.environment.drafts import without_idle_drafts
from memory_ops.kinds.task.errors.placing import with_gone_tools_placed
from memory_ops.kinds.task.exchanges import exchange_of
from memory_ops.kinds.task.extract import extract, nothing_to_learn
from memory_ops.kinds.task.llm.consult import Consultation
from memory_ops.kinds.task.playbooks.placing import placed
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions, sources
from memory_ops.memories.contribute import contribute, prepare
from memory_ops.memories.generations import live_generation
from memory_ops.models.jobs import JobResult, Skip

_PUT_OFF = Skip(
    reason="still_growing",
    detail="Its calls count now. Its lessons are brought up to date when the run has gone quiet.",
)


def learn_attempts(work: Work) -> Commit:
    engine, part, flow = work.engine, work.part, work.engine.settings.flows.trajectories
    writer = work.window(flow.write_lessons)
    llm = Consultation(work, writer) if writer else None
    live_generation(engine)  # an index that doesn't fit must fail the part before the LLM is paid
    is_put_off = bool(part.input.get("put_off"))
    taken = take_sources(work, read=not is_put_off)
    if not taken.states:
        return lambda db: JobResult(skipped=taken.skipped)
    if is_put_off:
        put_off = [skip(_PUT_OFF, run.id) for run in taken]
        return lambda db: JobResult(skipped=taken.skipped + put_off)

    runs = [ParsedAttempt(attempt_of(run, taken.contents[run.id])) for run in taken]
    settings = engine.settings.task
    if llm is None:
        kept = (exchange_of(run, settings.success_threshold) for run in runs)
        learned = Learned(list(filter(None, kept)))
    else:
        learned = llm.learn(taken.states, runs)
    found = []
    for run in runs if flow.extract.enabled or llm is None else []:
        score = learned.judged_scores.get(run.attempt.source_id, run.attempt.score)
        found += extract(run, score, settings)
    prepared = prepare(engine, [*found, *learned.drafts])

    def commit(db: Connection) -> JobResult:
        check_unchanged(db, part, [*taken, *(llm.earlier if llm else ())])
        drafts = placed(db, part.workspace, prepared)
        drafts = with_gone_tools_placed(db, part.workspace, drafts)
        drafts = without_idle_drafts(db, part.workspace, drafts)
        result = contribute(db, part, taken.states, drafts, llm.unseen(db) if llm else ())
        sources.mark_learned(db, part.workspace, [run.id for run in taken], learned.judged_scores)
        accounted = contributions.heeded(db, [run.id for run in taken])
        accounted.update(each.source_id for each in learned.skipped if each.source_id)
        idle = [run for run in runs if run.attempt.source_id not in accounted]
        result.skipped = taken.skipped + learned.skipped
        reasons = [nothing_to_learn(run, settings) for run in idle]
        result.skipped += map(llm.explained, reasons) if llm else reasons
        return result

    return commit
