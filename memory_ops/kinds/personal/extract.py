"""Having the LLM find the facts in a piece of a conversation: one call, if it fits the window."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from memory_ops.kinds.personal.asking import MAX_FACTS, Facts, FewFacts, Shown, leading, number_in
from memory_ops.kinds.personal.fact import Fact, Turn, grounded
from memory_ops.kinds.personal.pieces import Passage
from memory_ops.llm.errors import Rejected
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.models.jobs import Skip

_STATEMENT_TOKENS = 4_000
_CONTEXT_TOKENS = 150
_NAME_TOKENS = 16
_TURNS_IN_A_SMALL_WINDOW = 4


def extract(passage: Passage, window: Window) -> tuple[list[Fact], list[Skip]]:
    """The facts that pass the checks, and why each of the others didn't."""
    is_small = window.is_small(Facts)
    facts: dict[tuple[int, str], Fact] = {}
    skipped = []
    waiting = _turns(passage)
    while waiting:
        offered = waiting[:_TURNS_IN_A_SMALL_WINDOW] if is_small else waiting
        shown, reply = window.ask(FewFacts if is_small else Facts, partial(_data, offered))
        turns, waiting = waiting[: shown.count], waiting[shown.count :]
        for number, written in enumerate(reply.facts):
            at = number_in(written.message) or 0
            try:
                if number >= MAX_FACTS:
                    raise Rejected("too_many", f"Only a reply's first {MAX_FACTS} facts count.")
                # A wrong label is forgiven, since the quote shows which message was meant.
                fact = grounded(written, [*turns[at - 1 : at], *turns], passage.user, window.model)
                facts.setdefault((fact.said.position, fact.claim.value), fact)
            except Rejected as why:
                source_id = passage.piece.source_id
                skipped.append(Skip(reason=why.reason, detail=str(why), source_id=source_id))
    return list(facts.values()), skipped


def _turns(passage: Passage) -> list[Turn]:
    spoken = [s for s in passage.messages if s.message.content and s.message.role != "tool"]
    return [
        Turn(said, None if before is None or before.is_statement else before)
        for before, said in pairwise([None, *spoken])
        if said is not None and said.is_statement
    ]


def _data(turns: Sequence[Turn], budget: int) -> Shown:
    return leading((_lines(number, turn, budget) for number, turn in enumerate(turns, 1)), budget)


def _lines(number: int, turn: Turn, budget: int) -> str:
    message = turn.said.message
    name = f" {quoted(message.name, _NAME_TOKENS)}" if message.name else ""
    line = f"[M{number}]{name}: {quoted(message.content, min(_STATEMENT_TOKENS, budget // 2))}"
    if turn.after is None:
        return line
    # The question ends a message whose middle may be cut.
    context = quoted(
        turn.said.question or turn.after.message.content, min(_CONTEXT_TOKENS, budget // 5)
    )
    return f"context, {turn.after.message.role}: {context}\n{line}"
