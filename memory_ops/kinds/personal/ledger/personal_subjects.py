"""Finding a user's latest memories on a subject."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import CompoundSelect, Connection, bindparam, func, select, union_all

from memory_ops.ledger.tables import memory_subjects as subjects


class Mention(NamedTuple):
    subject: str
    memory_id: str
    words: str | None
    time: datetime
    gist: str | None


_NEWEST_FIRST = (subjects.c.time.desc(), subjects.c.memory_id.desc())
_THEIRS = select(*subjects.c[Mention._fields]).filter_by(
    workspace=bindparam("workspace"), user=bindparam("user")
)
_PLACE = func.row_number().over(
    partition_by=[*subjects.c["subject", "gist"]], order_by=_NEWEST_FIRST
)
_PLACED = (
    _THEIRS.add_columns(_PLACE.label("place"))
    .where(subjects.c.subject.in_(bindparam("among", expanding=True)))
    .subquery()
)
_LATEST_OF_EACH = select(*_PLACED.c[Mention._fields]).where(_PLACED.c.place <= bindparam("most"))


def latest(db: Connection, workspace: str, user: str, most: Mapping[str, int]) -> list[Mention]:
    """At most so many for each subject."""
    if not most:
        return []
    named = {f"subject{at}": subject for at, subject in enumerate(most)}
    rows = db.execute(_latest(*most.values()), {"workspace": workspace, "user": user, **named})
    return [Mention(*row) for row in rows]


def latest_of_each(
    db: Connection, workspace: str, user: str, among: Sequence[str], most: int
) -> list[Mention]:
    """On these subjects, at most so many with one gist."""
    asked = {"workspace": workspace, "user": user, "among": among, "most": most}
    return [Mention(*row) for row in db.execute(_LATEST_OF_EACH, asked)]


@lru_cache(maxsize=64)
def _latest(*limits: int) -> CompoundSelect[*tuple[Any, ...]]:
    newest = _THEIRS.order_by(*_NEWEST_FIRST)
    return union_all(
        *(
            select(newest.filter_by(subject=bindparam(f"subject{at}")).limit(limit).subquery())
            for at, limit in enumerate(limits)
        )
    )
