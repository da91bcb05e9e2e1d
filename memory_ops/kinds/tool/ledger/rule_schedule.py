"""Queries on which tools' rules are behind their calls."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, case, exists, select

from memory_ops.kinds.tool.ledger.rule_tables import rule_schedule as schedule
from memory_ops.ledger.statements import Upsert
from memory_ops.ledger.tables import memories
from memory_ops.ledger.write_behind import write

URGENT = 1_000
"""So many changes make any tool's rules due."""

_OF_TOOL = (schedule.c.workspace == bindparam("workspace"), schedule.c.tool == bindparam("tool"))
_STANDING = select(*schedule.c["tool", "changes", "looked", "seen", "examined"])
_HAS_RULES = exists().where(
    memories.c.workspace == schedule.c.workspace, memories.c.rule_for == schedule.c.tool
)
_BEHIND = _STANDING.where(
    _OF_TOOL[0], schedule.c.changes > schedule.c.looked, (schedule.c.doubted > 0) | _HAS_RULES
)
_UPDATE = schedule.update().where(
    schedule.c.workspace == bindparam("of"), schedule.c.tool == bindparam("its")
)
_ALL_WELL = _UPDATE.where(schedule.c.doubted <= bindparam("read")).values(doubted=0)
_REPEATS = select(schedule.c.repeats).where(*_OF_TOOL)
_ADD_CHANGES = Upsert(
    schedule,
    lambda new: new.on_conflict_do_update(
        index_elements=schedule.primary_key,
        set_={
            "changes": schedule.c.changes + new.excluded.changes,
            "doubted": case(
                (new.excluded.doubted > 0, schedule.c.changes + new.excluded.changes),
                else_=schedule.c.doubted,
            ),
        },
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


def note_changes(
    db: Connection, workspace: str, tools: Mapping[str, int], went_well: Container[str] = ()
) -> None:
    """Calls that worked, in runs that succeeded, can't give a tool its first rule."""
    new = {"workspace": workspace, "looked": 0, "seen": 0, "examined": 0}
    rows = [
        {**new, "tool": tool, "changes": count, "doubted": 0 if tool in went_well else count}
        for tool, count in tools.items()
    ]
    _ADD_CHANGES.run(db, rows)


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
    counts = {"looked": read.changes, "seen": read.changes, "examined": read.examined}
    write(
        db, _UPDATE, [{**counts, "repeats": repeats, "overdue": None}], of=workspace, its=read.tool
    )


def clear_doubt(db: Connection, workspace: str, read: Standing) -> None:
    db.execute(_ALL_WELL, {"of": workspace, "its": read.tool, "read": read.changes})


def put_off(db: Connection, workspace: str, read: Sequence[Standing]) -> None:
    db.execute(_UPDATE, [{"of": workspace, "its": its.tool, "looked": its.changes} for its in read])


def repeats(db: Connection, workspace: str, tool: str) -> Repeats:
    return Repeats(*db.scalar(_REPEATS, {"workspace": workspace, "tool": tool}) or ())


def delete(db: Connection, workspace: str, tool: str) -> None:
    db.execute(schedule.delete().filter_by(workspace=workspace, tool=tool))
