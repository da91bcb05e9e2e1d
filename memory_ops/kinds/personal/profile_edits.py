"""Applying the LLM's edits to a profile. Every line has to rest on facts that it was shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memory_ops.kinds.personal.asking import (
    MAX_EDITS,
    MAX_NAME_CHARS,
    MAX_SENTENCE_CHARS,
    LineEdit,
    number_in,
)
from memory_ops.kinds.personal.fact import is_supported, one_line
from memory_ops.kinds.personal.ledger.personal_profiles import Line
from memory_ops.llm.errors import Rejected
from memory_ops.models.ids import digest, new_id
from memory_ops.models.jobs import Skip

MAX_LINES = 30
_MOST_REMOVALS = 3
_MOST_FACTS_IN_A_LINE = 20


@dataclass
class Edited:
    lines: dict[str, Line]
    skipped: list[Skip] = field(default_factory=list)


def edited(
    lines: Sequence[Line], facts: Sequence[tuple[str, str]], edits: Sequence[LineEdit]
) -> Edited:
    """Labels count `lines`, and the ids and contents in `facts`, from 1."""
    result = Edited({line.id: line for line in lines})
    labelled_lines, labelled_facts = dict(enumerate(lines, 1)), dict(enumerate(facts, 1))
    removals = 0
    for edit in sorted(edits[:MAX_EDITS], key=lambda edit: edit.action != "remove"):
        named = labelled_lines.get(number_in(edit.line) or 0)
        old = result.lines.get(named.id) if named and edit.action != "add" else None
        try:
            if old is None and edit.action != "add":
                raise Rejected("unknown_line", "An edit names a line that isn't in the profile.")
            if old and edit.action == "remove":
                if removals == _MOST_REMOVALS or len(lines) + len(facts) <= MAX_LINES:
                    raise Rejected("needless_removal", "A line may go only to make room.")
                del result.lines[old.id]
                removals += 1
                continue
            numbers = (number_in(label) or 0 for label in edit.facts)
            cited = dict(labelled_facts[n] for n in numbers if n in labelled_facts)
            line = _written(edit, cited, old)
            if old is None and any(line.text == other.text for other in result.lines.values()):
                raise Rejected("duplicate", "The profile has this line already.")
            if old is None and len(result.lines) >= MAX_LINES:
                raise Rejected("profile_full", f"A profile has at most {MAX_LINES} lines.")
            result.lines[line.id] = line
        except Rejected as why:
            result.skipped.append(Skip(reason=why.reason, detail=str(why)))
    return result


def _written(edit: LineEdit, cited: Mapping[str, str], old: Line | None) -> Line:
    topic, text = one_line(edit.topic) or (old.topic if old else ""), one_line(edit.text)
    facts = (old.facts if old else {}) | {id_: digest(content) for id_, content in cited.items()}
    if not topic or len(topic) > MAX_NAME_CHARS or len(text) > MAX_SENTENCE_CHARS:
        raise Rejected("malformed", "A line has no topic, or is too long.")
    if len(facts) > _MOST_FACTS_IN_A_LINE:
        raise Rejected("malformed", f"A line rests on at most {_MOST_FACTS_IN_A_LINE} facts.")
    if not cited or not is_supported(text, "\n".join([*cited.values(), old.text if old else ""])):
        raise Rejected("unsupported", "A line doesn't follow from the facts that it cites.")
    return Line(old.id if old else new_id(), topic, text, facts)
