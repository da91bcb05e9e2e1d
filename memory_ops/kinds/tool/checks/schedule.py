"""When rules are brought up to date: as a job's last part ends, if its calls may matter."""

import time
from collections.abc import Iterable

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.kinds.tool.checks.observations import Observer
from memory_ops.kinds.tool.checks.stored import StoredRule, stored_rules
from memory_ops.kinds.tool.checks.update import store, work_out
from memory_ops.kinds.tool.ledger import guides, rule_schedule, rules, tool_stats
from memory_ops.kinds.tool.ledger.rule_schedule import URGENT, Repeats, Standing
from memory_ops.kinds.tool.rules.matching import matches
from memory_ops.ledger import parts
from memory_ops.ledger.parts import NewPart, Part
from memory_ops.memories.indexing import write_points
from memory_ops.models.errors import RemqError
from memory_ops.models.jobs import JobResult
from memory_ops.models.vectors import MemoryKey

log = structlog.get_logger()

PART_KIND = "tool_rules"

# Calls that worked, and that no rule warns of, wait until they are this share of the window.
_WORTH_AN_UPDATE = 0.05
_FEWEST_FAILURES = 3
_TRIES = 3
_TOOLS_IN_A_SWEEP = 50
_SWEEP_SECONDS = 2


def catch_up(engine: Engine, part: Part) -> None:
    with engine.ledger.read() as db:
        behind = rule_schedule.behind(db, part.workspace)
        if not behind or parts.others_to_commit(db, part):
            return
        observer = Observer(db, part.workspace, engine.settings.task.success_threshold)
        few = [its for its in behind if its.changes - its.seen < _WORTH_AN_UPDATE * its.examined]
        active = stored_rules(db, part.workspace, [its.tool for its in few], active=True)
        waiting = [standing for standing in few if not _is_warned_of(observer, standing, active)]
    if waiting:
        with engine.ledger.write(part.workspace) as db:
            rules.save_facts(db, part.workspace, observer.new_facts)
            rule_schedule.put_off(db, part.workspace, waiting)
    for standing in behind:
        if standing not in waiting:
            _update_quietly(engine, part.workspace, standing.tool)


def update_overdue_rules(engine: Engine) -> None:
    """Of the calls that were stored before there were rules. With none this is one indexed read."""
    with engine.ledger.read() as db:
        overdue = rule_schedule.overdue(db, _TOOLS_IN_A_SWEEP)
    until = time.monotonic() + _SWEEP_SECONDS
    for workspace, tool in overdue:
        if time.monotonic() < until:
            _update_quietly(engine, workspace, tool)


def rule_parts(db: Connection, workspace: str, tools: Iterable[str]) -> list[NewPart]:
    """For a job with no other part, at whose end the rules of these tools would be updated."""
    tallies = filter(None, (tool_stats.overall(db, workspace, tool) for tool in tools))
    if any(tally.calls - tally.successes >= _FEWEST_FAILURES for tally in tallies):
        return [NewPart(PART_KIND, "direct", {}, result=JobResult())]
    return []


def mark_all_due(db: Connection, workspace: str) -> list[str]:
    tools = tool_stats.names(db, workspace)
    rule_schedule.note_changes(db, workspace, dict.fromkeys(tools, URGENT))
    return tools


def update_rules(engine: Engine, workspace: str, tool: str) -> None:
    """The learning is done outside the lock, and again if a call is taken back meanwhile."""
    for _ in range(_TRIES):
        with engine.ledger.read() as db:
            observer = Observer(db, workspace, engine.settings.task.success_threshold)
            update = work_out(observer, tool)
        with engine.ledger.write(workspace) as db:
            if rule_schedule.standing(db, workspace, tool).seen > update.standing.changes:
                return  # another update has read more
            read = [call.seq for call in update.calls] if update.verdicts else []
            if len(guides.call_ids(db, workspace, read)) < len(read):
                continue
            rules.save_facts(db, workspace, observer.new_facts)
            result = store(db, workspace, update)
        write_points(engine, [MemoryKey(workspace, i) for i in (*result.created, *result.updated)])
        return


def _update_quietly(engine: Engine, workspace: str, tool: str) -> None:
    """One tool's odd calls must not fail every later job. The update of its guide reports them."""
    try:
        update_rules(engine, workspace, tool)
    except RemqError:
        raise
    except Exception:
        log.exception("rules_not_updated")
        with engine.ledger.write(workspace) as db:
            standing = rule_schedule.standing(db, workspace, tool)
            rule_schedule.caught_up(db, workspace, standing, Repeats())


def _is_warned_of(observer: Observer, standing: Standing, stored: Iterable[StoredRule]) -> bool:
    """Whether one of these rules applies to any of the tool's new calls."""
    db, workspace, new = observer.db, observer.workspace, standing.changes - standing.looked
    if not (active := [its for its in stored if its.rule.tool == standing.tool]):
        return False
    latest = observer.observe(rules.latest_calls(db, workspace, standing.tool, new))
    return any(matches(its.rule, call.facts) for its in active for call in latest)
