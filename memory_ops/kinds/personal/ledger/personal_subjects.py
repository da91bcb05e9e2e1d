"""Finding a user's latest memories on a subject."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, union_all

from memory_ops.ledger.direct import DirectQuery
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
_LATEST_OF_EACH = DirectQuery(
    select(*_PLACED.c[Mention._fields]).where(_PLACED.c.place <= bindparam("most"))
)


def latest(db: Connection, workspace: str, user: str, most: Mapping[str, int]) -> list[Mention]:
    """At most so many for each subject."""
    if not most:
        return []
    named = {f"subject{at}": subject for at, subject in enumerate(most)}
    rows = _latest(*most.values()).rows(db, workspace=workspace, user=user, **named)
    return [Mention(*row) for row in rows]


def latest_of_each(
    db: Connection, workspace: str, user: str, among: Sequence[str], most: int
) -> list[Mention]:
    """On these subjects, at most so many with one gist."""
    rows = _LATEST_OF_EACH.rows_in(db, "among", among, workspace=workspace, user=user, most=most)
    return [Mention(*row) for row in rows]


@lru_cache(maxsize=64)
def _latest(*limits: int) -> DirectQuery:
    newest = _THEIRS.order_by(*_NEWEST_FIRST)
    each = (
        select(newest.filter_by(subject=bindparam(f"subject{at}")).limit(limit).subquery())
        for at, limit in enumerate(limits)
    )
    return DirectQuery(union_all(*each))
