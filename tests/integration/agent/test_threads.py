"""A call on another thread goes when its user is erased, and is never another user's."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.pool import ThreadPool

import pytest

import remq
from tests.support import runs


@pytest.fixture
def sent(line):
    """Closes the client, and gives each call's user and arguments."""
    calls = []

    def note(request):
        calls.extend(json.loads(request.read()).get("calls", []))
        return line.rig._answer(request)

    def sent():
        line.settle()
        return sorted((call.get("user", ""), call["input"]["words"]) for call in calls)

    line.trouble = note
    return sent


@pytest.fixture
def look_up(line):
    return line.client.record_calls("w", name="look_up")(lambda words: f"Found {words}")


def on_a_thread(function, *args):
    thread = threading.Thread(target=function, args=args)
    thread.start()
    thread.join()


def side_by_side(line, work):
    """Runs of two users, both open throughout the work of each. Both raise."""
    barrier = threading.Barrier(2)

    def agent(user):
        with suppress(LookupError), line.client.run("w", "Look it up", user=user) as run:
            barrier.wait()
            work(run, f"{user}s words")
            barrier.wait()
            raise LookupError

    with ThreadPoolExecutor(2) as agents:
        list(agents.map(agent, ["ann", "bob"]))


@pytest.mark.parametrize("way", ["executor", "thread", "thread in an executor", "run_in_executor"])
def test_each_users_call_is_theirs_and_goes_with_them(line, look_up, sent, way):
    async def from_a_loop(words):
        await asyncio.get_running_loop().run_in_executor(shared, look_up, words)

    ways = {
        "executor": lambda _, words: shared.submit(look_up, words=words).result(),
        "thread": lambda _, words: on_a_thread(look_up, words),
        "thread in an executor": lambda _, w: shared.submit(on_a_thread, look_up, w).result(),
        "run_in_executor": lambda _, words: asyncio.run(from_a_loop(words)),
    }
    with ThreadPoolExecutor(1) as shared:
        side_by_side(line, ways[way])
        shared.submit(look_up, "nobodys words").result()

    assert sent() == [("", "nobodys words"), ("ann", "anns words"), ("bob", "bobs words")]
    line.rig.finish(line.rig.client.erase_user("w", "ann"))
    exported = line.rig.client.export_workspace("w", "export.jsonl").read_text()
    assert "bobs words" in exported and "anns words" not in exported
    assert line.rig.client.get_tool("w", "look_up").calls == 2


def test_a_shared_workers_call_counts_without_its_values(line, look_up, sent):
    with ThreadPool(1) as workers:
        side_by_side(line, lambda _, words: workers.apply(look_up, [words]))

    assert sent() == [("", "[REDACTED]")] * 2
    assert "s words" not in line.rig.client.export_workspace("w", "export.jsonl").read_text()


def test_a_shared_workers_call_is_the_runs_whose_messages_show_it(line, look_up, sent):
    def work(run, words):
        found = workers.apply(look_up, [words])
        run.messages = [runs.user("Look it up"), *runs.call("look_up", {"words": words}, found)]

    with ThreadPool(1) as workers:
        side_by_side(line, work)

    assert sent() == [("ann", "anns words"), ("bob", "bobs words")]
    assert line.rig.client.get_tool("w", "look_up").calls == 2


def test_a_worker_that_one_users_run_started_is_not_theirs_for_good(line, look_up, sent):
    with line.client.run("w", "Look it up", user="ann"):
        workers = ThreadPool(1)
        workers.apply(look_up, ["anns words"])
        with line.client.run("w", "Look it up", user="bob"):
            workers.apply(look_up, ["bobs words"])
    with workers:
        workers.apply(look_up, ["later words"])

    assert sent() == [("", "[REDACTED]"), ("", "[REDACTED]"), ("ann", "anns words")]


def test_an_older_worker_can_only_be_serving_the_one_open_run(line, look_up, sent):
    with ThreadPool(1) as workers, line.client.run("w", "Look it up", user="ann"):
        workers.apply(look_up, ["anns words"])

    assert sent() == [("ann", "[REDACTED]")]


def test_a_call_outside_any_run_is_not_given_to_one_that_is_open(line, look_up, sent):
    barrier = threading.Barrier(2)

    def agent():
        with line.client.run("w", "Look it up", user="ann"):
            barrier.wait()
            barrier.wait()

    with ThreadPoolExecutor(1) as agents:
        agents.submit(agent)
        barrier.wait()
        look_up("bobs words")
        on_a_thread(look_up, "bobs words")
        barrier.wait()

    assert sent() == [("", "[REDACTED]")] * 2


def test_a_job_that_outlasts_its_run_still_goes_with_its_user(line, look_up, sent):
    freed = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(TimeoutError), line.client.run("w", "Look it up", user="ann"):
            job = pool.submit(lambda: freed.wait() and look_up("anns words"))
            job.result(0)
        with line.client.run("w", "Look it up", user="bob"):
            freed.set()
            job.result()

    assert sent() == [("ann", "[REDACTED]")]


def test_where_runs_have_no_user_a_workers_call_keeps_its_values(line, look_up, sent):
    with ThreadPool(1) as workers, line.client.run("w", "Look it up"):
        workers.apply(look_up, ["some words"])

    assert sent() == [("", "some words")]


def test_a_call_in_an_inner_run_of_another_workspace_is_the_users_too(line, look_up, sent):
    with line.client.run("outer", "Plan", user="ann"), line.client.run("inner", "Look it up"):
        look_up("anns words")

    assert sent() == [("ann", "anns words")]


def test_one_async_client_serves_many_threads_and_loops(served):
    served.start()
    client = remq.AsyncClient(served.url)

    def ask(number):
        return asyncio.run(client.report_outcome("w", number / 20, run_id=str(number))).score

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(20))) == [number / 20 for number in range(20)]
