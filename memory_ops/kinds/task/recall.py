"""The task memories that answer a question, each sort found in its own way."""

import heapq
from collections.abc import Iterator

from memory_ops.kinds.task.playbooks.recall import is_found_by_requests, playbooks_for, with_rules
from memory_ops.kinds.task.sharing import for_reader, reader_of
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked


def lessons_for(question: Question) -> Iterator[Ranked]:
    reader = reader_of(question.request, question.user)
    others = question.nearest("task", unless=is_found_by_requests)
    items = heapq.merge(playbooks_for(question), others, key=lambda item: -item.score)
    shown = question.distinct(for_reader(question.engine, items, reader))
    return with_rules(question, shown, reader)
