"""Giving each lesson the wording that this asker may see."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memory_ops.engine import Engine
from memory_ops.kinds.tool.ledger import origins
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.shared_text import Reader, may_show, shown
from memory_ops.models.memories import Citation, Memory
from memory_ops.models.quotes import Private, Quote, origin_of
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.text.vocabulary import Vocabulary

_POSITION = re.compile(r"\d{1,4}")


def reader_of(request: RetrievalRequest, user: str | None) -> Reader:
    messages = request.messages or []
    arguments = [str(call.arguments) for message in messages for call in message.tool_calls]
    sent = Vocabulary(request.query or "", *(message.content for message in messages), *arguments)
    return Reader(origin_of(user) if user else None, sent)


def for_reader(engine: Engine, items: Iterable[Ranked], reader: Reader) -> Iterator[Ranked]:
    """Less those that would tell this reader nothing, or nothing new."""
    given = set()
    for item in items:
        memory = worded(engine, item.candidate.memory, item.candidate.private, reader)
        if memory and (memory.when_to_use, memory.content) not in given:
            given.add((memory.when_to_use, memory.content))
            if not all(map(_is_by_position, memory.sources)):
                sources = list(map(_by_position, memory.sources))
                memory = memory.model_copy(update={"sources": sources})
            item.shown = memory
            yield item
        else:
            leave_out("repeat" if memory else "private", item.candidate.fields)


def worded(
    engine: Engine, memory: Memory, private: Private | None, reader: Reader
) -> Memory | None:
    if private is None:
        return memory
    quotes = tuple(_with_other_calls(engine, memory.workspace, q, reader) for q in private.quotes)
    text = shown(replace(private, quotes=quotes), reader)
    return memory.model_copy(update=text.fields(memory.metadata)) if text.content else None


def _with_other_calls(engine: Engine, workspace: str, quote: Quote, reader: Reader) -> Quote:
    """Runs that got past one error in different ways are different lessons."""
    if not quote.error_of or may_show(quote, reader):
        return quote
    with engine.ledger.read() as db:
        met_by = origins.of_error(db, workspace, quote.error_of, quote.words)
    return replace(quote, origins=tuple(met_by))


def _is_by_position(citation: Citation) -> bool:
    return all(map(_POSITION.fullmatch, citation.message_ids))


def _by_position(citation: Citation) -> Citation:
    """A message's own id is its sender's text."""
    positions = list(filter(_POSITION.fullmatch, citation.message_ids))
    return citation.model_copy(update={"message_ids": positions})
