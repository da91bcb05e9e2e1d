"""Tool memory, as the rest of Remq sees it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.handler import Handler, committed_with_its_job
from memory_ops.jobs.work import Work
from memory_ops.kinds.tool import transfer, vectors
from memory_ops.kinds.tool.catalog import forget_stored_runs
from memory_ops.kinds.tool.checks import schedule as rule_jobs
from memory_ops.kinds.tool.checks.withdraw import revert_rules
from memory_ops.kinds.tool.checks.written import check_metadata
from memory_ops.kinds.tool.erasure import (
    erase_calls,
    erase_guides,
    erase_quoted_blocks,
    erase_rules,
)
from memory_ops.kinds.tool.guides import submit as guide_jobs
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.guides.read import guides_for
from memory_ops.kinds.tool.guides.schedule import update_due_guides
from memory_ops.kinds.tool.guides.update import update_guide
from memory_ops.kinds.tool.guides.withdraw import (
    reword_guide,
    withdraw_from_guides,
    withdraw_update,
)
from memory_ops.kinds.tool.ledger import former_calls, tool_calls
from memory_ops.kinds.tool.record import withdraw
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import NewPart, Part
from memory_ops.memories.derive import derive_again
from memory_ops.memories.kind import Erasing, Kind, Reverting, learning
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.search import Candidate
from memory_ops.memories.shared_text import Reader
from memory_ops.models.checks import rule_for
from memory_ops.models.memories import Memory
from memory_ops.models.quotes import origin_of
from memory_ops.models.retrieval import RetrievalRequest


class ToolKind(Kind):
    name = "tool"
    handlers: Mapping[str, Handler] = {
        vectors.PART_KIND: learning(vectors.embed_tasks),
        guide_jobs.KIND: learning(update_guide),
        rule_jobs.PART_KIND: learning(committed_with_its_job),
    }
    periodic_tasks = (update_due_guides, rule_jobs.update_overdue_rules, forget_stored_runs)
    irreversible: Mapping[str, str] = {
        vectors.PART_KIND: "this job taught nothing: it only embedded the tasks of stored calls"
    }
    records_before_memories = transfer.RECORDS

    def is_wanted(self, request: RetrievalRequest) -> bool:
        return bool(request.tools)

    def recall(self, question: Question) -> Iterator[Ranked] | None:
        """The guides of `tools`, then what people wrote about any tool that bears on the query."""
        if (tools := question.request.tools) is None:
            return super().recall(question)
        reader = Reader(origin_of(question.user) if question.user else None)
        guides = guides_for(question.engine, question.workspaces, tools, reader)
        wider = replace(question, top_k=max(question.top_k, len(guides)), floor=0)
        nearest = list(wider.nearest(self.name))
        if len(guides) > question.top_k:
            ids = [item.candidate.memory.id for item in nearest]
            guides.sort(key=lambda guide: ids.index(guide.id) if guide.id in ids else len(ids))
        named = (
            Ranked(Candidate.named(guide), None, 0, QueryWords(""), asked_for=True)
            for guide in guides
        )
        guided = {str(guide.metadata.get("tool")) for guide in guides}
        learned = (item.candidate.fields for item in nearest)
        leave_out("not_named", *(each for each in learned if each.author != "direct"))
        notes = (
            item
            for item in nearest
            if (memory := item.candidate.memory).author == "direct"
            and rule_for(memory.kind, memory.metadata) not in guided
        )
        return chain(named, question.distinct(n for n in notes if n.clears(question.floor)))

    def check_metadata(self, metadata: Mapping[str, Any], field: str, old: Memory | None) -> None:
        check_metadata(metadata, field, old)

    def catch_up(self, engine: Engine, part: Part) -> None:
        rule_jobs.catch_up(engine, part)

    def relearn(self, engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
        return rule_jobs.rule_parts(db, workspace, rule_jobs.mark_all_due(db, workspace))

    def reword(self, db: Connection, stored: Stored) -> None:
        workspace, tool = stored.memory.workspace, str(stored.memory.metadata.get("tool"))
        if stored.memory.id == memory_id_of(workspace, tool):
            reword_guide(db, workspace, tool)
        elif rule_for(self.name, stored.memory.metadata):
            derive_again(db, stored, cause="reworded")

    def embed_again(self, work: Work, dimensions: int) -> None:
        vectors.embed_every_task(work, dimensions)

    def erase(self, erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
        erase_calls(erasure, source_ids, user)

    def erase_memories(self, erasure: Erasing, ids: Collection[str]) -> None:
        erase_guides(erasure, ids)
        erase_rules(erasure, ids)

    def erase_quoted_blocks(self, erasure: Erasing) -> None:
        erase_quoted_blocks(erasure)

    def withdraw_runs(self, db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
        former_calls.note(db, workspace, "source_id", source_ids)
        withdraw(db, workspace, source_ids=source_ids)

    def revert(self, engine: Engine, revert: Reverting) -> None:
        db, workspace, job, result = revert.db, revert.workspace, revert.job, revert.result
        if job.kind == guide_jobs.KIND:
            taken = withdraw_update(db, workspace, job, revert.by)
            result.updated += taken.updated
            result.skipped += taken.skipped
            revert.touched.update(job.result.created, job.result.updated)
            return
        for source in revert.handed_over:
            tool_calls.hand_over(db, workspace, job.id, source.id, source.job_id)
        ids = [source.id for source in revert.aside]
        former_calls.note(db, workspace, "job_id", [job.id])
        former_calls.note(db, workspace, "source_id", ids)
        tools = withdraw(db, workspace, job_id=job.id, source_ids=ids)
        result.updated += withdraw_from_guides(
            db, workspace, tools, revert.by, erase=False, reverted_job=job.id
        )
        revert.touched.update(memory_id_of(workspace, tool) for tool in tools)
        revert_rules(engine, revert, tools)
