"""What the LLM answers the prompts of personal memory with.

Limits are in the schemas but are not validated here: an item that breaks one is rejected alone,
instead of spoiling the whole reply. Replies have no docstrings, which would go into every prompt.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from memory_ops.text.tokens import estimate_tokens

MAX_FACTS = 30
MAX_PAIRS = 40
MAX_EDITS = 12
MAX_SHORTLIST = 40
MAX_NAME_CHARS = 60
MAX_SENTENCE_CHARS = 300
_FEW_FACTS = 4

_Label = Annotated[str, Field(json_schema_extra={"maxLength": 6})]
_Name = Annotated[str, Field(json_schema_extra={"maxLength": MAX_NAME_CHARS})]
_Sentence = Annotated[str, Field(json_schema_extra={"maxLength": MAX_SENTENCE_CHARS})]


class WrittenFact(BaseModel):
    message: _Label
    quote: _Sentence
    type: Literal["preference", "habit", "style", "fact", "event"]
    subject: _Name
    attribute: _Name
    single: bool
    text: _Sentence


class Facts(BaseModel):
    facts: list[WrittenFact] = Field(json_schema_extra={"maxItems": MAX_FACTS})


# A small model fills every list to its limit, and a small window has no room for thirty facts.
class FewFacts(Facts):
    model_config = ConfigDict(title="Facts")
    facts: list[WrittenFact] = Field(json_schema_extra={"maxItems": _FEW_FACTS})


class Relation(BaseModel):
    pair: int
    relation: Literal["same", "conflict", "separate"]


class Relations(BaseModel):
    relations: list[Relation] = Field(json_schema_extra={"maxItems": MAX_PAIRS})


class LineEdit(BaseModel):
    action: Literal["add", "revise", "remove"]
    line: _Label = ""
    topic: _Name = ""
    text: _Sentence = ""
    facts: list[_Label] = Field(default_factory=list, json_schema_extra={"maxItems": 8})


class LineEdits(BaseModel):
    edits: list[LineEdit] = Field(json_schema_extra={"maxItems": MAX_EDITS})


class Forgotten(BaseModel):
    forget: list[int] = Field(json_schema_extra={"maxItems": MAX_SHORTLIST})


@dataclass(frozen=True)
class Shown:
    """The data of one call: the first `count` of some entries."""

    text: str
    count: int


def leading(entries: Iterable[str], budget: int) -> Shown:
    """As many entries as fit in `budget` tokens, and always the first."""
    kept: list[str] = []
    for entry in entries:
        budget -= estimate_tokens(entry) + 1
        if kept and budget < 0:
            break
        kept.append(entry)
    return Shown("\n".join(kept), len(kept))


def number_in(label: str) -> int | None:
    """Models write the label [M2] as "M2", "[M2]" or "2"."""
    digits = label.strip("[] ").lstrip("MLFmlf")
    return int(digits) if digits.isdecimal() and len(digits) < 6 else None
