"""Queries on which tools' rules are behind their calls."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from memory_ops.kinds.tool.ledger.rule_tables import rule_schedule as schedule
from memory_ops.ledger.statements import Upsert

URGENT = 1_000
"""So many changes make any tool's rules due."""

_OF_TOOL = (schedule.c.workspace == bindparam("workspace"), schedule.c.tool == bindparam("tool"))
_STANDING = select(*schedule.c["tool", "changes", "looked", "seen", "examined"])
_BEHIND = _STANDING.where(_OF_TOOL[0], schedule.c.changes > schedule.c.looked)
_REPEATS = select(schedule.c.repeats).where(*_OF_TOOL)
_ADD_CHANGES = Upsert(
    schedule,
    lambda new: new.on_conflict_do_update(
        index_elements=schedule.primary_key,
        set_={"changes": schedule.c.changes + new.excluded.changes},
    ),
)


class Standing(NamedTuple):
    tool: str
    changes: int = 0
    looked: int = 0
    seen: int = 0
    examined: int = 0


class Repeats(NamedTuple):
    failed: int = 0
    of: int = 0
    often_work: bool = False


def note_changes(db: Connection, workspace: str, tools: Mapping[str, int]) -> None:
    new = {"workspace": workspace, "looked": 0, "seen": 0, "examined": 0}
    _ADD_CHANGES.run(db, [{**new, "tool": tool, "changes": n} for tool, n in tools.items()])


def standing(db: Connection, workspace: str, tool: str) -> Standing:
    row = db.execute(_STANDING.where(*_OF_TOOL), {"workspace": workspace, "tool": tool}).first()
    return Standing(*row) if row else Standing(tool)


def behind(db: Connection, workspace: str) -> list[Standing]:
    return [Standing(*row) for row in db.execute(_BEHIND, {"workspace": workspace})]


def overdue(db: Connection, limit: int) -> list[tuple[str, str]]:
    """Each with its workspace."""
    query = select(*schedule.c["workspace", "tool"]).filter_by(overdue=True).limit(limit)
    return [(row.workspace, row.tool) for row in db.execute(query)]


def caught_up(db: Connection, workspace: str, read: Standing, repeats: Repeats) -> None:
    update = schedule.update().filter_by(workspace=workspace, tool=read.tool)
    counts = {"looked": read.changes, "seen": read.changes, "examined": read.examined}
    db.execute(update.values(**counts, repeats=repeats, overdue=None))


def put_off(db: Connection, workspace: str, read: Standing) -> None:
    update = schedule.update().filter_by(workspace=workspace, tool=read.tool)
    db.execute(update.values(looked=read.changes))


def repeats(db: Connection, workspace: str, tool: str) -> Repeats:
    return Repeats(*db.scalar(_REPEATS, {"workspace": workspace, "tool": tool}) or ())


def delete(db: Connection, workspace: str, tool: str) -> None:
    db.execute(schedule.delete().filter_by(workspace=workspace, tool=tool))
