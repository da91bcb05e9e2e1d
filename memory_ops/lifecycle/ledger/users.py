"""Queries on users. A user exists for as long as anything that is stored names them."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, cast

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    FromClause,
    Select,
    exists,
    func,
    literal,
    select,
    union_all,
)

from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.ledger.outcome_tables import runs
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.statements import in_any_case
from memory_ops.ledger.tables import memories, sources
from memory_ops.ledger.undo_tables import former_calls
from memory_ops.lifecycle.ledger.import_chunks import waiting_users
from memory_ops.models.base import Page
from memory_ops.models.errors import NotFound
from memory_ops.models.personal import UserSummary

_IN_ORDER = (sources, memories, tool_calls, runs)
_UNORDERED = (former_calls, waiting_users)
_COUNTED = {"sources": sources, "tool_calls": tool_calls, "retrievals": runs}
_MOST_ROWS = 10**15


def is_known(db: Connection, workspace: str, user: str) -> bool:
    return any(
        db.scalar(select(exists().where(table.c.workspace == workspace, table.c.user == user)))
        for table in (*_IN_ORDER, *_UNORDERED)
    )


def get(db: Connection, workspace: str, user: str) -> UserSummary:
    if not is_known(db, workspace, user):
        raise NotFound("nothing has been stored for this user in this workspace")
    return _summaries(db, workspace, [user])[0]


def list_page(
    db: Connection, workspace: str, paging: Paging, search: str = ""
) -> Page[UserSummary]:
    """By the first table that names them, and in it by when they first appeared."""
    named = union_all(*_places(workspace)).subquery()
    users = (
        select(named.c.user, func.min(named.c.seq).label("seq")).group_by(named.c.user).subquery()
    )
    first_seen = cast("Column[int]", users.c.seq)
    query = select(users).where(*(in_any_case(users.c.user, word) for word in search.split()))
    names = page(db, query, first_seen, paging, itemgetter("user"), newest_first=False)
    items = _summaries(db, workspace, names.items)
    return Page(items=items, total=names.total, next_cursor=names.next_cursor)


def _places(workspace: str) -> list[Select[Any, Any]]:
    """For each table, its users with a number that no other user has."""
    numbers: dict[FromClause, ColumnElement[int]] = {
        table: func.min(table.c.seq) for table in _IN_ORDER
    }
    numbers |= {table: func.row_number().over(order_by=table.c.user) for table in _UNORDERED}
    return [
        select(table.c.user, (number + literal(at * _MOST_ROWS, BigInteger)).label("seq"))
        .where(table.c.workspace == workspace, table.c.user.is_not(None))
        .group_by(table.c.user)
        for at, (table, number) in enumerate(numbers.items())
    ]


def _summaries(db: Connection, workspace: str, users: Sequence[str]) -> list[UserSummary]:
    active = select(memories.c.user, memories.c.author, func.count()).where(
        memories.c.workspace == workspace, memories.c.user.in_(users), memories.c.status == "active"
    )
    found = {u: UserSummary(user=u, workspace=workspace, facts=0, statements=0) for u in users}
    for user, author, count in db.execute(active.group_by(memories.c.user, memories.c.author)):
        if author == "extractive":
            found[user].statements += count
        else:
            found[user].facts += count
    for name, table in _COUNTED.items():
        theirs = select(table.c.user, func.count()).where(
            table.c.workspace == workspace, table.c.user.in_(users)
        )
        if table is sources:
            theirs = theirs.where(sources.c.grew_into.is_(None))
        for user, count in db.execute(theirs.group_by(table.c.user)):
            setattr(found[user], name, count)
    return list(found.values())
