"""An erasure holds against all that an agent's client sends afterwards."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.integration.erasure.traces import places_of, run_about, say
from tests.support import runs
from tests.support.rig import eventually


@pytest.fixture
def rig(line):
    say(line.rig, "alicia", "I live in Zanzibar")
    return line.rig


@pytest.fixture
def look_up(line):
    return line.client.record_calls("w", name="look_up")(lambda words: f"Found {words}")


def assert_nothing_is_left(line):
    line.settle()
    assert places_of(line.rig, "Zanzibar") == places_of(line.rig, "alicia") == []


def test_a_call_on_a_pools_thread_goes_with_the_user_of_a_run_that_raised(line, rig, look_up):
    with suppress(LookupError), line.client.run("w", "Look it up", user="alicia"):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(look_up, "Zanzibar").result()
        raise LookupError
    line.settle()
    assert "tool_calls" in places_of(rig, "Zanzibar")

    assert rig.finish(rig.client.erase_user("w", "alicia")).result.removed.tool_calls == 1
    assert_nothing_is_left(line)


def test_a_run_that_is_open_during_the_erasure_is_not_stored(line, rig, look_up):
    with line.client.run("w", "Where do I live?", user="alicia") as run:
        look_up("Zanzibar")
        rig.finish(rig.client.erase_user("w", "alicia"))
        look_up("Zanzibar again")
        run.messages, run.score = run_about("Zanzibar")["messages"], 1

    assert_nothing_is_left(line)
    assert "trajectories" in line.paths


@pytest.mark.parametrize("run_id", ["chat", None])
def test_a_chats_next_turn_does_not_bring_its_history_back(line, rig, run_id):
    history = [runs.user("Book a hotel in Zanzibar"), runs.agent("Which dates?")]
    with line.client.run("w", "Book a hotel", user="alicia", run_id=run_id) as run:
        run.messages = history
    eventually(lambda: rig.client.get_user("w", "alicia").sources == 2)
    rig.finish(rig.client.erase_user("w", "alicia"))

    with line.client.run("w", "In May", user="alicia", run_id=run_id) as run:
        run.messages = [*history, runs.user("In May"), runs.agent("Booked.")]
    line.settle()

    assert line.paths.count("trajectories") == 2
    assert places_of(rig, "Zanzibar") == []
