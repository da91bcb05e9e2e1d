"""A call counts once, whichever ways it arrives."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from memory_ops.lifecycle.erasure.retention import expire
from tests.integration.erasure.traces import places_of
from tests.integration.transfer.workspace import exported, load
from tests.support import runs

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
ORDER = {"order": "A1"}


def direct(output="shipped", input=ORDER, **fields):
    return {"tool": "look", "input": input, "output": output, "success": True, **fields}


def run(*results, input=ORDER, **fields):
    calls = [runs.call("look", input, result) for result in results or ["shipped"]]
    return runs.run(runs.user("Where is my order?"), *calls, **{"score": None, **fields})


def send(rig, item, workspace="w"):
    if "messages" in item:
        return rig.learn(item, workspace=workspace)
    return rig.client.add_tool_calls(workspace, [item])


def counts(rig, workspace="w"):
    """Calls and successes."""
    tools = rig.client.list_tools(workspace).items
    return sum(tool.calls for tool in tools), sum(tool.successes for tool in tools)


def revert(rig, job):
    assert rig.finish(rig.client.revert_job(job.id)).status == "succeeded"


RAISED = direct("KeyError: no such order", success=False)
ONE_CALL = {
    "alike": (direct(), run()),
    "only the run has a user": (direct(), run(user="ann")),
    "printed by Python": (
        direct({"city": "Zürich", "late": False, "note": None}),
        run("{'city': 'Zürich', 'late': False, 'note': None}"),
    ),
    "wrapped": (direct(), run({"result": "shipped"})),
    "no result": (direct(None), run("Done")),
    "an object": (direct("<Order>"), run("Order(id=1)")),
    "cut short": (direct("word " * 900), run("word " * 100 + "wo [truncated]")),
    "defaults and types": (direct(input={"n": 5.0, "page": 1}), run(input={"n": "5"})),
    "defaults, wrapped": (direct(input={"n": 5, "page": 1}), run({"r": "shipped"}, input={"n": 5})),
    "a reworded failure": (RAISED, run("Error: the tool crashed")),
    "a failure that reads as an answer": (RAISED, run("Sorry, no such order exists.")),
    "only its id": (direct(None, input=None, id="call"), run()),
    "a run with no times": (direct(time=NOON), run()),
    "a run's one time": (direct(time=NOON), run(time=NOON + timedelta(hours=2))),
}
TWO_CALLS = {
    "other arguments": (direct(input={"order": "B2"}), run()),
    "another result": (direct({"status": "packed"}), run({"status": "shipped"})),
    "another outcome": (RAISED, run()),
    "another tool": (direct(tool="find"), run()),
    "another user": (direct(user="bob"), run(user="ann")),
    "another week": (direct(time=NOON), run(time=NOON + timedelta(days=7))),
    "only an id in common": (direct("packed", input={"order": "B2"}, id="call"), run()),
    "made again": (direct(), direct()),
    "two runs": (run(run_id="a", user="ann"), run(run_id="b", user="bob")),
}


@pytest.mark.parametrize(("cases", "calls"), [(ONE_CALL, 1), (TWO_CALLS, 2)], ids=["one", "two"])
def test_two_reports_are_one_call_only_if_they_agree(rig, cases, calls):
    for number, (name, reports) in enumerate(cases.items()):
        for workspace, order in ((f"a{number}", reports), (f"b{number}", reports[::-1])):
            for report in order:
                send(rig, report, workspace)
            assert counts(rig, workspace)[0] == calls, name
        assert counts(rig, f"a{number}") == counts(rig, f"b{number}"), name


def test_the_call_has_what_each_report_knew_until_that_is_reverted(rig):
    def figures():
        tool = rig.client.get_tool("w", "look")
        return tool.calls, tool.successes, tool.seconds and tool.seconds.p50, len(tool.versions)

    send(rig, run("Sorry, no such order exists."))
    job = send(rig, RAISED | {"seconds": 2, "version": "7"})
    assert figures() == (1, 0, 2, 1)
    revert(rig, job)
    assert figures() == (1, 1, None, 0)


def test_an_id_makes_a_repeat_only_of_the_same_call(rig):
    calls = [
        direct(id="call_0", **differs)
        for differs in (
            {},
            {"input": {"order": "B2"}},
            {"output": "lost"},
            {"user": "ann"},
            {"user": "bob"},
            {"user": "cy", "time": NOON},
            {"user": "cy", "time": NOON + timedelta(seconds=1)},
        )
    ]
    rig.client.add_tool_calls("w", calls)
    send(rig, run(user="ann"))
    job = rig.client.add_tool_calls("w", [call | {"age_seconds": 9} for call in calls])
    assert (counts(rig), len(job.result.skipped)) == ((7, 7), 7)


def test_a_retry_may_have_aged(make_rig):
    rig = make_rig()
    for age in (1, 30):
        rig.client.add_tool_calls("w", [direct(age_seconds=age)], idempotency_key="k")
    assert counts(rig) == (1, 1)


def test_a_growing_history_keeps_the_calls_that_it_has_brought(rig):
    def ids():
        return {its.call_id for its in rig.client.get_tool("w", "look").errors[0].examples}

    seen = set()
    for turns in (1, 2, 3):
        send(rig, direct("Error: busy", success=False))
        job = send(rig, run(*["Error: busy"] * turns, run_id="r"))
        assert counts(rig) == (turns, 0) and seen < ids()
        seen = ids()
    revert(rig, job)
    assert counts(rig) == (3, 0)


def test_a_replaced_run_leaves_the_call_that_was_sent_directly(rig):
    send(rig, run(run_id="r"))
    send(rig, direct())
    send(rig, run("lost", run_id="r"))
    assert counts(rig) == (2, 2)
    send(rig, run("lost", "shipped", run_id="r"))
    assert counts(rig) == (2, 2)


@pytest.mark.parametrize("named", [None, "ann"])
def test_erasing_a_user_takes_both_reports(rig, named):
    send(rig, direct("sent to Zanzibar", user=named))
    send(rig, run("sent to Zanzibar", user="ann"))
    send(rig, direct(user="bob"))

    assert rig.finish(rig.client.erase_user("w", "ann")).result.removed.tool_calls == 1
    assert (counts(rig), places_of(rig, "Zanzibar")) == ((1, 1), [])


def test_a_call_stays_its_users_when_the_run_that_named_them_is_reverted(rig):
    send(rig, direct("sent to Zanzibar"))
    revert(rig, send(rig, run("sent to Zanzibar", user="ann")))
    rig.finish(rig.client.erase_user("w", "ann"))
    assert places_of(rig, "Zanzibar") == []


def test_a_pair_outlasts_its_runs_text_and_its_jobs(make_rig):
    rig = make_rig(retention={"source_days": 1e-9, "job_days": 1e-9})
    send(rig, run())
    send(rig, direct(id="c"))
    assert expire(rig.engine)
    send(rig, direct(id="c"))
    rig.finish(rig.client.relearn("w"))
    assert counts(rig) == (1, 1)

    [source] = rig.client.list_sources("w").items
    assert rig.finish(rig.client.erase_source("w", source.id)).result.removed.tool_calls == 0
    assert counts(rig) == (1, 1)


def test_an_import_meets_the_report_that_the_workspace_has(rig):
    for number, (here, there) in enumerate([(direct(), run()), (run(), direct())]):
        send(rig, here, f"here{number}")
        send(rig, there, f"there{number}")
        job = load(rig, exported(rig, f"there{number}"), f"here{number}")
        assert counts(rig, f"here{number}") == (1, 1)
        revert(rig, job)
        assert counts(rig, f"here{number}") == (1, 1)


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_arrivals_and_reverts_counts_what_is_left(rig, seed):
    """Two users each make a run of calls, many alike. Each call may also be sent directly."""
    rng = random.Random(seed)
    sendings = []
    for user in ("ann", "bob"):
        results = rng.choices(["shipped", "shipped", "lost", "Error: busy"], k=4)
        for at, result in enumerate(results):
            fields = {"id": "call_0", "user": user, "time": NOON + timedelta(seconds=at)}
            if rng.random() < 0.7:
                sendings.append(direct(result, success="Error" not in result, **fields))
        sendings.append(run(*results, user=user, run_id=user))
    rng.shuffle(sendings)

    def expected(standing):
        whole = {its["user"]: its["messages"][2::2] for its in standing if "messages" in its}
        results = [message["content"] for answers in whole.values() for message in answers]
        results += [its["output"] for its in standing if its["user"] not in whole]
        return len(results), sum("Error" not in result for result in results)

    standing = {}
    for item in sendings:
        standing[send(rig, item).id] = item
        if "tool" in item and rng.random() < 0.3:
            send(rig, item)
        assert counts(rig) == expected(standing.values())

    for _ in range(2):
        load(rig, exported(rig), "copy")
        assert rig.client.list_tools("copy") == rig.client.list_tools("w")

    for job_id in rng.sample(list(standing), len(standing)):
        rig.finish(rig.client.revert_job(job_id))
        del standing[job_id]
        assert counts(rig) == expected(standing.values())


def test_a_call_with_a_random_id_is_a_repeat_though_it_is_timed_anew(rig):
    for late in range(2):
        timing = {"time": NOON + timedelta(seconds=late), "seconds": late}
        send(rig, direct(id="call_Qm3xT8vLr2ZpK7wYd9Hn", **timing))
    assert counts(rig) == (1, 1)
