import asyncio
from datetime import UTC, datetime

import pytest

import remq
from memory_ops.kinds.tool.guides.schedule import update_due_guides
from tests.support import runs
from tests.support.processes import Processes
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import Status
from tests.support.servers import RedisServer

CALL = {"tool": "search", "input": {"q": "kettle"}, "output": "2 results", "success": True}
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def counts(rig, workspace="w"):
    return {t.tool: (t.calls, t.successes) for t in rig.client.list_tools(workspace).items}


def test_a_call_counts_at_once_and_costs_no_llm_call(make_rig, llm_settings, llm_server):
    rig = make_rig(llm=llm_settings)

    job = rig.client.add_tool_calls("w", [CALL | {"task": "Find a kettle"}])

    assert (job.status, counts(rig), counts(rig, "other")) == ("queued", {"search": (1, 1)}, {})
    assert rig.finish(job).status == "succeeded"
    assert rig.client.recommend("w", "Find a toaster").tools[0].tool == "search"
    assert not llm_server.requests


def test_a_retry_counts_once_and_two_identical_calls_twice(rig):
    first = rig.client.add_tool_calls("w", [CALL, CALL], idempotency_key="k")
    assert rig.client.add_tool_calls("w", [CALL, CALL], idempotency_key="k").id == first.id
    assert counts(rig) == {"search": (2, 2)}
    with pytest.raises(remq.Conflict):
        rig.client.add_tool_calls("w", [CALL], idempotency_key="k")

    named = CALL | {"id": "c1"}
    rig.client.add_tool_calls("w", [CALL, named, named])
    job = rig.client.add_tool_calls("w", [named, named | {"tool": "fetch"}])

    assert counts(rig) == {"fetch": (1, 1), "search": (4, 4)}
    assert [skip.reason for skip in job.result.skipped] == ["duplicate"]


def test_calls_with_no_output_or_no_arguments_count(make_rig):
    rig = make_rig()
    empty = [{"output": ""}, {"output": None, "input": {}}, {"input": ""}, {}]

    rig.client.add_tool_calls("w", [{"tool": "ping", "success": False, **its} for its in empty])

    errors = rig.client.get_tool("w", "ping").errors
    assert [(error.error, error.calls) for error in errors] == [("(no output)", 4)]


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"success": None}, "calls[1].success"),
        ({"seconds": -1}, "calls[1].seconds"),
        ({"time": "2026-01-01T00:00:00"}, "calls[1].time"),
        ({"tool": ""}, "calls[1].tool"),
    ],
)
def test_one_bad_call_is_named_and_nothing_is_stored(make_rig, wrong, field):
    rig = make_rig()
    with pytest.raises(remq.CallerError) as refused:
        rig.client.add_tool_calls("w", [CALL, CALL | wrong])
    assert (refused.value.field, counts(rig)) == (field, {})


def test_calls_that_meet_a_full_queue_are_not_counted(make_rig, monkeypatch):
    monkeypatch.setattr("remq._client.exchange.TRIES", 1)
    rig = make_rig(limits={"waiting_parts": 1})
    rig.client.add_tool_calls("w", [CALL | {"task": "one"}])
    with pytest.raises(remq.RemqError, match="waiting_parts"):
        rig.client.add_tool_calls("w", [CALL | {"task": "two"}])
    assert counts(rig) == {"search": (1, 1)}


def test_secrets_are_not_stored_and_large_calls_are_cut(make_rig):
    rig = make_rig()
    call = {
        "tool": "push",
        "success": False,
        "task": f"Push with {TOKEN}",
        "input": {"auth": TOKEN, "body": "word " * 10_000},
        "output": f"{TOKEN} " + "log " * 10_000 + "\nError: \0denied \ud800",
    }

    rig.finish(rig.client.add_tool_calls("w", [call]))

    example = rig.client.get_tool("w", "push").errors[0].examples[0]
    assert set(example.input) == {"auth", "body"} and len(example.input["body"]) <= 2_000
    assert len(example.output) <= 2_000 and "denied" in example.output
    files = rig.engine.settings.data_dir.glob("ledger.db*")
    stored = b"".join(file.read_bytes() for file in files)
    assert b"Push with" in stored and TOKEN.encode() not in stored


def test_any_text_names_a_tool(make_rig):
    rig = make_rig()
    names = ["stocks", "stocks/series", "a/guide", "recommend", "..", "搜索 ?#%", "line\n", "/"]
    for number, name in enumerate(names, 1):
        rig.client.add_tool_calls("w", [CALL | {"tool": name}] * number)

    for number, name in enumerate(names, 1):
        assert rig.client.get_tool("w", name).calls == number
        assert rig.client.tool_series("w", name).points[0].calls == number
        assert rig.client.update_guide("w", name).kind == "tool_guide"
    assert rig.http.get("/v1/workspaces/w/tools/a/guide/series").json()["tool"] == "a/guide"
    for read in (rig.client.get_tool, rig.client.tool_series, rig.client.update_guide):
        with pytest.raises(remq.NotFound, match="no calls of that tool"):
            read("w", "unknown")


def test_a_runs_calls_count_once_and_go_when_it_is_replaced(rig):
    time = datetime(2026, 3, 1, tzinfo=UTC)
    push = runs.rejected_push(run_id="r", time=time)
    rig.learn(push, runs.refund())
    rig.learn(push)
    rig.finish(rig.client.relearn("w"))

    assert counts(rig) == {"bash": (3, 2), "get_order": (1, 1), "refund_order": (1, 1)}
    bash = rig.client.get_tool("w", "bash")
    assert "failed to push" in bash.errors[0].error and bash.last_called_at == time
    assert rig.client.recommend("w", "Push my commits").tools[0].tool == "bash"

    rig.learn(runs.run(runs.user("Push it."), runs.shell("git push", "Done."), run_id="r"))
    assert counts(rig)["bash"] == (1, 1) and not rig.client.get_tool("w", "bash").errors

    rig.learn(runs.run(runs.user("Push it."), runs.agent("I can't."), run_id="r"))
    assert set(counts(rig)) == {"get_order", "refund_order"}


def test_a_run_replaced_while_it_waits_is_never_counted(make_rig):
    rig = make_rig()
    rig.client.add_trajectories("w", [runs.rejected_push(run_id="r")])
    rig.learn(runs.refund(run_id="r"))
    assert set(counts(rig)) == {"get_order", "refund_order"}


def test_only_the_agents_answered_calls_count_and_are_timed(make_rig):
    rig = make_rig()
    asked, answered = runs.call("ping")
    timed = [asked | {"time": "2026-03-01T10:00:00Z"}, answered | {"time": "2026-03-01T10:00:02Z"}]

    rig.learn(runs.run(runs.user("Help"), timed, runs.call("reboot", by="user"), asked))

    assert counts(rig) == {"ping": (1, 1)}
    assert rig.client.get_tool("w", "ping").seconds.p50 == 2


def test_a_run_whose_job_failed_counts_once_after_the_retry(make_rig, llm_settings, llm_server):
    rig = make_rig(llm=llm_settings)
    answer, llm_server.respond = llm_server.respond, Status(401)
    job = rig.learn(runs.rejected_push())
    assert job.status == "failed"

    llm_server.respond = answer
    assert rig.finish(rig.client.retry_job(job.id)).status == "succeeded"
    assert counts(rig) == {"bash": (3, 2)}


def test_one_call_and_then_silence_is_enough_for_a_guide(make_rig):
    rig = make_rig(flows={"tool_guides": {"schedule": {"quiet_seconds": 0.05}}})
    rig.client.add_tool_calls("w", [CALL | {"success": False, "output": "Error: index offline"}])
    assert rig.client.get_tool("w", "search").guide is None

    def guide():
        update_due_guides(rig.engine)
        rig.step()
        return rig.client.get_tool("w", "search").guide

    assert "worked in 0 of 1 call" in eventually(guide, seconds=30).text


def test_2000_calls_from_50_clients_through_two_gateways_count_exactly(tmp_path, postgres):
    async def send(one, other, sender):
        """Half of its calls go to both gateways at once, as a retry after a timeout may."""
        for size, clients in ((1, [one]), (9, [other]), (10, [one]), (20, [one, other])):
            calls = [CALL | {"success": size != 10, "tokens": sender}] * size
            key = f"{sender}-{size}"
            await asyncio.gather(
                *(client.add_tool_calls("w", calls, idempotency_key=key) for client in clients)
            )

    async def send_all(urls):
        async with remq.AsyncClient(urls[0]) as a, remq.AsyncClient(urls[1]) as b:
            await asyncio.gather(*(send(a, b, n) if n % 2 else send(b, a, n) for n in range(50)))

    with RedisServer() as broker, QdrantStandIn() as index:
        shared = {
            "REMQ_DATABASE_URL": postgres.new_database(),
            "REMQ_BROKER_URL": broker.url,
            "REMQ_INDEX__BACKEND": "qdrant",
            "REMQ_INDEX__URL": index.url,
        }
        with Processes(tmp_path, **shared) as processes:
            gateways = [processes.serve() for _ in range(2)]
            asyncio.run(send_all([gateway.url for gateway in gateways]))

            for gateway in gateways:
                with gateway.client as client:
                    tool, series = client.get_tool("w", "search"), client.tool_series("w", "search")
                assert (tool.calls, tool.successes, tool.errors[0].calls) == (2_000, 1_500, 500)
                assert (tool.tokens.count, tool.tokens.mean) == (2_000, 24.5)
                assert sum(point.calls for point in series.points) == 2_000
