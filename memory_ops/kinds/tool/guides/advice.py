"""The LLM's bullets. It proposes a few edits, and code lets through those that hold up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from memory_ops.kinds.tool.catalog import Catalog, listed, own_texts
from memory_ops.kinds.tool.guides.material import Generaliser, Material, material_for
from memory_ops.kinds.tool.guides.measure import Measured
from memory_ops.kinds.tool.ledger.guides import Edit, Verdict
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.llm.errors import Rejected
from memory_ops.llm.quoting import quoted
from memory_ops.llm.window import Window
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Skip
from memory_ops.text.redaction import redact
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.tokens import clip
from memory_ops.text.words import topics

_MOST_EDITS = 3
_MOST_BULLETS = 8
_BULLET_CHARS = 300
_BULLET_TOKENS = 150
_FEWEST_TOPICS = 2
_MOST_PLACEHOLDERS = 2
_FIGURES = re.compile(
    r"\d ?(?:[%％]|percent)|\d (?:out )?of (?:the )?\d|\d (?:calls|failures) (?:failed|worked|were)"
)
_NAMED = re.compile(r"`([^\W\d][\w.\[\]-]*)`")


class GuideEdit(BaseModel):
    action: Literal["add", "revise", "remove"]
    bullet: str = Field(json_schema_extra={"maxLength": 3})
    calls: list[int] = Field(json_schema_extra={"maxItems": 5})
    text: str = Field(json_schema_extra={"maxLength": _BULLET_CHARS})


class GuideEdits(BaseModel):
    edits: list[GuideEdit] = Field(json_schema_extra={"maxItems": _MOST_EDITS})


@dataclass(frozen=True)
class Advised:
    edits: list[Edit] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)


def advise(
    window: Window,
    measured: Measured,
    standing: Sequence[Edit],
    judged: Sequence[tuple[StoredCall, Verdict]],
    catalog: Catalog,
) -> Advised:
    if not judged or (not standing and all(c.success and not v.useless for c, v in judged)):
        return Advised()
    bullets = {f"A{at}": edit for at, edit in enumerate(standing, 1)}
    advice = [f"ADVICE {at}: {quoted(e.text or '', _BULLET_TOKENS)}" for at, e in bullets.items()]
    facts = "\n".join(f"MEASURED: {line.text}" for line in measured.lines)
    notes = [
        f"verdict{' (useless output)' if v.useless else ''}: {quoted(v.reason, _BULLET_TOKENS)}"
        for _, v in judged
    ]

    def fitted(budget: int) -> Material:
        tools = listed(catalog, budget // 8, first=[judged[0][0].tool])
        preface = "\n".join([clip(facts, budget // 4), tools, *advice])
        return material_for([call for call, _ in judged], budget, preface, notes)

    material, reply = window.ask(GuideEdits, fitted)
    limits = [n for f in measured.findings for n in re.findall(r"(?<= )[\d.]*\d", f.condition)]
    general = Generaliser(material, limits)
    known = "\n".join([material.text, *own_texts(catalog)])
    advised = Advised()
    texts = {edit.bullet_id: edit.text for edit in standing}
    for proposed in reply.edits:
        try:
            if len(advised.edits) == _MOST_EDITS:
                raise Rejected("too_many_edits", f"An update makes at most {_MOST_EDITS} edits.")
            old, seqs = _target(proposed, bullets), _cited(proposed, material)
            text = None if proposed.action == "remove" else _text(proposed, known, general)
            _check_room(text, old, [text for text in texts.values() if text])
        except Rejected as rejection:
            advised.skipped.append(
                Skip(reason=rejection.reason, detail=str(rejection), text=redact(proposed.text))
            )
            continue
        # A revision keeps some of the old words, so it rests on the old calls too.
        seqs += old.call_seqs if old and text else []
        edit = Edit(
            old.bullet_id if old else new_id(), text, list(dict.fromkeys(seqs)), window.model
        )
        texts[edit.bullet_id] = text
        advised.edits.append(edit)
    return advised


def _target(proposed: GuideEdit, bullets: dict[str, Edit]) -> Edit | None:
    if proposed.action == "add":
        return None
    if old := bullets.get(proposed.bullet.strip().upper()):
        return old
    raise Rejected("unknown_bullet", "An edit named a bullet that the LLM may not change.")


def _cited(proposed: GuideEdit, material: Material) -> list[int]:
    if not proposed.calls or not material.calls.keys() >= set(proposed.calls):
        raise Rejected("unknown_call", "An edit cited no calls, or one that it wasn't shown.")
    return [material.calls[number].seq for number in proposed.calls]


def _text(proposed: GuideEdit, known: str, general: Generaliser) -> str:
    # A server that enforces the schema cuts a text off at its limit.
    if len(proposed.text) >= _BULLET_CHARS:
        raise Rejected("too_long", f"A bullet has fewer than {_BULLET_CHARS} characters.")
    if _FIGURES.search(proposed.text):
        raise Rejected("own_figures", "A bullet gave counts or rates, which only code may do.")
    text = general(proposed.text)
    if len(topics(text)) < _FEWEST_TOPICS:
        raise Rejected("empty_bullet", "A bullet didn't say what to do.")
    if len(PLACEHOLDER.findall(text)) > _MOST_PLACEHOLDERS:
        raise Rejected("call_specific", "A bullet was mostly about one call's ids or names.")
    words = (word for name in _NAMED.findall(text) for word in re.findall(r"\w+", name))
    if unknown := next((word for word in words if word not in known), None):
        raise Rejected("unknown_argument", f"No call, tool or definition has `{unknown}`.")
    return text


def _check_room(text: str | None, old: Edit | None, standing: Sequence[str]) -> None:
    if text is None:
        return
    if any(text == other or (not old and topics(text) <= topics(other)) for other in standing):
        raise Rejected("duplicate", "The guide already has that bullet.")
    if not old and len(standing) >= _MOST_BULLETS:
        raise Rejected("guide_full", f"A guide holds at most {_MOST_BULLETS} bullets of advice.")
