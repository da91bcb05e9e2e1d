"""Facts about the environment come with any coding task, whatever its subject."""

from memory_ops.kinds.task.environment.coding_tasks import is_coding_task
from memory_ops.kinds.task.environment.drafts import has_commands
from memory_ops.kinds.task.environment.lesson import CUE
from memory_ops.kinds.task.errors.classes import missing_program
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked, ranked
from memory_ops.memories.search import Candidate, Found
from memory_ops.traces.commands import command_in
from memory_ops.traces.runners import invocations_in, tests_ran
from memory_ops.traces.steps import Step, stuck_at

_CANDIDATES = 8


def is_fact(candidate: Candidate) -> bool:
    """Not if a person has rewritten its situation."""
    return CUE in candidate.cues


def facts_for(question: Question) -> list[Ranked]:
    """A run that is stuck gets them only if it is stuck on how to run something."""
    engine, asked = question.engine, question.asked
    if not (asked.text and _has_facts(question) and is_coding_task(asked)):
        return []
    if (stuck := stuck_at(question.request.messages or [])) and not _could_not_start(stuck):
        return []
    found = question.found("task", asked, cue=CUE, limit=_CANDIDATES)
    facts = Found(found.query, list(filter(is_fact, found.candidates)))
    items = ranked(engine.embedder, asked.text, facts, floor=0)
    # Code has counted the runs behind its facts, so they come before an LLM's.
    return sorted(items, key=lambda item: item.candidate.fields.author != "extractive")


def _has_facts(question: Question) -> bool:
    """Most workspaces have none, and are spared a second search."""
    if any(map(is_fact, question.found("task", question.asked).candidates)):
        return True
    with question.engine.ledger.read() as db:
        return any(has_commands(db, workspace) for workspace in question.workspaces)


def _could_not_start(step: Step) -> bool:
    command = command_in(step.tool, step.arguments)
    is_a_check = command and invocations_in(command.shell) and not tests_ran(step.result)
    return bool(is_a_check or missing_program(step))
