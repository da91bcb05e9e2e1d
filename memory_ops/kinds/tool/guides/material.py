"""What the LLM reads of calls, and what is taken out of what it writes about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memory_ops.kinds.tool.excerpts import as_text
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.llm.quoting import quoted
from memory_ops.text.redaction import redact
from memory_ops.text.tokens import estimate_tokens
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import Identifiers

_CALLS_IN_A_BATCH = 20
_LEAST_TOKENS = 150
_MOST_TOKENS = 600
_LABEL_TOKENS = 30


@dataclass(frozen=True)
class Material:
    text: str
    calls: dict[int, StoredCall]
    """Those that were shown, by their numbers."""


def material_for(
    calls: Sequence[StoredCall], budget: int, preface: str = "", notes: Sequence[str] = ()
) -> Material:
    """As many of the first calls as fit. `notes` has a line for each call, or is empty."""
    head = "\n".join(filter(None, [f"TOOL {quoted(calls[0].tool, _LABEL_TOKENS)}", preface]))
    room = budget - estimate_tokens(head)
    noted = max(map(estimate_tokens, notes), default=0)
    shown = calls[: max(1, min(_CALLS_IN_A_BATCH, room // (_LEAST_TOKENS + noted)))]
    each = min(room // len(shown) - noted, _MOST_TOKENS) - _LABEL_TOKENS
    entries = [
        "\n".join([_entry(at + 1, call, max(each, _LABEL_TOKENS)), *notes[at : at + 1]])
        for at, call in enumerate(shown)
    ]
    return Material("\n\n".join([head, *entries]), dict(enumerate(shown, 1)))


class Generaliser:
    """A guide is everyone's, so the ids and names in the calls give way to placeholders."""

    def __init__(self, material: Material, kept_numbers: Sequence[str] = ()) -> None:
        self._known = Identifiers.of_values(
            [
                [call.input, json_in(call.output) or call.output, call.task, {"user": call.user}]
                for call in material.calls.values()
            ]
        )
        numbers = "|".join(map(re.escape, kept_numbers)) or "(?!)"
        self._kept = re.compile(rf"(?<= )({numbers})(?=[.,;]?(?: |$))")

    def __call__(self, text: str) -> str:
        pieces = self._kept.split(" ".join(redact(text).split()))
        pieces[::2] = [self._known.generalise(piece, every_number=False) for piece in pieces[::2]]
        return "".join(pieces)


def _entry(number: int, call: StoredCall, tokens: int) -> str:
    lines = [f"CALL {number} {'WORKED' if call.success else 'FAILED'}"]
    if call.task:
        lines.append(f"task: {quoted(call.task, tokens // 5)}")
    lines.append(f"input: {quoted(as_text(call.input), 2 * tokens // 5)}")
    lines.append(f"output: {quoted(call.output, 2 * tokens // 5)}")
    return "\n".join(lines)
