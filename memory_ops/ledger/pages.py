"""Paging through a table by its `seq`, which stays right while rows are added."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, RowMapping, Select, func

from memory_ops.models.base import Page
from memory_ops.models.errors import CallerError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Paging:
    limit: int = 100
    cursor: str | None = None
    offset: int = 0


def page(
    db: Connection,
    query: Select[*tuple[Any, ...]],
    seq: Column[int],
    paging: Paging,
    build: Callable[[RowMapping], Item],
    *,
    newest_first: bool = True,
) -> Page[Item]:
    total = db.execute(query.with_only_columns(func.count(seq))).scalar_one()
    if paging.cursor is not None:
        last = _position(paging.cursor)
        query = query.where(seq < last if newest_first else seq > last)
    query = query.order_by(seq.desc() if newest_first else seq).limit(paging.limit + 1)
    rows = db.execute(query.offset(paging.offset or None)).mappings().all()
    shown = rows[: paging.limit]
    return Page(
        items=[build(row) for row in shown],
        total=total,
        next_cursor=str(shown[-1]["seq"]) if len(rows) > len(shown) else None,
    )


def _position(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 18):
        raise CallerError("pass a `next_cursor` as it was given", field="cursor")
    return int(cursor)
