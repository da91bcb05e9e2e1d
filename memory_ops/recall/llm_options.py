"""The three optional LLM calls on the read path."""

import json
from collections.abc import Sequence

from pydantic import BaseModel

from memory_ops.memories.ranking import Ranked
from memory_ops.models.base import Text
from memory_ops.models.errors import RetryableError
from memory_ops.models.messages import Message
from memory_ops.recall.metered import MeteredStep
from memory_ops.recall.query import cleaned
from memory_ops.text.excerpt import excerpt
from memory_ops.text.tokens import clip

_LATEST_MESSAGES = 30
_TOKENS_AROUND_AN_ITEM = 12


class SearchQuery(BaseModel):
    query: Text


class UsefulNotes(BaseModel):
    useful: list[int]


class Guidance(BaseModel):
    guidance: str
    used: list[int]


def build_query(messages: Sequence[Message], step: MeteredStep) -> str:
    run = [message for message in messages if message.role != "system"]
    shown = [*run[:1], *run[1:][-_LATEST_MESSAGES:]]
    lines = "\n".join(map(_line, shown))
    data = clip(lines, step.data_budget(SearchQuery))
    return cleaned(step.ask(data, SearchQuery).query)


def rerank(task: str, notes: Sequence[Ranked], step: MeteredStep) -> list[Ranked]:
    """The notes that the LLM finds useful, in its order."""
    data = _material(task, notes, step.data_budget(UsefulNotes))
    return _numbered(notes, step.ask(data, UsefulNotes).useful, "rerank")


def rewrite(
    task: str, notes: Sequence[Ranked], max_tokens: int, step: MeteredStep
) -> tuple[list[Ranked], str]:
    """The notes that the LLM drew on, and what it made of them."""
    budget = step.data_budget(Guidance)
    data = _material(task, notes, budget, max_words=max_tokens // 2)
    reply = step.ask(data, Guidance)
    used, guidance = _numbered(notes, reply.used, "rewrite"), cleaned(reply.guidance)
    if bool(used) != bool(guidance):
        raise _unusable("rewrite", "gave guidance without notes, or notes without guidance")
    return used, guidance


def _line(message: Message) -> str:
    calls = "".join(f" (calls {cleaned(call.name)})" for call in message.tool_calls)
    return f"{message.role}: {json.dumps(excerpt(message.content), ensure_ascii=False)}{calls}"


def _material(task: str, notes: Sequence[Ranked], budget: int, **more: int) -> str:
    each = max(1, budget * 3 // 4 // len(notes) - _TOKENS_AROUND_AN_ITEM)
    texts = (clip(note.text, each) for note in notes)
    material = {"task": clip(task, budget // 6), "notes": dict(enumerate(texts, start=1)), **more}
    return json.dumps(material, ensure_ascii=False)


def _numbered(notes: Sequence[Ranked], numbers: Sequence[int], option: str) -> list[Ranked]:
    if not all(1 <= number <= len(notes) for number in numbers):
        raise _unusable(option, "named a memory that it wasn't shown")
    return [notes[number - 1] for number in dict.fromkeys(numbers)]


def _unusable(option: str, fault: str) -> RetryableError:
    return RetryableError(f"flows.retrieval.{option}: the LLM {fault}", code="llm_bad_reply")
