"""Running a part that holds attempts at one task."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from memory_ops.index.base import Scope
from memory_ops.jobs.sources import WAIT_FOR_OTHER_PART_SECONDS, check_unchanged, skip, take_sources
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.kinds.task.attempt import Attempt, Learned
from memory_ops.kinds.task.attribution import BY_CODE, attributed
from memory_ops.kinds.task.environment.drafts import without_idle_drafts
from memory_ops.kinds.task.errors.placing import with_gone_tools_placed
from memory_ops.kinds.task.exchanges import exchange_of
from memory_ops.kinds.task.extract import extract, nothing_to_learn
from memory_ops.kinds.task.llm.distil import distil
from memory_ops.kinds.task.playbooks.placing import placed
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import index_state, memories, sources
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.contribute import contribute, prepare
from memory_ops.memories.generations import live_generation
from memory_ops.memories.search import search
from memory_ops.models.jobs import JobResult, Skip
from memory_ops.models.memories import Memory
from memory_ops.models.sources import Trajectory

_SIMILAR_LESSONS = 3
_MOST_UNJUDGED = 200
_PUT_OFF = Skip(
    reason="still_growing",
    detail="Its calls count now. Its lessons are brought up to date when the run has gone quiet.",
)


def learn_attempts(work: Work) -> Commit:
    engine, part, flow = work.engine, work.part, work.engine.settings.flows.trajectories
    writer = work.window(flow.write_lessons)
    reviewer = work.window(flow.judge_lessons) if writer else None
    live_generation(engine)  # an index that doesn't fit must fail the part before the LLM is paid
    is_put_off = bool(part.input.get("put_off"))
    taken = take_sources(work, read=not is_put_off)
    if not taken.states:
        return lambda db: JobResult(skipped=taken.skipped)
    if is_put_off:
        put_off = [skip(_PUT_OFF, run.id) for run in taken]
        return lambda db: JobResult(skipped=taken.skipped + put_off)

    judging = writer is not None and flow.judge_outcomes.enabled
    with engine.ledger.read() as db:
        earlier = _to_compare_with(db, part.workspace, taken.states, judging) if writer else []
        contents = taken.contents | sources.contents(db, part.workspace, [s.id for s in earlier])
    attempts = [_attempt(run, contents[run.id], earlier=False) for run in taken]
    runs, settings = list(map(ParsedAttempt, attempts)), engine.settings.task

    stored = _StoredLessons(work)
    if writer is None:
        kept = ((run, exchange_of(run, settings.success_threshold, BY_CODE)) for run in runs)
        learned = Learned([attributed(draft, [run]) for run, draft in kept if draft])
    else:
        attempts = [*(_attempt(run, contents[run.id], earlier=True) for run in earlier), *attempts]
        learned = distil(attempts, settings, flow, writer, reviewer, stored.similar)
    found = []
    for run in runs if flow.extract.enabled or writer is None else []:
        score = learned.judged_scores.get(run.attempt.source_id, run.attempt.score)
        found += extract(run, score, settings)
    prepared = prepare(engine, [*found, *learned.drafts])

    def commit(db: Connection) -> JobResult:
        check_unchanged(db, part, [*earlier, *taken])
        drafts = placed(db, part.workspace, prepared)
        drafts = with_gone_tools_placed(db, part.workspace, drafts)
        drafts = without_idle_drafts(db, part.workspace, drafts)
        result = contribute(db, part, taken.states, drafts, stored.unseen(db))
        sources.mark_learned(db, part.workspace, [run.id for run in taken], learned.judged_scores)
        accounted = {evidence.source_id for each in drafts for evidence in each.draft.evidence}
        accounted.update(each.source_id for each in learned.skipped if each.source_id)
        idle = [run for run in runs if run.attempt.source_id not in accounted]
        result.skipped = taken.skipped + learned.skipped
        result.skipped += [nothing_to_learn(run, settings) for run in idle]
        return result

    return commit


def _to_compare_with(
    db: Connection, workspace: str, runs: Sequence[SourceState], judging: bool
) -> list[SourceState]:
    """The later of two attempts does the comparing, so it is done once however they race."""
    first = runs[0]
    if first.task_id is None:
        return []
    if judging and sources.verdict_pending_before(db, workspace, first.task_id, first.seq):
        raise Deferred(delay=WAIT_FOR_OTHER_PART_SECONDS)
    return [
        other
        for other in sources.best_and_worst_before(db, workspace, first.task_id, first.seq)
        if any(run.score != other.known_score for run in runs)
    ]


def _attempt(run: SourceState, content: dict[str, Any], *, earlier: bool) -> Attempt:
    trajectory = Trajectory(
        **content, score=run.score, task_id=run.task_id, user=run.user, time=run.time
    )
    return Attempt(run.id, trajectory, run.known_score if earlier else run.score, earlier)


class _StoredLessons:
    """Shows the judge what is stored, and remembers what the index could not yet show it."""

    def __init__(self, work: Work) -> None:
        self._engine, self._workspace = work.engine, work.part.workspace
        self._last_seq: int | None = None
        self._unindexed: list[str] = []
        self._shown: set[str] = set()

    def similar(self, text: str) -> list[Memory]:
        if self._last_seq is None:
            with self._engine.ledger.read() as db:
                self._last_seq = memories.last_seq(db, self._workspace)
                self._unindexed = index_state.pending_in(db, self._workspace, _MOST_UNJUDGED)
        found = search(self._engine, text, Scope([self._workspace], ["task"]), _SIMILAR_LESSONS)
        found.sort(key=lambda candidate: (candidate.cosine or 0, candidate.bm25), reverse=True)
        lessons = [candidate.memory for candidate in found[:_SIMILAR_LESSONS]]
        self._shown.update(lesson.id for lesson in lessons)
        return lessons

    def unseen(self, db: Connection) -> set[str]:
        if self._last_seq is None:
            return set()
        newer = memories.created_after(db, self._workspace, self._last_seq, _MOST_UNJUDGED)
        return {*self._unindexed, *newer} - self._shown
