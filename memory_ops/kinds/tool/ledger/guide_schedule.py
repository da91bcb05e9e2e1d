"""Queries on which guides are behind their calls, and which job is catching up."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, exists, func, literal_column, select, tuple_

from memory_ops.kinds.tool.ledger.guide_tables import guide_schedule as schedule
from memory_ops.ledger.database import upsert
from memory_ops.ledger.parts import Part
from memory_ops.ledger.statements import Upsert
from memory_ops.ledger.tables import jobs, parts
from memory_ops.models.ids import now

_CAUGHT_UP = {"changes": 0, "first_change_at": None, "last_change_at": None, "look_at": None}
_WITH_JOB = select(schedule, jobs.c.status.label("job_status")).outerjoin_from(
    schedule, jobs, jobs.c.id == schedule.c.job_id
)
_ADD_CHANGES = Upsert(
    schedule,
    lambda new: new.on_conflict_do_update(
        index_elements=schedule.primary_key,
        set_={
            "changes": schedule.c.changes + new.excluded.changes,
            "first_change_at": func.coalesce(
                schedule.c.first_change_at, new.excluded.first_change_at
            ),
            "last_change_at": new.excluded.last_change_at,
            "look_at": func.coalesce(schedule.c.look_at, new.excluded.look_at),
        },
    ),
)


@dataclass(frozen=True)
class Standing:
    workspace: str
    tool: str
    changes: int
    first_change_at: datetime | None
    last_change_at: datetime | None
    look_at: datetime | None
    job_id: str | None
    job_status: str | None
    submitted_at: datetime | None
    trigger: str | None
    tries: int
    part_id: str | None


def calls_changed(db: Connection, workspace: str, tools: Mapping[str, int]) -> None:
    """Note how many calls of each tool this transaction adds or withdraws. Signs are ignored."""
    times = dict.fromkeys(("first_change_at", "last_change_at", "look_at"), now())
    common = {"workspace": workspace, "tries": 0, **times}
    _ADD_CHANGES.run(
        db, [{**common, "tool": tool, "changes": abs(count) or 1} for tool, count in tools.items()]
    )


def standing(db: Connection, workspace: str, tool: str) -> Standing | None:
    row = db.execute(_WITH_JOB.where(_of(workspace, tool))).mappings().first()
    return Standing(**row) if row else None


def any_to_look_at(db: Connection, time: datetime) -> bool:
    return bool(db.scalar(select(exists().where(schedule.c.look_at <= time))))


def take_to_look_at(db: Connection, time: datetime, until: datetime, limit: int) -> list[Standing]:
    """Puts them off, so that no other sweeper looks at the same ones."""
    due = schedule.alias("due")
    waiting = select(due.c.workspace, due.c.tool).where(due.c.look_at <= time)
    # As a plain subquery, PostgreSQL may run it again for each row, and so pass the limit.
    taken = waiting.order_by(due.c.look_at).limit(limit).with_for_update(skip_locked=True).cte()
    its_job = select(jobs.c.status).where(literal_column("jobs.id = guide_schedule.job_id"))
    update = schedule.update().where(tuple_(*schedule.c["workspace", "tool"]).in_(select(taken)))
    rows = db.execute(
        update.values(look_at=until).returning(schedule, its_job.label("job_status"))
    ).mappings()
    return [Standing(**row) for row in rows]


def look_again(db: Connection, seen: Standing, time: datetime) -> None:
    """Does nothing if a job, or another scheduler, has got there first."""
    unmoved = _of(seen.workspace, seen.tool) & (schedule.c.look_at == seen.look_at)
    db.execute(schedule.update().where(unmoved).values(look_at=time))


def hand_to_job(db: Connection, workspace: str, tool: str, job_id: str, trigger: str) -> None:
    """The changes are the job's from now on, so a job that fails is not submitted again."""
    values = {"job_id": job_id, "submitted_at": now(), "trigger": trigger, **_CAUGHT_UP}
    db.execute(
        upsert(db, schedule)
        .values(workspace=workspace, tool=tool, tries=1, **values)
        .on_conflict_do_update(
            index_elements=["workspace", "tool"], set_={**values, "tries": schedule.c.tries + 1}
        )
    )


def take_turn(db: Connection, part: Part, tool: str) -> bool:
    """False while another part is working on this guide."""
    another = exists().where(
        _of(part.workspace, tool),
        parts.c.id == schedule.c.part_id,
        parts.c.id != part.id,
        parts.c.status == "running",
        parts.c.result.is_(None),
    )
    if db.scalar(select(another)):
        return False
    db.execute(
        schedule.update().where(_of(part.workspace, tool)).values(part_id=part.id, **_CAUGHT_UP)
    )
    return True


def committed(db: Connection, workspace: str, tool: str) -> None:
    db.execute(schedule.update().where(_of(workspace, tool)).values(tries=0))


def _of(workspace: str, tool: str) -> ColumnElement[bool]:
    return (schedule.c.workspace == workspace) & (schedule.c.tool == tool)


def delete(db: Connection, workspace: str, tool: str) -> None:
    db.execute(schedule.delete().filter_by(workspace=workspace, tool=tool))
