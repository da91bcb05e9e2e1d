"""Running a part that holds attempts at one task."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from memory_ops.jobs.sources import Taken, check_unchanged, forms_of, skip, take_sources
from memory_ops.jobs.work import Commit, Work
from memory_ops.kinds.task.attempt import Learned, attempt_of
from memory_ops.kinds.task.calls import read_calls, store_calls
from memory_ops.kinds.task.environment.drafts import without_idle_drafts
from memory_ops.kinds.task.errors.placing import with_gone_tools_placed
from memory_ops.kinds.task.exchanges import exchange_of
from memory_ops.kinds.task.extract import extract, nothing_to_learn
from memory_ops.kinds.task.llm.consult import Consultation
from memory_ops.kinds.task.playbooks.placing import placed
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.composing import compose_now
from memory_ops.memories.contribute import contribute, prepare
from memory_ops.memories.generations import live_generation
from memory_ops.models.jobs import JobResult, Skip

_PUT_OFF = Skip(
    reason="still_growing",
    detail="Its calls count now. Its lessons are brought up to date when the run has gone quiet.",
)


_CommitLessons = Callable[[Connection, Sequence[SourceState]], JobResult]
"""It is given every form of the part's runs, and of those that they were compared with."""


def learn_attempts(work: Work) -> Commit:
    engine, part = work.engine, work.part
    writer = work.window(engine.settings.flows.trajectories.write_lessons)
    llm = Consultation(work, writer) if writer else None
    if llm:
        live_generation(engine)  # an index that doesn't fit must fail the part before it is paid
    taken = take_sources(work)
    due = [] if part.input.get("put_off") else taken.states
    runs = {run.id: ParsedAttempt(attempt_of(run, taken.contents[run.id])) for run in due}
    # The calls come first, so that an embedder that fails does so before the LLM is paid.
    calls = read_calls(work, taken, runs)
    commit_lessons = _learn(work, llm, taken, list(runs.values())) if runs else None

    def commit(db: Connection) -> JobResult:
        forms = forms_of(db, part, [*taken.stored, *(llm.earlier if llm else ())])
        if commit_lessons:
            result = commit_lessons(db, forms)
        else:
            result = JobResult(skipped=taken.skipped + [skip(_PUT_OFF, run.id) for run in taken])
        compose_now(db, part, [run.id for run in taken.stored if run.learned_at])
        store_calls(db, part, calls, forms)
        return result

    return commit


def _learn(
    work: Work, llm: Consultation | None, taken: Taken, runs: Sequence[ParsedAttempt]
) -> _CommitLessons:
    engine, part, flow = work.engine, work.part, work.engine.settings.flows.trajectories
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

    def commit(db: Connection, forms: Sequence[SourceState]) -> JobResult:
        check_unchanged([*taken, *(llm.earlier if llm else ())], forms)
        drafts = placed(db, part.workspace, prepared)
        drafts = with_gone_tools_placed(db, part.workspace, drafts)
        drafts = without_idle_drafts(db, part.workspace, drafts)
        unseen = llm.unseen(db) if llm else ()
        result, accounted = contribute(db, part, taken.states, forms, drafts, unseen)
        sources.mark_learned(db, part.workspace, [run.id for run in taken], learned.judged_scores)
        accounted.update(each.source_id for each in learned.skipped if each.source_id)
        if others := [run.id for run in taken if run.id not in accounted]:
            accounted |= contributions.heeded(db, others)
        idle = [run for run in runs if run.attempt.source_id not in accounted]
        result.skipped = taken.skipped + learned.skipped
        reasons = [nothing_to_learn(run, settings) for run in idle]
        result.skipped += map(llm.explained, reasons) if llm else reasons
        return result

    return commit
