"""The task memories that answer a question, each sort found in its own way."""

import heapq
from collections.abc import Iterator
from itertools import chain

from memory_ops.kinds.task.environment.recall import facts_for, is_fact
from memory_ops.kinds.task.errors.recall import lessons_for_errors, waits_for_its_error
from memory_ops.kinds.task.playbooks.recall import is_found_by_requests, playbooks_for
from memory_ops.kinds.task.playbooks.with_rules import with_rules
from memory_ops.kinds.task.sharing import for_reader, reader_of
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.search import Candidate


def lessons_for(question: Question) -> Iterator[Ranked]:
    """Every search is made before this returns. The hits are read as their turns come."""
    reader = reader_of(question.request, question.user)
    others = question.nearest("task", unless=_is_found_its_own_way)
    by_request = heapq.merge(playbooks_for(question), others, key=lambda item: -item.score)
    items = chain(lessons_for_errors(question), facts_for(question), by_request)
    shown = question.distinct(for_reader(question.engine, items, reader))
    return with_rules(question, shown, reader)


def _is_found_its_own_way(candidate: Candidate) -> bool:
    if is_found_by_requests(candidate):
        return True
    # The reason stands unless its own way then finds it.
    if waits_for_its_error(candidate):
        leave_out("waits_for_error", candidate.fields)
    elif is_fact(candidate):
        leave_out("not_coding", candidate.fields)
    else:
        return False
    return True
