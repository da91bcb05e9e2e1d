"""Storing memories that come with no history. Each gets a note as its source."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from memory_ops.kinds.tool.ledger import guide_tables
from memory_ops.ledger import import_rows, tables
from memory_ops.ledger.export_rows import Row
from memory_ops.ledger.outcome_counts import Counts
from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.lifecycle.transfer.records import State
from memory_ops.memories.merge import Merge, exact_key
from memory_ops.models.ids import digest, new_id, now

_NOTE = ("kind", "when_to_use", "content", "user", "metadata")


def add_lessons(merge: Merge, lessons: Sequence[Row]) -> None:
    """Each is a `Lesson`'s fields, with its prepared columns."""
    homes = {exact_key(row._mapping): row.id for row in merge.twins(lessons)}
    ids = [id_ for lesson in lessons for id_ in (lesson["id"], _spare_id(lesson))]
    held = merge.find(tables.memories, "id", ids, "status", "edits")
    taken = {row.id for row in held}
    undone = {row.id for row in held if row.status == "retired" and not row.edits}
    _give_notes(merge, [lesson for lesson in lessons if not lesson["guide_of"]])
    drawn = import_rows.drawn_from(merge.db, [its["note"] for its in lessons if "note" in its])
    taught = {row.origin_id for row in drawn if row.withdrawn_by is None}

    new, contributing = [], []
    for lesson in lessons:
        if lesson["guide_of"]:
            home = lesson["id"] if lesson["id"] in undone else None
            is_known = lesson["id"] in taken and home is None
            undone.discard(lesson["id"])
        else:
            is_known, home = lesson["note"] in taught, homes.get(exact_key(lesson))
            taught.add(lesson["note"])
        merge.repeats += is_known or home is not None
        if is_known:
            continue
        if home:
            lesson["id"] = home
            merge.unsettled.add(home)
        else:
            free = (id_ for id_ in (lesson["id"], _spare_id(lesson)) if id_ not in taken)
            lesson["id"] = homes[exact_key(lesson)] = next(free, None) or new_id()
            taken.add(lesson["id"])
            new.append(_memory(lesson, merge.job_id))
        contributing.append(_contribution(lesson))

    merge.insert_memories(new)
    merge.insert(tables.memory_versions, map(_first_version, new))
    merge.insert_contributions(contributing)
    guided = (its["guide_of"] for its in new if its["guide_of"])
    merge.insert(guide_tables.guides, ({"tool": tool, "state": {}} for tool in guided))
    merge.insert(memory_outcomes, filter(None, map(_outcomes, new)))
    merge.mark_for_profiles(new)


def _spare_id(lesson: Row) -> str:
    """For a memory whose id belongs to one with other words."""
    return digest([lesson["id"], *exact_key(lesson)])


def _give_notes(merge: Merge, lessons: Sequence[Row]) -> None:
    """The source that the same memory has, or would have, if it is written directly."""
    contents = [{name: lesson[name] for name in _NOTE} for lesson in lessons]
    identities = [digest(["note", content]) for content in contents]
    found = merge.find(tables.sources, "identity", identities, "id", "replaced_by")
    ids = {row.identity: row.id for row in found if row.replaced_by is None}
    common = {"kind": "note", "created_at": now(), "learned_at": now()}
    new = []
    for lesson, content, identity in zip(lessons, contents, identities, strict=True):
        if identity not in ids:
            ids[identity] = new_id()
            keys = {"id": ids[identity], "identity": identity, "digest": identity}
            new.append({**common, **keys, "user": lesson["user"], "content": content})
        lesson["note"] = ids[identity]
    merge.insert(tables.sources, new)


def _memory(lesson: Row, job_id: str) -> Row:
    return {
        **lesson,
        "status": "active",
        "version": 1,
        "support": 1,
        "sources": [{"id": id_, "job_id": job_id, "message_ids": []} for id_ in _notes(lesson)],
        "cues": [""],
        "edits": {},
        "valid_from": lesson["created_at"] if lesson["kind"] == "personal" else None,
        "valid_to": None,
    }


def _first_version(memory: Row) -> Row:
    state = State.model_construct(**{name: memory[name] for name in State.model_fields})
    return {
        "memory_id": memory["id"],
        "version": 1,
        "cause": "created",
        "time": memory["updated_at"],
        "state": state.model_dump(mode="json"),
        "edits": {},
    }


class _Uses(BaseModel):
    """ReMe counts a memory's uses, and those that helped, in its metadata."""

    freq: int = Field(lt=2**31)
    utility: int = Field(ge=0)


def _outcomes(memory: Row) -> Row | None:
    try:
        uses = _Uses.model_validate(memory["metadata"])
    except ValidationError:
        return None
    counts = Counts(served=uses.freq, scored=uses.freq, score_sum=float(uses.utility))
    return {"memory_id": memory["id"], **vars(counts)} if uses.utility <= uses.freq else None


def _contribution(lesson: Row) -> Row:
    """A guide's names its memory in place of a source, so that the next edition takes it over."""
    draft = {name: lesson[name] for name in (*_NOTE, "author", "confidence")}
    return {
        "memory_id": lesson["id"],
        "origin_id": lesson.get("note", lesson["id"]),
        "repeat_key": lesson["id"] if lesson["guide_of"] else lesson["wording_key"],
        "created_at": now(),
        "draft": {**draft, "evidence": [{"source_id": id_} for id_ in _notes(lesson)]},
        "sources": [{"source_id": id_, "learned_from": True} for id_ in _notes(lesson)],
    }


def _notes(lesson: Row) -> list[str]:
    return [lesson["note"]] if "note" in lesson else []
