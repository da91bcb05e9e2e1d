"""The LLM's verdicts on a sample of calls."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest

from pydantic import BaseModel, Field

from memory_ops.kinds.tool.excerpts import as_text
from memory_ops.kinds.tool.guides.material import Generaliser, material_for
from memory_ops.kinds.tool.ledger.guides import Verdict
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.llm.window import Window
from memory_ops.models.errors import RetryableError
from memory_ops.text.words import shorten

_REASON_CHARS = 160


# The docstrings of replies would be sent with every prompt, so they have none.
class CallVerdict(BaseModel):
    call: int
    reason: str = Field(json_schema_extra={"maxLength": _REASON_CHARS})
    useless: bool


class CallVerdicts(BaseModel):
    verdicts: list[CallVerdict] = Field(json_schema_extra={"maxItems": 20})


def sample(calls: Iterable[StoredCall], limit: int) -> list[StoredCall]:
    """Each error class and each size of output takes turns, the rarest first."""
    groups: dict[str | int, dict[tuple[str, str], StoredCall]] = defaultdict(dict)
    for call in calls:
        # A placeholder or an error page seldom has the length of a real answer.
        group = call.error_class or len(call.output).bit_length() // 2
        groups[group].setdefault((as_text(call.input), call.output), call)
    turns = zip_longest(*(group.values() for group in sorted(groups.values(), key=len)))
    return [call for turn in turns for call in turn if call is not None][:limit]


def judge(window: Window, calls: Sequence[StoredCall]) -> list[Verdict]:
    """In the order of `calls`, without those that the LLM passed over."""
    verdicts = []
    while calls:
        fitted = partial(material_for, calls)
        material, reply = window.ask(CallVerdicts, fitted)
        given = {verdict.call: verdict for verdict in reply.verdicts}
        if given.keys().isdisjoint(material.calls):
            raise RetryableError(
                "the LLM gave no verdict on any of the calls that it was shown: "
                "if this keeps happening, choose a more capable llm.model",
                code="llm_bad_reply",
            )
        general = Generaliser(material)
        verdicts += [
            Verdict(
                call_seq=call.seq,
                model=window.model,
                useless=call.success and verdict.useless,
                reason=shorten(general(verdict.reason), _REASON_CHARS),
            )
            for number, call in material.calls.items()
            if (verdict := given.get(number))
        ]
        calls = calls[len(material.calls) :]
    return verdicts
