"""Task memory, as the rest of Remq sees it."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.handler import Handler, committed_with_its_job
from memory_ops.kinds.task import rescore, submit
from memory_ops.kinds.task.learn import learn_attempts
from memory_ops.kinds.task.playbooks import compose  # noqa: F401 - it registers itself
from memory_ops.kinds.task.recall import lessons_for
from memory_ops.kinds.task.revert import revert_runs
from memory_ops.kinds.task.rewording import reword_lesson
from memory_ops.kinds.task.spans.learn import drop_old_spans, erase_spans, learn_traces
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import NewPart
from memory_ops.memories.kind import Erasing, Kind, Reverting, learning
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked


class TaskKind(Kind):
    name = "task"
    handlers: Mapping[str, Handler] = {
        "attempts": learning(learn_attempts),
        rescore.KIND: learning(committed_with_its_job),
    }
    periodic_tasks = (submit.learn_quiet_runs, learn_traces, drop_old_spans)
    irreversible: Mapping[str, str] = {rescore.KIND: "a score isn't reverted: report the right one"}

    def recall(self, question: Question) -> Iterator[Ranked]:
        return lessons_for(question)

    def relearn(self, engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
        return submit.relearn_parts(engine, db, workspace)

    def reword(self, db: Connection, stored: Stored) -> None:
        reword_lesson(db, stored)

    def erase(self, erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
        erase_spans(erasure, source_ids, user)

    def revert(self, engine: Engine, revert: Reverting) -> None:
        revert_runs(engine, revert)
