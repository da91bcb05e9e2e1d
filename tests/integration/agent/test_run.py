import asyncio
import threading

import httpx
import pytest

import remq
from tests.support import runs
from tests.support.rig import eventually
from tests.support.scripted_llm import ScriptedLLM, Status, Trickle
from tests.support.servers import free_port

TASK = "I want a refund, my toaster arrived broken."


def stored(line):
    line.settle()
    client = line.rig.client
    return [client.get_source("w", source.id) for source in client.list_sources("w").items]


def refused(request):
    raise httpx.ConnectError("refused")


def test_a_run_recalls_and_then_credits_what_it_recalled(line):
    line.rig.learn(runs.refund())

    with line.client.run("w", TASK, task_id="refunds", user="dana") as run:
        run.messages = [runs.system(f"Be kind.{run.text}"), runs.user(TASK), runs.agent("No.")]
        run.score = 0.25

    assert "refund_order" in run.text
    assert run.job.kind == "trajectories"
    source = stored(line)[0]
    assert (source.run_id, source.task_id, source.user) == (run.id, "refunds", "dana")
    assert source.content["messages"][0]["content"] == "Be kind."
    record = line.rig.memories()[0].outcomes
    assert (record.scored, record.mean) == (1, 0.25)


def test_a_score_without_messages_is_an_outcome(line):
    line.rig.learn(runs.refund())

    async def main():
        async with line.client.run("w", TASK) as run:
            run.score = True

    asyncio.run(main())

    assert len(stored(line)) == 1
    assert line.rig.memories()[0].outcomes.mean == 1


def test_a_run_that_sets_nothing_submits_nothing(line, caplog):
    with line.client.run("w", TASK) as run:
        pass

    assert (line.paths, run.job, caplog.messages) == (["retrieve"], None, [])


@pytest.mark.parametrize("error", [ValueError("private words"), KeyboardInterrupt()])
def test_a_run_that_raises_goes_in_unscored_and_the_error_goes_on(line, error):
    with pytest.raises(type(error)) as raised, line.client.run("w", TASK) as run:
        run.messages = runs.refund()["messages"]
        raise error

    [source] = stored(line)
    assert raised.value is error
    assert (source.score, source.content["metadata"]) == (None, {"raised": type(error).__name__})


@pytest.mark.parametrize("score", [5, float("nan"), "good"])
def test_a_bad_score_costs_only_the_score(line, caplog, score):
    with line.client.run("w", TASK) as run:
        run.messages, run.score = runs.refund()["messages"], score

    assert [source.score for source in stored(line)] == [None]
    assert "from 0 to 1" in caplog.text


def test_a_message_that_cannot_be_read_is_named_and_the_score_still_counts(line, caplog):
    with line.client.run("w", TASK) as run:
        run.messages, run.score = [runs.user(TASK), {"role": "narrator"}], 1

    assert "messages[1].role" in caplog.text
    assert line.paths == ["retrieve", "outcomes"]


def test_while_remq_is_down_the_agent_carries_on_and_the_run_arrives_later(line, caplog):
    line.trouble = refused

    with line.client.run("w", TASK) as run:
        tries_before_the_run = len(line.paths)
        run.messages, run.score = runs.refund()["messages"], 1

    assert (run.text, run.job, tries_before_the_run) == ("", None, 1)
    assert "goes on without memories: Remq cannot be reached" in caplog.text
    line.trouble = None
    eventually(lambda: line.rig.client.list_jobs().items)
    assert [source.run_id for source in stored(line)] == [run.id]


def test_a_refused_run_is_reported_and_holds_up_no_other(line, caplog):
    for task_id in ("x" * 300, "fits"):
        with line.client.run("w", TASK, task_id=task_id) as run:
            run.messages = runs.refund()["messages"]

    assert "Remq refused 1 run" in caplog.text and "task_id" in caplog.text
    assert [source.task_id for source in stored(line)] == ["fits"]


def test_an_answer_that_never_ends_holds_up_neither_end_of_a_run(caplog):
    with ScriptedLLM(Trickle()) as server:
        client = remq.Client(server.base_url)
        with client.run("w", TASK, timeout=0.05) as run:
            run.messages = [runs.user(TASK)]
    client.close()

    assert caplog.text.count("did not answer within 0.05 s") == 2


def test_the_async_client_sends_its_key_and_leaves_the_loop_free(line):
    loop_ran = threading.Event()

    def answer(body):
        assert loop_ran.wait(60)
        route = "retrieve" if "query" in body else "trajectories"
        return Status(200, line.rig.http.post(f"/v1/workspaces/w/{route}", json=body).json())

    async def main(url):
        async with remq.AsyncClient(url, api_key="its-key") as client:
            asyncio.get_running_loop().call_soon(loop_ran.set)
            async with client.run("w", TASK, timeout=60) as run:
                run.messages = [runs.user(TASK)]
        return run

    line.rig.learn(runs.refund())
    with ScriptedLLM(answer) as server:
        run = asyncio.run(main(server.base_url))

    assert "refund_order" in run.text and run.job
    assert [headers["authorization"] for headers in server.headers] == ["Bearer its-key"] * 2


def test_a_cancelled_run_is_still_handed_over(line):
    async def agent():
        async with line.client.run("w", TASK) as run:
            run.messages = [runs.user(TASK)]
            asyncio.current_task().cancel()
            await asyncio.sleep(60)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(agent())

    assert stored(line)[0].content["metadata"] == {"raised": "CancelledError"}


def test_a_mistake_in_the_arguments_is_an_error_at_once():
    with remq.Client(f"http://127.0.0.1:{free_port()}") as client:
        with pytest.raises(remq.CallerError, match="slashes"):
            client.run("a/b", TASK)
        with pytest.raises(remq.CallerError, match="must be text"):
            client.run("w", [runs.user(TASK)])


def test_a_run_hands_over_its_tools_and_feedback(line):
    def get_order(order_id):
        """Finds an order."""

    with line.client.run("w", TASK) as run:
        run.messages = [runs.user(TASK), runs.agent("No.")]
        run.tools = [get_order, {"type": "function", "function": {"name": "refund"}}, object()]
        run.feedback = AssertionError("no refund was made")

    [source] = stored(line)
    assert source.content["feedback"] == "no refund was made"
    assert [tool["name"] for tool in source.content["tools"]] == ["get_order", "refund"]
