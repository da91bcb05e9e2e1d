"""Nothing that a client is given is lost, however its process ends."""

import asyncio
import json
import os
import signal
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest

import remq
from remq._agent.items import Item
from remq._agent.spool import Destination, Spool
from tests.support import runs
from tests.support.rig import eventually
from tests.support.served_rig import ServedRig

AGENT = """
import os, signal, sys
import remq

memory = remq.Client(sys.argv[1])
get_order = memory.record_calls("w", name="get_order")(lambda order_id: "shipped")
"""


def agent(served, program):
    command = [sys.executable, "-c", AGENT + program, served.url]
    return subprocess.run(command, capture_output=True, text=True)


def spooled(folder="data/spool"):
    return sorted(Path(folder).rglob("*.json"))


def get_order(order_id, password=None):
    return "shipped"


def leave(served, *users, workspace="w", **options):
    """What a client leaves that closes while the gateway is down: a run and a call for each."""
    with remq.Client(served.url, **options) as client:
        for user in users:
            with client.run(workspace, "Check my order", user=user) as run:
                client.record_calls(workspace)(get_order)(f"order of {user}")
                run.messages = [runs.user(f"Words of {user}")]


def resend(served, **options):
    with remq.Client(served.url, **options):
        eventually(lambda: not spooled())


def test_5000_calls_and_an_exit(served):
    served.start()

    done = agent(served, "for number in range(5_000): get_order(number)")

    assert (done.stderr, served.calls(), spooled()) == ("", 5_000, [])


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_the_next_client_sends_what_a_killed_process_left(served, name):
    done = agent(
        served,
        "for number in range(10): get_order(number)\n"
        "with memory.run('w', 'Check my orders', user='ann'):\n"
        "    for number in range(10): get_order(number)\n"
        f"    os.kill(os.getpid(), signal.{name})",
    )
    served.start()
    resend(served)

    assert (done.returncode, served.calls()) == (-getattr(signal, name), 20)
    served.rig.client.erase_user("w", "ann")
    assert served.calls() == 10


def test_racing_clients_send_each_run_and_score_once_and_in_order(served, caplog):
    with remq.Client(served.url) as client:
        for number in range(3):
            with client.run("w", "Refund my kettle") as run:
                run.messages = runs.distinct(number)["messages"]
        for score in (1, 0.25):
            with client.run("w", "Refund my kettle", run_id="scored", user="ann") as run:
                run.score = score
    assert "5 run(s) or tool call(s) are not sent to Remq yet" in caplog.text
    served.start()

    command = [sys.executable, "-c", AGENT + "print(flush=True); input()", served.url]
    racers = [subprocess.Popen(command, stdin=-1, stdout=-1) for _ in range(3)]
    eventually(lambda: not spooled())
    for racer in racers:
        racer.communicate(b"\n")

    assert served.requests == ["trajectories"] * 3 + ["outcomes"] * 2
    assert len(served.rig.client.list_sources("w").items) == 3
    assert served.rig.client.report_outcome("w", 0, run_id="scored", user="ann").replaced == 0.25


def test_a_living_clients_items_are_its_own(served):
    served.start()
    with remq.Client(served.url) as first, first.run("w", "Check my order", timeout=60):
        first.record_calls("w")(get_order)("A1")
        remq.Client(served.url).close()
        assert (len(spooled()), served.calls()) == (1, 0)

    assert (spooled(), served.calls()) == ([], 1)


def test_the_spool_is_private_and_holds_no_secret(served):
    umask = os.umask(0)
    try:
        with remq.Client(served.url, api_key="remq_TheKeyItself") as client:
            with client.run("w", "Log in, my password is Sunflower97", user="ann") as run:
                client.record_calls("w")(get_order)("A1", password="bluegiraffe")
                run.messages = [runs.user("Log in, my password is Sunflower97")]
            paths = [Path("data/spool"), *Path("data/spool").rglob("*")]
            modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in paths}
    finally:
        os.umask(umask)

    kept = "".join(f"{path}{path.read_text()}" for path in spooled())
    assert modes == {(True, 0o700), (False, 0o600)}
    assert "A1" in kept and "Log in" in kept
    assert not any(secret in kept for secret in ("Sunflower97", "bluegiraffe", "TheKeyItself"))


def test_items_go_only_to_their_own_server_with_their_own_key(served):
    first = served.rig.client.create_key("first", "admin").secret
    served.rig.client._http.headers["Authorization"] = f"Bearer {first}"
    second = served.rig.client.create_key("second", "admin").secret
    leave(served, "ann", api_key=first)
    served.start()

    remq.Client(served.url, api_key=second).close()
    with ServedRig(served.rig) as other:
        other.start()
        remq.Client(other.url, api_key=first).close()
    assert (served.requests, other.requests) == ([], [])

    resend(served, api_key=first)
    assert served.requests == ["trajectories", "tool-calls"]


def test_erasing_purges_the_spool_of_every_key(served):
    leave(served, "ann", "bob", api_key="another")
    leave(served, "ann", workspace="other", api_key="another")
    served.start()

    def left():
        items = [json.loads(path.read_text()) for path in spooled()]
        return {(item["workspace"], item["body"]["user"]) for item in items}

    async def erase_the_rest():
        async with remq.AsyncClient(served.url) as client:
            await client.erase_workspace("w")

    served.rig.learn(runs.refund(user="ann"))
    with remq.Client(served.url) as client:
        client.erase_user("w", "ann")
    assert left() == {("w", "bob"), ("other", "ann")}
    asyncio.run(erase_the_rest())
    assert left() == {("other", "ann")}


def test_what_began_before_an_erasure_elsewhere_is_not_stored(served):
    leave(served, "ann", "bob")
    served.rig.learn(runs.refund(user="ann"))
    served.rig.http.delete("/v1/workspaces/w/users/ann").raise_for_status()
    served.start()
    resend(served)

    exported = served.rig.client.export_workspace("w", "export.jsonl").read_text()
    assert "Words of bob" in exported and "order of bob" in exported
    assert "of ann" not in exported


def test_each_try_states_the_age_anew(line):
    ages = []

    def busy_at_first(request):
        ages.extend(r["age_seconds"] for r in json.loads(request.read()).get("trajectories", []))
        return httpx.Response(503) if len(ages) == 1 else line.rig._answer(request)

    line.trouble = busy_at_first
    with line.client.run("w", "Check my order") as run:
        time.sleep(0.1)
        run.messages = [runs.user("Check my order")]
    eventually(lambda: len(ages) == 2)

    assert 0.1 <= ages[0] < ages[1]


@pytest.mark.parametrize("status", [401, 404, 500, 502])
def test_an_error_that_may_pass_costs_nothing(line, status):
    line.trouble = lambda request: httpx.Response(status, text="<html>")
    line.client.record_calls("w")(get_order)("A1")
    eventually(lambda: line.paths)
    line.trouble = None
    line.settle()

    assert line.rig.client.get_tool("w", "get_order").calls == 1


def test_a_call_that_is_refused_takes_no_other_with_it(line, caplog):
    line.trouble = lambda request: (
        httpx.Response(413) if b"too large" in request.read() else line.rig._answer(request)
    )
    for order in (*range(10), "too large", *range(10)):
        line.client.record_calls("w")(get_order)(order)
    line.settle()

    assert (line.rig.client.get_tool("w", "get_order").calls, spooled()) == (20, [])
    assert caplog.text.count("Remq refused 1 call") == 1


def test_a_run_that_breaks_the_gateway_holds_up_no_other(line):
    line.trouble = lambda request: (
        httpx.Response(500) if b"breaks it" in request.read() else line.rig._answer(request)
    )
    for words in ("This breaks it", "This is fine"):
        with line.client.run("w", "Check my order") as run:
            run.messages = [runs.user(words)]

    assert run.job and len(spooled()) == 1


@pytest.mark.parametrize("damage", [b"", b'{"kind": "run", "works', b"\xff\x00", b"[]", b"{}"])
def test_a_damaged_file_costs_only_itself(served, caplog, damage):
    leave(served, "ann", "bob")
    next(path for path in spooled() if ".call." in path.name).write_bytes(damage)
    served.start()
    resend(served)

    assert (served.calls(), len(served.rig.client.list_sources("w").items)) == (1, 2)
    assert "cannot be read" in caplog.text


def test_the_bound_is_shared_and_passing_it_warns(tmp_path, caplog):
    def item(size):
        return Item("call", "w", 0.0, {"output": "x" * size})

    for _ in range(2):
        spool = Spool(Destination(tmp_path / "data", "server", "key"), most_bytes=40_960)
        entries = [spool.put(item(100)) for _ in range(8)]

    assert len(spooled()) == 10
    assert [spool.read(entry) for entry in entries] == [item(100)] * 8
    assert caplog.text.count("spool is full") == 1
    assert spool.put(item(33 * 1024 * 1024)) is None
    assert "being dropped" in caplog.text


def test_what_is_unsent_for_a_month_is_dropped(served, caplog):
    leave(served, "ann", api_key="long revoked")
    old, recent = spooled()
    owner, _, rest = old.name.split(".", 2)
    old.rename(old.with_name(f"{owner}.{time.time_ns() - 31 * 86_400 * 10**9}.{rest}"))

    with closing(remq.Client(served.url)) as client:
        client.record_calls("w")(get_order)

    assert spooled() == [recent]
    assert "1 item(s) unsent for 30 days" in caplog.text


def test_without_a_writable_home_the_temporary_folder_serves(served, monkeypatch, tmp_path, caplog):
    Path("a file").touch()
    monkeypatch.setenv("REMQ_DATA_DIR", "a file/remq")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    leave(served, "ann")
    assert len(spooled("temporary")) == 2 and "cannot write to" in caplog.text
    served.start()

    with remq.Client(served.url):
        eventually(lambda: served.calls() == 1)


def test_without_any_disk_it_warns_and_sends_from_memory(served, monkeypatch, caplog):
    Path("a file").touch()
    for name in ("REMQ_DATA_DIR", "TMPDIR"):
        monkeypatch.setenv(name, "a file/remq")
    leave(served, "ann")
    assert (
        caplog.text.count("wait in memory") == 1 and "2 run(s) or tool call(s) lost" in caplog.text
    )

    served.start()
    with remq.Client(served.url) as client:
        client.record_calls("w")(get_order)("A1")
        eventually(lambda: served.calls() == 1)


def test_a_spool_that_someone_removes_is_made_again(line):
    recorded = line.client.record_calls("w")(get_order)
    recorded("A1")
    eventually(lambda: not spooled())
    subprocess.run(["rm", "-r", "data/spool"], check=True)

    with line.client.run("w", "Check my order"):
        recorded("A2")
        assert len(spooled()) == 1


def test_a_long_run_that_the_agent_does_not_wait_for_still_arrives(line):
    with line.client.run("w", "Read the log", timeout=0) as run:
        run.messages = [runs.user("A line of the log. " * 5_000 + "My password is Sunflower97")]
    line.settle()

    [source] = line.rig.client.list_sources("w").items
    stored = line.rig.client.get_source("w", source.id).content["messages"][0]["content"]
    assert stored.endswith("log. My password is [REDACTED]")


def test_a_secret_that_only_the_conversation_gives_away_leaves_the_call_too(served):
    with remq.Client(served.url) as client, client.run("w", "Unlock it") as run:
        client.record_calls("w", name="enter")(lambda text: "ok")("bluegiraffe7")
        run.messages = [
            runs.user("Unlock it"),
            runs.agent("What is your password?"),
            runs.user("bluegiraffe7"),
            *runs.call("enter", {"text": "bluegiraffe7"}),
        ]

    assert ["bluegiraffe7" in path.read_text() for path in spooled()] == [False, False]


@pytest.mark.parametrize("messages", [[], [runs.user("Check my order")]])
def test_the_score_that_was_given_last_stands_whenever_it_arrives(served, messages):
    def report(run_id, score):
        return served.rig.client.report_outcome("w", score, run_id=run_id).replaced

    with remq.Client(served.url) as client:
        for run_id in ("reported during", "corrected after"):
            with client.run("w", "Check my order", run_id=run_id) as run:
                report(run_id, 0.25)
                run.messages, run.score = messages, 1
    time.sleep(2)  # the gateway can't order two scores that are closer than a request takes
    report("corrected after", 0.5)
    served.start()
    resend(served)

    assert (report("reported during", 0), report("corrected after", 0)) == (1, 0.5)
