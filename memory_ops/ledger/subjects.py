"""What each active personal memory is about. It follows from the memory's words alone."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam

from memory_ops.ledger.statements import Upsert
from memory_ops.ledger.tables import memory_subjects
from memory_ops.text.personal.standing import (
    ALLERGIES,
    DIET,
    HEALTH,
    HOME,
    INSTRUCTIONS,
    gist_of,
    standing_in,
)
from memory_ops.text.personal.subjects import subjects_of, tells_of_a_change

CHANGE = "Change"

_BY_ATTRIBUTE = {"allergy": ALLERGIES, "health": HEALTH, "diet": DIET, "city": HOME}
_DELETE = memory_subjects.delete().filter_by(workspace=bindparam("its"), memory_id=bindparam("id"))
_INSERT = Upsert(memory_subjects, lambda new: new.on_conflict_do_nothing())


def save(db: Connection, workspace: str, memories: Iterable[Mapping[str, Any]]) -> None:
    """Each is a row of `memories`."""
    personal = [memory for memory in memories if memory["user"]]
    if changed := [{"its": workspace, "id": its["id"]} for its in personal if its["version"] > 1]:
        db.execute(_DELETE, changed)
    _INSERT.run(db, [row for memory in personal for row in rows_for(workspace, memory)])


def rows_for(workspace: str, memory: Mapping[str, Any]) -> list[dict[str, Any]]:
    if memory["status"] != "active":
        return []
    metadata = memory["metadata"]
    text = memory["content"].removeprefix(f"{metadata.get('speaker')}: ")
    found: dict[str, str | None] = dict.fromkeys(subjects_of(text))
    if tells_of_a_change(text):
        found[CHANGE] = None
    topic = _BY_ATTRIBUTE.get(str(metadata.get("attribute")))
    topic = INSTRUCTIONS if metadata.get("type") == "style" else topic
    found |= {topic: text} if topic and metadata.get("subject") == "user" else standing_in(text)
    its = {"workspace": workspace, "memory_id": memory["id"], "user": memory["user"]}
    time = memory.get("valid_from") or memory["created_at"]
    return [
        {
            **its,
            "subject": name,
            "time": time,
            "words": words,
            "gist": words and gist_of(name, words),
        }
        for name, words in found.items()
    ]
