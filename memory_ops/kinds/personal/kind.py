"""Personal memory, as the rest of Remq sees it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import mark_messages
from memory_ops.jobs.handler import Handler
from memory_ops.kinds.personal import forget, forgotten, profile_jobs, submit, transfer
from memory_ops.kinds.personal.dates import When, day, is_statement
from memory_ops.kinds.personal.facts import learn_facts
from memory_ops.kinds.personal.ledger import (
    personal_claims,
    personal_forgetting,
    personal_messages,
    personal_profiles,
)
from memory_ops.kinds.personal.profile import trim_profile
from memory_ops.kinds.personal.recall import about_user
from memory_ops.kinds.personal.statements import learn_statements
from memory_ops.kinds.personal.validity import derive_with_dependants
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.parts import NewPart
from memory_ops.memories.kind import Erasing, Kind, Piece, Reverting, learning
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.scope import why_outside
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobResult
from memory_ops.models.memories import Memory
from memory_ops.text.times.spans import find_spans


class PersonalKind(Kind):
    name = "personal"
    handlers: Mapping[str, Handler] = {
        "statements": learning(learn_statements),
        "facts": learning(learn_facts),
        forget.KIND: learning(forget.forget),
        profile_jobs.KIND: learning(profile_jobs.update_profile),
    }
    periodic_tasks = (profile_jobs.update_due_profiles,)
    irreversible: Mapping[str, str] = {
        profile_jobs.KIND: "a profile follows from its facts: retire a fact, or revert its job"
    }
    records_before_memories = transfer.MESSAGES
    records_after_memories = transfer.PROFILES

    def recall(self, question: Question) -> Iterator[Ranked] | None:
        request, asked = question.request, question.asked
        if not (question.user and asked.text):
            return None
        times = (message.time for message in reversed(request.messages or []) if message.time)
        asked_at = request.as_of or next(times, None) or now()
        when = When(asked_at, request.as_of, find_spans(asked.text, asked_at))
        # What a user says has no tags, and holds whatever the agent is working on.
        tagged = question.scope(self.name)
        scope = replace(tagged, user=question.user, tags=())
        found = about_user(question.engine, asked, scope, when, question.top_k, question.floor)
        return question.distinct(
            item for item in found if not (item.memory.tags and why_outside(tagged, item.memory))
        )

    def render(self, memory: Memory) -> str:
        # What is learned from a conversation speaks for itself. Its `when_to_use` helps a search.
        text = super().render(memory) if memory.author == "direct" else memory.content.strip()
        return f"({_dated(memory)}) {text}"

    def relearn(self, engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
        return submit.relearn_parts(engine, db, workspace)

    def derive(self, db: Connection, rows: Sequence[Stored], job_id: str | None) -> JobResult:
        ids = [row.memory.id for row in rows]
        return derive_with_dependants(db, rows[0].memory.workspace, ids, job_id=job_id)

    def erase(self, erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
        """Messages and claims go with their sources, by their foreign keys."""
        db, workspace = erasure.db, erasure.workspace
        mark_messages(db, workspace, personal_messages.in_sources(db, workspace, source_ids))
        if user:
            personal_profiles.delete(db, workspace, user)

    def erase_wording(self, erasure: Erasing, user: str, ids: Collection[str]) -> None:
        trim_profile(erasure, user, ids)

    def set_aside(self, db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
        for source_id in source_ids:
            personal_messages.unedit(db, workspace, source_id)

    def pieces(self, db: Connection, workspace: str, ids: Collection[str]) -> dict[int, Piece]:
        claims = personal_claims.of_memories(db, workspace, ids)
        editors = personal_messages.editors(db, [claim.message for claim in claims])
        return {c.contribution: Piece((c.message, c.step), editors.get(c.message)) for c in claims}

    def revert(self, engine: Engine, revert: Reverting) -> None:
        personal_messages.forget(revert.db, revert.workspace, [each.id for each in revert.aside])
        db, workspace = revert.db, revert.workspace
        theirs = personal_forgetting.forgotten_by(db, workspace, revert.job.id)
        restored = forgotten.restore(db, workspace, theirs, revert.by)
        revert.result.created += restored.created
        revert.result.updated += restored.updated


def _dated(memory: Memory) -> str:
    label = "said" if is_statement(memory) else "about the user, noted"
    label += f" {day(memory, memory.valid_from or memory.created_at)}"
    return f"{label}, outdated since {day(memory, memory.valid_to)}" if memory.valid_to else label
