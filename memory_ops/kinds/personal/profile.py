"""Reading what is known of a user."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_profiles as profiles
from memory_ops.kinds.personal.ledger.personal_profiles import Line
from memory_ops.models.ids import digest
from memory_ops.models.personal import Profile, ProfileLine


def current_profile(db: Connection, workspace: str, user: str) -> Profile | None:
    """`user` is the name as it is stored: after `redact_name`."""
    stored = profiles.get(db, workspace, user)
    lines = standing(db, workspace, stored.lines) if stored else []
    if stored is None or not lines:
        return None
    topics: dict[str, list[str]] = {}
    for line in lines:
        topics.setdefault(line.topic, []).append(line.text)
    return Profile(
        version=stored.version,
        updated_at=stored.updated_at,
        lines=[public(line) for line in lines],
        text="\n".join(f"{topic}: {' '.join(texts)}" for topic, texts in topics.items()),
    )


def standing(db: Connection, workspace: str, lines: Sequence[Line]) -> list[Line]:
    """The lines whose facts are all still active, and still say what they said."""
    contents = profiles.active_contents(db, workspace, [i for line in lines for i in line.facts])
    words = {id_: digest(content) for id_, content in contents.items()}
    return [line for line in lines if line.facts.items() <= words.items()]


def public(line: Line) -> ProfileLine:
    return ProfileLine(id=line.id, topic=line.topic, text=line.text, facts=list(line.facts))
