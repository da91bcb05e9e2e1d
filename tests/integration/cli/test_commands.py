import json
import socket

import pytest

from tests.support import runs
from tests.support.cli import Command
from tests.support.processes import Processes, write_runs
from tests.support.scripted_llm import Status


@pytest.fixture
def command_on(make_rig, monkeypatch, capsys):
    def make(**settings):
        rig = make_rig(**settings)
        return Command(rig, monkeypatch, capsys), rig

    return make


def test_bad_records_are_reported_with_their_lines_and_the_rest_go_in(command_on, tmp_path):
    remq, rig = command_on(limits={"messages": 8, "items": 2})
    too_long = runs.run(*[runs.user("hi")] * 9)
    good = [json.dumps(runs.distinct(n)) for n in range(3)]
    file = tmp_path / "runs.jsonl"
    file.write_text("\n".join([good[0], "{broken", json.dumps(too_long), *good[1:]]))

    done = remq("ingest", file, "missing.jsonl", "-w", "w")

    assert done.status == 1
    assert "runs.jsonl:2" in done.err and "missing.jsonl" in done.err
    assert "runs.jsonl:3: messages: at most 8 messages" in done.err
    assert "Sent 3 trajectories to w; 3 records refused." in done.out
    assert len(rig.memories(kind="task")) == 3


def test_ingest_waits_when_the_queue_is_full(command_on, tmp_path, monkeypatch):
    monkeypatch.setattr("remq._client.exchange.TRIES", 1)
    remq, rig = command_on(limits={"waiting_parts": 2})

    done = remq(
        "ingest", write_runs(tmp_path / "runs.jsonl", map(runs.distinct, range(5))), "-w", "w"
    )

    assert (done.status, len(rig.memories(kind="task"))) == (0, 5)


def test_a_failed_ingest_says_why_and_how_to_retry(command_on, tmp_path, llm_server, llm_settings):
    remq, _ = command_on(llm=llm_settings)
    llm_server.queue(Status(401))

    done = remq("ingest", write_runs(tmp_path / "runs.jsonl", [runs.refund()]))

    assert (done.status, "llm_key_refused" in done.out) == (1, True)
    assert "(llm_key_refused)" in remq("jobs", "--status", "failed").out
    advice = done.out.rpartition("remq ")[2].split()
    assert remq.json(*advice)["status"] == "succeeded"


def test_jobs_can_be_left_running_cancelled_and_relearned(command_on, tmp_path):
    remq, _ = command_on()
    file = write_runs(tmp_path / "runs.jsonl", [runs.refund()])

    [job] = remq.json("ingest", file, "--no-wait")["jobs"]

    assert job["status"] == "queued"
    assert remq.json("jobs", job["id"], "--cancel")["status"] == "cancelled"
    assert remq("jobs", job["id"], "--wait").status == 1
    assert remq("jobs", job["id"], "--retry").status == 0
    assert remq.json("relearn")["progress"] == {"total": 1, "done": 1, "failed": 0}
    assert remq.json("jobs", "-w", "default")["total"] == 2
    unknown = remq("jobs", "nonsense")
    assert (unknown.status, unknown.err) == (2, "error: there is no such job\n")


def test_stored_text_cannot_drive_the_terminal(command_on):
    remq, rig = command_on()
    content = "Once a month \x1b[2J\x9b1m [bold]really[/bold]"
    rig.note("Watering a cactus", content)

    for done in (remq("retrieve", "watering a cactus", "-w", "w"), remq("memories", "-w", "w")):
        assert "[bold]really[/bold]" in done.out
        assert not {"\x1b", "\x9b"} & set(done.out)
    assert remq.json("memories", "-w", "w")["items"][0]["content"] == content


def test_retrieving_from_an_empty_workspace_hints_at_the_name(command_on):
    done = command_on()[0]("retrieve", "anything", "-w", "typo")
    assert (done.status, done.out) == (0, "Nothing relevant.\n")
    assert "typo has no memories" in done.err


@pytest.mark.parametrize(
    ("arguments", "settings", "names"),
    [
        (["worker"], {}, "broker_url"),
        (["flower"], {}, "Redis"),
        (["flower", "--host", "0.0.0.0"], {"REMQ_BROKER_URL": "redis://127.0.0.1:1"}, "basic_auth"),
        (["serve"], {"REMQ_LLM__MODLE": "m"}, "REMQ_LLM__MODEL"),
        (["serve"], {}, "--port"),
    ],
)
def test_a_server_that_cannot_start_says_what_to_set(tmp_path, arguments, settings, names):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = Processes(tmp_path, REMQ_PORT=port, **settings).run(*arguments)

    assert done.returncode == 2
    assert names in done.stderr and "Traceback" not in done.stderr
