import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from sqlalchemy import event, func, select

from memory_ops.kinds.tool.ledger.tool_tables import tool_tasks
from memory_ops.kinds.tool.proportions import wilson
from memory_ops.kinds.tool.record import withdraw

START = datetime(2026, 3, 1, tzinfo=UTC)


def call(minute=0, success=True, **fields):
    time = START + timedelta(minutes=minute)
    return {"tool": "fetch", "success": success, "time": time, **fields}


def test_the_interval_is_wilsons():
    # Newcombe's worked examples (Statistics in Medicine 17, 857).
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_figures_errors_versions_and_a_recent_turn_are_reported(rig):
    chance = random.Random(0)
    seconds = [chance.lognormvariate(0, 1) for _ in range(150)]
    good = [call(n, version="1", seconds=s, tokens=100) for n, s in enumerate(seconds)]
    missing = [
        call(200 + n, False, version="2", input={"id": f"W{n}31"}, output=f"Error: no order W{n}31")
        for n in range(30)
    ]
    slow = [call(300 + n, False, version="2", output="Error: timed out") for n in range(20)]
    rig.client.add_tool_calls("w", chance.sample(good + missing + slow, 200))

    tool = rig.client.get_tool("w", "fetch")

    assert (tool.calls, tool.successes, tool.success_rate) == (200, 150, 0.75)
    assert tool.interval == pytest.approx((0.686, 0.805), abs=1e-3)
    exact = np.percentile(seconds, [50, 95], method="inverted_cdf")
    assert [tool.seconds.p50, tool.seconds.p95] == pytest.approx(exact, rel=0.04)
    assert (tool.tokens.count, tool.tokens.mean) == (150, 100)
    assert (tool.recent.calls, tool.recent.successes, tool.trend) == (50, 0, "worse")
    assert [(v.version, v.calls, v.successes) for v in tool.versions] == [
        ("2", 50, 0),
        ("1", 150, 150),
    ]
    assert [error.calls for error in tool.errors] == [30, 20]
    assert [e.input["id"] for e in tool.errors[0].examples] == ["W2931", "W2831", "W2731"]


def test_a_series_counts_utc_hours_and_days(rig):
    rig.client.add_tool_calls("w", [call(0), call(59, False), call(60), call(3 * 24 * 60)])

    def points(**options):
        found = rig.client.tool_series("w", "fetch", **options).points
        return [((p.start - START) // timedelta(hours=1), p.calls, p.successes) for p in found]

    assert points() == [(0, 3, 2), (72, 1, 1)]
    assert points(step="hour", limit=2) == [(1, 1, 1), (72, 1, 1)]
    since = datetime(2026, 3, 1, 10, 30, tzinfo=timezone(timedelta(hours=9)))
    assert points(step="hour", since=since, until="2026-03-02T00:00:00Z") == [(1, 1, 1)]


def test_tools_are_paged_by_name(rig):
    rig.client.add_tool_calls("w", [call(tool=name) for name in "cab"])
    first = rig.client.list_tools("w", limit=2)
    rest = rig.client.list_tools("w", cursor=first.next_cursor)
    assert [tool.tool for tool in first.items + rest.items] == ["a", "b", "c"]
    assert (first.total, rest.next_cursor) == (3, None)


def test_withdrawn_calls_leave_what_would_be_there_without_them(rig):
    chance = random.Random(1)

    def some(count, task, **fields):
        return [
            call(
                chance.randrange(3_000),
                chance.random() < 0.6,
                output=chance.choice(["Error: busy", "Error: denied"]),
                version=chance.choice("123"),
                seconds=chance.random(),
                tokens=chance.randrange(50),
                task=task,
                **fields,
            )
            for _ in range(count)
        ]

    kept = some(40, "Fetch a page")
    rig.client.add_tool_calls("never", kept)
    job = rig.client.add_tool_calls("w", some(40, "Fetch a page") + some(3, "List", tool="ls"))
    rig.client.add_tool_calls("w", kept + some(20, "Fetch my diary", user="ana"))
    with rig.engine.ledger.write("w") as db:
        assert withdraw(db, "w", job_id=job.id, user="ana") == {"fetch": 60, "ls": 3}
        assert db.scalar(select(func.count()).where(tool_tasks.c.workspace == "w")) == 1

    def everything(workspace):
        ids = {"errors": {"__all__": {"examples": {"__all__": {"call_id"}}}}}
        return (
            rig.client.list_tools(workspace),
            rig.client.get_tool(workspace, "fetch").model_dump(exclude=ids),
            rig.client.tool_series(workspace, "fetch", step="hour"),
        )

    assert everything("w") == everything("never")


def test_reads_do_no_more_work_as_calls_accumulate(make_rig, monkeypatch):
    """Counted in SQLite's own instructions, which no other load on the machine changes."""
    monkeypatch.setattr("memory_ops.kinds.tool.recommend._CALLS_READ", 100)
    rig, steps = make_rig(), []
    event.listen(
        rig.engine.ledger._pool,
        "checkout",
        lambda connection, *_: connection.set_progress_handler(lambda: steps.append(1), 10),
    )

    def work_after(minutes):
        calls = [call(n, n % 4 > 0, output="Error: busy", version="1") for n in minutes]
        rig.client.add_tool_calls("w", calls)
        steps.clear()
        rig.client.list_tools("w")
        rig.client.get_tool("w", "fetch")
        rig.client.tool_series("w", "fetch", step="hour", limit=2)
        rig.client.recommend("w", "Fetch a page")
        return len(steps)

    assert 0 < work_after(range(120)) * 1.1 > work_after(range(120, 1_100))
