"""Finding a user's latest memories on a subject."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import CompoundSelect, Connection, bindparam, select, union_all

from memory_ops.ledger.tables import memory_subjects as subjects


class Mention(NamedTuple):
    subject: str
    memory_id: str
    words: str | None
    time: datetime


def latest(db: Connection, workspace: str, user: str, most: Mapping[str, int]) -> list[Mention]:
    """At most so many for each subject."""
    if not most:
        return []
    named = {f"subject{at}": subject for at, subject in enumerate(most)}
    rows = db.execute(_latest(*most.values()), {"workspace": workspace, "user": user, **named})
    return [Mention(*row) for row in rows]


@lru_cache(maxsize=64)
def _latest(*limits: int) -> CompoundSelect[*tuple[Any, ...]]:
    theirs = select(*subjects.c[Mention._fields]).filter_by(
        workspace=bindparam("workspace"), user=bindparam("user")
    )
    newest = theirs.order_by(subjects.c.time.desc(), subjects.c.memory_id.desc())
    return union_all(
        *(
            select(newest.filter_by(subject=bindparam(f"subject{at}")).limit(limit).subquery())
            for at, limit in enumerate(limits)
        )
    )
