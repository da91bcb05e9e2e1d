"""A user's profile: the standing things, and the LLM's lines whose facts still hold."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.personal.essentials import essentials
from memory_ops.kinds.personal.ledger import personal_profiles as profiles
from memory_ops.kinds.personal.ledger.personal_profiles import Line
from memory_ops.ledger import memories
from memory_ops.memories.kind import Erasing
from memory_ops.models.ids import digest
from memory_ops.models.personal import Profile, ProfileLine
from memory_ops.text.personal.standing import GRAVE


def current_profile(
    db: Connection, workspace: str, user: str, *, whole: bool = True
) -> Profile | None:
    """`user` is the name as it is stored: after `redact_name`. The LLM's lines need `whole`."""
    stored = profiles.get(db, workspace, user) if whole else None
    written = [public(line) for line in standing(db, workspace, stored.lines)] if stored else []
    covered = {id_ for line in written for id_ in line.facts}
    found, updated_at = essentials(db, workspace, user)
    lines = [*(line for line in found if covered.isdisjoint(line.facts)), *written]
    # A tight budget cuts the end, so the gravest things lead, whoever wrote their lines.
    grave = {id_ for line in found if line.topic in GRAVE for id_ in line.facts}
    lines.sort(key=lambda line: grave.isdisjoint(line.facts))
    times = [time for time in (updated_at, stored.updated_at if stored else None) if time]
    if not lines:
        return None
    topics: dict[str, list[str]] = {}
    for line in lines:
        topics.setdefault(line.topic, []).append(line.text)
    return Profile(
        version=stored.version if stored else 0,
        updated_at=max(times),
        lines=lines,
        text="\n".join(f"{topic}: {' '.join(texts)}" for topic, texts in topics.items()),
    )


def standing(db: Connection, workspace: str, lines: Sequence[Line]) -> list[Line]:
    """The lines whose facts are all still active, and still say what they said."""
    contents = profiles.active_contents(db, workspace, [i for line in lines for i in line.facts])
    words = {id_: digest(content) for id_, content in contents.items()}
    return [line for line in lines if line.facts.items() <= words.items()]


def public(line: Line) -> ProfileLine:
    return ProfileLine(id=line.id, topic=line.topic, text=line.text, facts=list(line.facts))


def trim_profile(erasure: Erasing, user: str, facts: Collection[str]) -> None:
    """Drop the lines that rest on these facts. The next profile job restores their other facts."""
    db, workspace = erasure.db, erasure.workspace
    profile = profiles.get(db, workspace, user)
    if profile is None or not facts:
        return
    fallen = [line for line in profile.lines if any(id_ in facts for id_ in line.facts)]
    lines = [line for line in profile.lines if line not in fallen]
    trimmed = replace(profile, version=profile.version + 1, lines=lines)
    profiles.delete_history(db, workspace, user)
    profiles.save(db, workspace, user, trimmed, erasure.job_id, [])
    for memory_id in {id_ for line in fallen for id_ in line.facts} - erasure.deleted:
        memories.mark_for_profile(db, workspace, user, memory_id)
