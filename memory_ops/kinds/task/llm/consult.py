"""Gathering what the LLM needs to know of the workspace, and asking it about one task's runs."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.index.base import Scope
from memory_ops.jobs.sources import WAIT_FOR_OTHER_PART_SECONDS
from memory_ops.jobs.work import Deferred, Work
from memory_ops.kinds.task.attempt import Learned, attempt_of
from memory_ops.kinds.task.llm.distil import distil
from memory_ops.kinds.task.llm.judge import Judge, StoredLesson
from memory_ops.kinds.task.llm.material import Subject
from memory_ops.kinds.task.llm.playbooks import playbooks_for
from memory_ops.kinds.task.llm.selection import to_read
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.tool.catalog import catalog_of
from memory_ops.ledger import index_state, memories, review, sources
from memory_ops.ledger.sources import SourceState
from memory_ops.llm.window import Window
from memory_ops.memories.search import search
from memory_ops.models.jobs import Skip
from memory_ops.models.vectors import MemoryKey

_SEARCHED = 12
_SIMILAR_LESSONS = 3
_MOST_UNJUDGED = 200


class Consultation:
    """One part's use of the LLM."""

    def __init__(self, work: Work, writer: Window) -> None:
        self._engine, self._workspace, self._writer = work.engine, work.part.workspace, writer
        self._flow = work.engine.settings.flows.trajectories
        reviewer = work.window(self._flow.judge_lessons)
        self._judge = Judge(reviewer, self._similar) if reviewer else None
        self._last_seq: int | None = None
        self._unindexed: list[str] = []
        self._unserved: list[MemoryKey] = []
        self._shown: set[str] = set()
        self._read: set[str] = set()
        self.earlier: list[SourceState] = []
        """The attempts that the new ones were compared with."""

    def learn(self, states: Sequence[SourceState], runs: Sequence[ParsedAttempt]) -> Learned:
        workspace, threshold = self._workspace, self._engine.settings.task.success_threshold
        with self._engine.ledger.read() as db:
            self.earlier = self._to_compare_with(db, states[0])
            contents = sources.contents(db, workspace, [its.id for its in self.earlier])
            earlier = [
                ParsedAttempt(attempt_of(its, contents[its.id], earlier=True))
                for its in self.earlier
                if its.id in contents
            ]
            forms = sources.with_identities(db, workspace, [its.identity for its in states])
            joining = runs if self._flow.extract.enabled else []
            playbooks = playbooks_for(db, workspace, joining, threshold, {f.id for f in forms})
            transcripts, waiting = to_read([*runs, *earlier], playbooks, threshold)
            if not waiting:
                return Learned()
            catalog = catalog_of(db, workspace, [run.attempt.trajectory for run in runs])
        editable = playbooks if self._flow.edit_playbooks.enabled else []
        subject = Subject(transcripts, editable, catalog, threshold)
        self._read = {each.run.attempt.source_id for each in waiting}
        return distil(subject, waiting, self._flow, self._writer, self._judge)

    def explained(self, idle: Skip) -> Skip:
        """Code's reason why a run taught nothing is not the whole one if the LLM read it."""
        detail = "Neither code nor the LLM drew a lesson from it."
        return idle.model_copy(update={"detail": detail}) if idle.source_id in self._read else idle

    def unseen(self, db: Connection) -> set[str]:
        """The lessons that the index could not yet show the judge."""
        if self._last_seq is None:
            return set()
        newer = memories.created_after(db, self._workspace, self._last_seq, _MOST_UNJUDGED)
        return {*self._unindexed, *newer} - self._shown

    def _to_compare_with(self, db: Connection, first: SourceState) -> list[SourceState]:
        """The later of two attempts does the comparing, so it is done once however they race."""
        if first.task_id is None:
            return []
        before = (db, self._workspace, first.task_id, first.seq)
        if self._flow.judge_outcomes.enabled and sources.verdict_pending_before(*before):
            raise Deferred(delay=WAIT_FOR_OTHER_PART_SECONDS)
        return sources.best_and_worst_before(*before)

    def _similar(self, text: str) -> list[StoredLesson]:
        """In their whole wording: one that is still private becomes common by being repeated."""
        if self._last_seq is None:
            with self._engine.ledger.read() as db:
                self._last_seq = memories.last_seq(db, self._workspace)
                self._unindexed = index_state.pending_in(db, self._workspace, _MOST_UNJUDGED)
                unserved = review.unserved_lessons(db, self._workspace, _MOST_UNJUDGED)
            self._unserved = [MemoryKey(self._workspace, id_) for id_ in unserved]
        scope = Scope([self._workspace], ["task"])
        found = search(self._engine, text, scope, _SEARCHED, besides=self._unserved)
        found = [each for each in found if each.fields.author != "extractive"]
        found.sort(key=lambda candidate: (candidate.cosine or 0, candidate.bm25), reverse=True)
        wordings = [(each.memory.id, each.private or each.memory) for each in found]
        lessons = [StoredLesson(id_, its.when_to_use, its.content) for id_, its in wordings]
        self._shown.update(lesson.id for lesson in lessons[:_SIMILAR_LESSONS])
        return lessons[:_SIMILAR_LESSONS]
